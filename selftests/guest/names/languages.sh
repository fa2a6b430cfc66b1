#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Names in C++, Rust, Go and assembly, and each kind of point.
# needs: x86_64 once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"
. "$TESTS/harness/names.sh"

for build in overloads overloads-clang; do
	run_stat $build 0 -e page-faults ns::Box::put 'put(double)' 'twice<long>' \
		'Box::get(const char *) const' 'ns::Box::operator<<' hidden '~Box' _ZN2ns3Box3putEi \
		-- "$PROGRAMS/$build"
	check_row 'ns::Box::put(int)' 3
	check_row 'ns::Box::put(double)' 5
	check_row 'put(double)' 5
	check_row 'twice<long>' 7
	check_row 'Box::get(const char *) const' 4
	check_row 'ns::Box::operator<<' 6
	check_row hidden 8
	check_row 'ns::Box::~Box()' 1
	check_row _ZN2ns3Box3putEi 3
done

run_stat rust 0 -e page-faults rust_names::store::Buffer::put Buffer::get_length -- "$PROGRAMS/rust_names"
check_row rust_names::store::Buffer::put 3
check_row Buffer::get_length 5

run_stat go 0 -e page-faults 'main.(*Box).Put' main.Box.Put main.Twice main.Box.Put:1 \
	-- "$PROGRAMS/go-names"
check_row 'main.(*Box).Put' 3
check_row main.Box.Put 3
check_row main.Twice 7
check_row main.Box.Put:1 3

run_stat sizeless 0 -e page-faults sizeless sizeless+3 halfway%entry %sdt_shop:sale %begin %end \
	-- "$PROGRAMS/sizeless"
for probe in sizeless sizeless+3 halfway%entry %sdt_shop:sale; do
	check_row $probe 10
done
check_row %begin 1
check_row %end 1

run_stat everything 0 -e page-faults '*' -- "$PROGRAMS/sizeless"
check_row sizeless 10
check_row _start refused

plan_sites -x "$PROGRAMS/sizeless" sizeless%entry
entry=$(get_entries)
check_same_output stripped 0 -e page-faults "$entry" -- "$PROGRAMS/sizeless-stripped"
check_row "$entry" 10

pass=$(get_marked_line pass)
relative=$((pass - $(grep -n 'void passes' "$PROGRAMS/copies.txt" | cut -d : -f 1)))
run_stat spellings 0 -e page-faults "passes@copies.c:$pass" "passes:$relative" mix:2 twin@copies.c \
	mix%return guarded%return -- "$PROGRAMS/copies"
check_row "passes@copies.c:$pass" 10
check_row "passes:$relative" 10
check_row mix:2 40
check_row twin@copies.c 3
check_row mix%return 40
check_row guarded%return 40

run_stat copies 0 -e page-faults --copies mix -- "$PROGRAMS/copies"
json_is '--copies has a row for each instance' r.json '[.probes[].hits] | sort' '[10,15,15]'

run_stat lines 0 -e page-faults --lines passes -- "$PROGRAMS/copies"
check_row "copies.c:$pass" '10, 2..2'
json_is 'the lines of a function add up' r.json '[.probes[].events[].sum] | add' 40

run_stat part 0 -e page-faults --lines guarded -- "$PROGRAMS/copies"
json_is 'the lines of a function that was split add up' r.json '[.probes[].events[].sum] | add' 80

# From the program into its library, and from there into libc.
run_stat libraries 0 -e page-faults passes%return..puts 'before_library..copies_run@libcopies.so' \
	-x libc strlen memcpy -- "$PROGRAMS/copies-caller"
check_row passes%return..puts '1, 35..35'
check_row before_library..copies_run@libcopies.so 1
json_is "calls of libc's IFUNCs are measured" r.json \
	'[.probes[] | select(.name == "strlen" or .name == "memcpy") | .measured >= 500]' '[true,true]'
finish
