#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# In optimised C++ from GCC and clang, variables equal gdb's or are null, at SAMPLE function entries
# and SAMPLE other instructions that SEED draws.  gdb runs here, and probestat in a guest.
# packages: gdb clang-22 llvm-22
. "$(dirname "$0")/../../harness/tap.sh"

directory=$TESTS/host/vars
export SAMPLE="${SAMPLE:-20}" SEED="${SEED:-1}"

build_workload() {
	# shellcheck disable=SC2086
	"$1" -std=c++23 -O2 -g -static -Wl,--build-id $WORKLOAD_FLAGS -o workload \
		"$directory/stl-workload.cc" \
		-Wl,--wrap=memmove,--wrap=memcpy,--wrap=memset,--wrap=memcmp,--wrap=bcmp,--wrap=strlen
}

# Writes the addresses of the functions in the first unit, which excludes the libraries, and of
# their instructions except padding.
list_addresses() {
	llvm-dwarfdump-22 --debug-line=0 workload | sed -n 's/^0x0*\([0-9a-f]*\) .*/0x\1/p' >line-addresses
	objdump -d --no-show-raw-insn workload | awk '
		NR == FNR { has_line[$1]; next }
		/^0/ {
			sub(/^0*/, "0x", $1)
			is_selected = $1 in has_line && $2 ~ /^<_Z/ && $2 !~ /\.cold/
			if (is_selected)
				print $1 >"entries"
		}
		is_selected && /^ / && !/nop|xchg +%ax|int3|ud2/ {
			print "0x" substr($1, 1, length($1) - 1) >"instructions"
		}' line-addresses -
}

# compare_values COMPILER KIND MINIMUM-PERCENTAGE
compare_values() {
	local sites values equal wrong

	# jq would round numbers of more than 53 bits.
	sed -E 's/:(-?[0-9]+)([,}])/:"\1"\2/g' "$1/trace.json" |
		jq -r '.probe as $address | .vars | to_entries[] | "\($address) \(.key) \(.value)"' |
		awk 'FILENAME == "-" { if (!(($1, $2) in fetched)) fetched[$1, $2] = $3; next }
			!seen[$1]++ { sites++ }
			{ actual = fetched[$1, $2] }
			actual "" == $3 "" { equal++; next }
			actual != "null" { wrong++; print "#", $0, "but", actual >"wrong" }
			END { print sites + 0, FNR, equal + 0, wrong + 0 }' - "$1/$2.expected" >counts
	read -r sites values equal wrong <counts
	note "$1: $sites $2, $values values from gdb: $equal equal, $wrong wrong"
	is "$1: gdb has values at $SAMPLE $2" "$sites" "$SAMPLE"
	is "$1: no value at $2 differs from gdb's" "$wrong" 0 || cat wrong
	check "$1: at least $3% of gdb's values at $2 are fetched" \
		test $((100 * equal)) -ge $(($3 * values))
}

for compiler in g++ clang++-22; do
	mkdir $compiler
	(cd $compiler && build_workload $compiler) &
done
wait
for compiler in g++ clang++-22; do
	cd $compiler || exit
	check "$compiler: the workload builds and runs" ./workload
	list_addresses
	run gdb -q -nx -batch -iex 'set auto-load off' -x "$directory/gdb-values.py" workload
	is "$compiler: gdb succeeds" "$status" 0
	awk '{ probes[$1] = probes[$1] " " $2 } END { for (at in probes) print at probes[at] }' \
		./*.expected >probes
	run xargs -a probes -d '\n' -x -s 1000000 probestat plan -o plan -x ./workload
	is "$compiler: every expression that gdb evaluates is valid" "$status" 0
	cd ..
done

# shellcheck disable=SC2016
run "$SOURCE/selftests/vm/run" --share "$PWD" -- sh -ec 'for directory in /guest/share/*/; do
	cd "$directory"
	probestat trace --json -o trace.json -e context-switches --max-calls 1 --plan plan -- ./workload
done'
is 'trace succeeds' "$status" 0
for compiler in g++ clang++-22; do
	compare_values $compiler entries 95
	compare_values $compiler instructions 80
done
finish
