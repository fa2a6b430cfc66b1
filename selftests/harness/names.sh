# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034,SC2154
# For the tests of names and debug information.

# get_marked_line MARK: the line of copies.c with that comment.
get_marked_line() {
	grep -n "/\\* $1 \\*/" "$PROGRAMS/copies.txt" | cut -d : -f 1
}

# check_copies NAME [-x FILE] -- PROGRAM: one build of copies.c, in a guest.
check_copies() {
	local name="$1" pass

	pass=copies.c:$(get_marked_line pass)
	shift
	run_stat "$name" 0 -e page-faults mix twin work work_alias guarded scaled sum mix%entry \
		guarded%entry "$pass" "$pass..$(get_marked_line passed)" "$@"
	is "$name: output" "$out" 'done'
	check_row mix '40, 1..1'
	check_row twin@copies.c '3, 1..1'
	check_row twin@copies-other.c '5, 2..2'
	check_row work '10, 1..1'
	check_row work_alias '10, 1..1'
	check_row guarded '40, 0..2, 40'
	check_row scaled '10, 3..3'
	check_row sum '500, 2..2'
	check_row mix%entry 40
	check_row guarded%entry 40
	check_row "$pass" 10
	check_row "$pass..$(get_marked_line passed)" '10, 2..2'
}

# plan_sites ARGUMENT...: runs --dry-run, and sets $names to the probes, with "; " between them.
plan_sites() {
	run probestat plan --dry-run "$@"
	names=$(echo "$out" | sed -nE 's/^([^ ].*): (span|point).*/\1/p' | sed ':a; N; s/\n/; /; ta')
}

# get_entries: the addresses where the calls or points of the last `plan_sites` begin.
get_entries() {
	echo "$out" | awk '$1 ~ /^(enter|point)/ { print $2 }' | sort -u | xargs
}

# get_address FILE SYMBOL [NM-OPTION]: as nm has it.
get_address() {
	printf '%#x' "0x$(nm ${3:+"$3"} "$1" | awk -v name="$2" '$3 == name { print $1; exit }')"
}
