#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Values of every kind of type, from gcc and clang, with and without optimisation.
# needs: stock per-arch

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/guest/vars/lib/trace.sh"

# A value that some compilers leave out of reach: it is right or null.
check_value_or_null() {
	like "$1" "$2" "^($3|null)$"
}

endless=$(printf '%0256d' 0 | tr 0 x)

for program in values values-O0 values-clang values-clang-O0; do
	# These are exact with gcc.
	case $program in
	*clang*) with_clang=check_value_or_null ;;
	*) with_clang=is ;;
	esac
	# shellcheck disable=SC2016
	run_trace $program 'entry a p->v' 'scalars c s colour' 'scalars%entry yes' 'wide big' 'many a d e h i' \
		'members p->b.c[3] p->b.c[i] p->b.grid[1][2] (*p).next->v p->next->next->v p->low p->negative p->wide p->colour p->bytes[2] p->tag p->name:string p->ratio p->precise' \
		'members%entry global pairs[i].second per_thread aligned_tls p->word:x16 p->word:log2 p->negative:log2' \
		'strings literal:string literal:string2 nothing:string bad:string endless:string *literal nothing' \
		'mixed after' 'mixed%entry d' 'by_value after $retval' 'by_value%entry pair.second' \
		'big_result $arg1' 'changes $retval' 'changes%entry n' 'changes%return $retval' 'overwrites kept' \
		'overwrites%entry lost' 'variadic $retval' 'variadic%entry count' 'large_frame n' \
		'negative_result $retval' 'pointer_result $retval->v' \
		'locals:9 i square calls' -- "$PROGRAMS/$program"

	is "$program: parameters at the first instruction" \
		"$(get_values entry)" '1 10,2 20,3 30,4 40,5 50'
	is "$program: narrow types" "$(get_values scalars)" '-7 65535 "RED"'
	$with_clang "$program: a bool" "$(get_values scalars%entry)" true
	is "$program: a parameter of 64 bits" "$(get_values wide)" -5000000000
	is "$program: parameters on the stack" "$(get_values many)" '1 4 5 8 9'
	is "$program: members" "$(get_values members)" \
		'-3 2 6 7 null 5 -60 1094624909430 "BLUE" 3 "full" "a \"name\"\n" 0.5 -2.25'
	is "$program: globals, thread-locals and casts" "$(get_values members%entry)" \
		'-43 6 78 "ab" "0x201" 67108864 null'
	is "$program: strings" \
		"$(get_values strings)" "\"hello\" \"he\" null null \"$endless\" 104 \"0x0\""
	is "$program: a parameter after a floating-point parameter" "$(get_values mixed)" 3
	check_value_or_null "$program: a floating-point parameter" "$(get_values mixed%entry)" 1.5
	is "$program: a parameter after a struct by value" "$(get_values by_value)" '9 21'
	check_value_or_null "$program: a struct by value" "$(get_values by_value%entry)" 4
	is "$program: a parameter after the hidden pointer to a result" \
		"$(get_values big_result)" 11
	$with_clang "$program: a parameter that changes" "$(get_values changes%entry)" 4
	is "$program: the result" "$(get_values changes)" 18
	is "$program: the result at %return" "$(get_values changes%return)" 18
	$with_clang "$program: a parameter that is stored in the slot of another" "$(get_values overwrites)" 2
	check_value_or_null "$program: a parameter whose stack slot is overwritten" "$(get_values overwrites%entry)" 1
	is "$program: the result of a variadic function" "$(get_values variadic)" 70
	check_value_or_null "$program: the named parameter of a variadic function" "$(get_values variadic%entry)" 2
	is "$program: a large frame" "$(get_values large_frame)" 12
	is "$program: a result of 64 bits" "$(get_values negative_result)" -10000000000
	is "$program: a member through the returned pointer" "$(get_values pointer_result)" 7
	is "$program: locals" "$(get_values locals:9)" '0 0 11,1 1 11,2 4 11'
done
finish
