#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# With a sample on each instruction, all are accounted for, on the lines that addr2line gives.
# needs: cross
# packages: libc6-dbg
# shellcheck disable=SC2154
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/elf.sh"

# annotate_all TOOL-PREFIX FILE OBJDUMP-OPTION...: but for padding, which is in no function.
annotate_all() {
	local tools="$1" file="$2"

	shift 2
	"${tools}objdump" -d --no-show-raw-insn "$@" "$file" |
		awk -F'[ :\t]+' '/^ +[0-9a-f]+:/ && !/nop|xchg +%ax,%ax/ { print $2 }' >addresses
	awk -v id="$(get_build_id "$file")" -v file="$file" '
		BEGIN { print "probestat-samples 1\nevent 0 0 0 0 none\nfile 0", id, file }
		{ print "site 0", $1, "0 0 1 1" }
		END { printf "end %x\n", NR }' addresses >samples
	run probestat annotate -i samples --json -o r.json
	json_is "${file##*/}: each sample has a member or a reason" r.json \
		'[(.types[] | (.members | map(.samples) | add) // .samples), .reasons[]] | add' \
		"$(wc -l <addresses)"
}

# check_lines TOOL-PREFIX FILE: in the innermost function, inlined or not.
check_lines() {
	"${1}addr2line" -fse "$2" <addresses | paste - - |
		awk '$2 ~ /:[1-9]/ { count[$1 " " $2]++ } END { for (at in count) print at, count[at] }' |
		sort >expected
	jq -r '.lines[] | "\(.function) \(.file | sub(".*/"; "")):\(.line) \(.samples)"' r.json | sort >got
	check "${2##*/}: addr2line finds lines" test -s expected
	check "${2##*/}: the lines equal addr2line's" diff expected got
}

annotate_all '' "$PROGRAMS/folded"
check_lines '' "$PROGRAMS/folded"
annotate_all aarch64-linux-gnu- "$PROGRAMS_arm64/members-gcc-O2"
check_lines aarch64-linux-gnu- "$PROGRAMS_arm64/members-gcc-O2"

run probestat annotate -i samples variant_t
like 'members that cannot be told apart share a row' \
	"$out" '^ *[0-9.]+% +1 +1 +16 +4 +/\* one of count\|mask \*/$'
like 'a nested union has its opening line' "$out" '^ +8 +8 +union \{$'
like 'a nested union has its closing line' "$out" '^ +\} as;$'
like 'a long list is cut short' \
	"$(probestat annotate -i samples)" '\([0-9]+ more; --json has them all\)'

# Real optimised code: 64 KiB from malloc() on.
libc=$(get_host_libc)
start=0x$(nm -D "$libc" | awk '$3 ~ /^malloc@/ { print $1 }')
annotate_all '' "$libc" --start-address="$start" --stop-address=$((start + 65536))
json_is "the allocator's own structs are found" r.json \
	'["struct malloc_chunk", "struct malloc_state", "struct malloc_par"] - [.types[].name]' '[]'
finish
