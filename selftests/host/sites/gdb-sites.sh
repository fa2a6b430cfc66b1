#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The sites of SAMPLE functions and SAMPLE lines, drawn by SEED, agree with gdb's breakpoints, or
# differ in one of the ways that Documentation/probes.rst explains.  VERBOSE=1 lists those.
# packages: gdb python3.11-dbg libc6-dbg libstdc++6-12-dbg
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/elf.sh"

sample=${SAMPLE:-4}

draw_sample() {
	sort -u | awk -v seed="${SEED:-1}" 'BEGIN { srand(seed) } { print rand(), $0 }' | sort -n |
		head -n "$sample" | cut -d ' ' -f 2
}

# One name of a file may stand for several, which gdb takes together and probestat one by one.
list_planned_sites() {
	local path

	run probestat plan --dry-run -x "$1" "$2"
	echo "$out" | awk '/^  point/ { print "ours", $2 } /^[^ ]/ { print "heading" }'
	case $err in *'no substitute site nearby'*) echo refused ;; esac
	for path in $(echo "$err" | sed -n 's/.* is in both \(.*\) and \(.*\);.*/\1 \2/p'); do
		list_planned_sites "$1" "$path:${2##*:}"
	done
}

# compare_sites FILE DEBUG-FILE
compare_sites() {
	local name="${1##*/}" probe

	nm -n "$2" | awk '$2 ~ /^[tTwWi]$/ { print "symbol", $1, $3 }' >symbols
	objdump --dwarf=decodedline --wide "$2" 2>/dev/null | awk '$2 ~ /^[0-9]+$/ && $3 ~ /^0x/ {
		sub(/.*\//, "", $1); print "row", $1 ":" $2, $3, $NF }' >rows
	{
		# Not the IFUNCs, where gdb stops in the resolver, nor what has no debug information.
		awk 'NR == FNR { code[$3]; next } { sub(/^0*/, "0x", $2) }
			$2 in code && $3 !~ /[.@]/ { print $3 }' rows symbols |
			grep -vxF "$(nm "$2" | awk '$2 == "i" { print $3 } END { print "-" }')"
		probestat list functions --json -x "$1" |
			jq -r '.[] | select(.inlined > 0) | .name | select(test("^\\w+$"))'
	} | draw_sample >drawn-functions
	# What the linker discarded is left at addresses near 0.
	awk '$4 == "x" && length($3) > 6 { print $2 }' rows | draw_sample >drawn-lines

	sed 's/.*/echo probe &\\n\nbreak -qualified &\ninfo breakpoints\ndelete/' drawn-* >commands
	gdb -nx -batch -iex 'set auto-load off' -iex 'set debuginfod enabled off' \
		-ex 'set breakpoint pending on' -x commands "$1" 2>/dev/null |
		sed -nE '/^probe /p; /@plt>/d; s/^[0-9.]+ .* (0x0000[0-9a-f]{12}) .*/gdb \1/p' >breakpoints
	while read -r kind probe; do
		echo "$kind $probe"
		case $kind:$probe in
		probe:*:*) list_planned_sites "$1" "$probe" ;;
		probe:*) list_planned_sites "$1" "$probe%entry" ;;
		esac
	done <breakpoints >sites

	cat symbols rows sites | awk -f "$TESTS/host/sites/gdb-sites.awk" >verdicts
	is "$name: every sampled probe is compared" "$(wc -l <verdicts)" $((2 * sample))
	is "$name: every difference from gdb is explained" "$(grep ^wrong verdicts)" ''
	note "functions: $(grep -v : verdicts | cut -d ' ' -f 1 | sort | uniq -c | xargs)" \
		"lines: $(grep : verdicts | cut -d ' ' -f 1 | sort | uniq -c | xargs)"
	[ -z "$VERBOSE" ] || note "$(grep -Ev '^(same|prologue)' verdicts)"
}

python=/usr/bin/python3.11d
compare_sites "$python" "$python"

libc=$(get_host_libc)
compare_sites "$libc" "$(get_debug_file "$libc")"

cxx=$(realpath "/usr/lib/$(gcc -print-multiarch)/debug/libstdc++.so.6")
compare_sites "$cxx" "$cxx"
finish
