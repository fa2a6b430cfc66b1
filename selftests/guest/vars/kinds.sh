#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Variables of C++, of markers, of libraries and of inlined copies, and what fetching costs.
# needs: stock
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/guest/vars/lib/trace.sh"

for program in objects objects-O0; do
	run_trace $program \
		'shop::Till::add price name.text:string this->tag count total state shop::visitors shop::Till::tills $retval' \
		-- "$PROGRAMS/$program"
	is "$program: references, bases and namespaces are fetched" "$(cat t.txt)" \
		'shop::Till::add 5 "tea" 3 4 100 "closed" 13 2 105'
done

for program in marked marked-O0; do
	run_trace $program '%sdt_marked:plain $arg1 $arg2 $arg3:string $arg4 $arg5' \
		'%sdt_marked:indexed $arg1' -- "$PROGRAMS/$program"
	is "$program: the arguments of markers are fetched" \
		"$(cat t.txt)" '%sdt_marked:plain -3 200 "marker" -7 1001
%sdt_marked:indexed -40'
done

run_trace 'a library' -x "$PROGRAMS/libshared.so" 'read_level shared_level' -- "$PROGRAMS/copied"
is "the program's copy of a library's variable" "$(get_values read_level)" 2

run_trace 'an inlined copy' 'scale x c->n $retval' -- "$PROGRAMS/folded"
is 'every call is recorded, with null where the variable is gone' "$(get_values scale)" \
	'1 1 2,2 2 3,3 3 4,4 4 5,5 5 6,101 null null,102 null null,103 null null'

run_trace 'untouched pages' 'first_touch text:string *number' -- "$PROGRAMS/untouched"
is 'the target takes its own page faults' \
	"$(jq -sc '.[1:] | map([.events["page-faults"], .vars[]]) | [length, unique]' t.json)" \
	'[10,[[2,"from the file",null]]]'

run probestat trace --json -o t.json -e context-switches 'first_touch *number' -- \
	"$PROGRAMS/untouched"
is 'untouched pages are read when no faults are counted' \
	"$(jq -sc 'map(.vars[]) | unique' t.json)" '[0]'
finish
