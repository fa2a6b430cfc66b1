#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Variables that take the rules of a language or a toolchain to read.  The values are the sources'.
# needs: x86_64|arm64 stock per-arch
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/guest/vars/lib/trace.sh"

for program in class-members class-members-clang class-members-clang-O0; do
	run_trace $program \
		'take_diamond diamond->shared diamond->hidden diamond->Left::twice left->hidden' \
		'take_strings text view pointer:string view_start=view:string2' \
		'take_triple triple.first triple.second triple.third' -- "$PROGRAMS/$program"
	is "$program: members are found through virtual bases" "$(get_values take_diamond)" '1 5 3 2'
	large='"longer than the inline buffer"'
	is "$program: strings end at their lengths" "$(get_values take_strings)" \
		"\"small\" \"than\" $large \"th\",$large \"\" \"small\" \"\""
	refuses "$program: a member of two bases is refused" "'twice' in both Left and Right" \
		probestat trace 'take_diamond diamond->twice' -- "$PROGRAMS/$program"
done
# Of the optimised builds, the debug information lacks some members at the entry.
is 'unoptimised clang: a struct is read from its registers' "$(get_values take_triple)" '7 8 9'

run_trace markers '%sdt_operands:first $arg1 $arg2 $arg3 own_per_thread' \
	'%sdt_operands:second $arg1' -- "$PROGRAMS/marker-operands"
is 'markers read static and thread-local variables' "$(xargs <t.txt)" \
	'%sdt_operands:first 5 7 8 8 %sdt_operands:second 9'
finish
