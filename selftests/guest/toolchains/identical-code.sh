#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Functions that a linker or GCC folded into one share their calls, but keep their own variables.
# needs: x86_64 once
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/guest/vars/lib/trace.sh"

for build in gold lld lld-O0 clang-lld; do
	program=identical-code-$build
	run_trace $program 'scale_width rectangle->width factor' \
		'scale_weight parcel->weight count $arg1->postcode $retval' 'add_pair left right' \
		'add_after_float base offset' 'triple_length length' 'triple_price price' \
		-- "$PROGRAMS/$program"
	is "$program: the variables of a function" "$(get_values scale_width)" '11 3,22 4'
	is "$program: those of an identical one in another file" "$(get_values scale_weight)" \
		'11 3 1 33,22 4 2 88'
	is "$program: those of identical functions in one file" \
		"$(get_values triple_length) $(get_values triple_price)" '5,6 5,6'
	# Without optimisation, the unused parameter is stored, and so the code differs.
	[ $build = lld-O0 ] ||
		is "$program: those of identical functions with different signatures" \
			"$(get_values add_pair) $(get_values add_after_float)" '5 6,7 8 5 6,7 8'
	refuses "$program: the other function's variable is refused" "no variable 'rectangle'" \
		probestat trace 'scale_weight rectangle' -- "$PROGRAMS/$program"
	probestat list functions --json -o functions.json -x "$PROGRAMS/$program" scale_weight
	json_is "$program: a folded function has its own source file" functions.json \
		'.[0].file | endswith("/identical-code-other.c")' true
done

run_trace 'folded by GCC' 'triple_length length' 'triple_price price' -- "$PROGRAMS/identical-code"
is 'functions that GCC folded have their own parameters' \
	"$(get_values triple_length) $(get_values triple_price)" '5,6 5,6'
finish
