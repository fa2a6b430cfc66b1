#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The parameters of variadic templates, and the types of templates in `list vars`.
# needs: x86_64 once
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/guest/vars/lib/trace.sh"

program=$PROGRAMS/parameter-packs
run_trace 'parameter packs' 'add_out_of_line $arg1 $arg2 $arg3' 'touch_inlined $arg2' -- "$program"
is '$argN counts the elements of a parameter pack' "$(get_values add_out_of_line)" '1 22 -3'
is '$argN reads a parameter pack of an inlined function' "$(get_values touch_inlined)" 3

probestat list vars --json -o vars.json -x "$program" add_out_of_line
json_is 'list vars names the elements of a parameter pack' vars.json 'map(.name)' \
	'["first","$arg2","$arg3","$retval"]'
run probestat list vars -x "$program" take_table
like 'list vars abbreviates a long type' "$out" 'TableWithALongName<\.\.\.> \* +parameter'
probestat list vars --json -o vars.json -x "$program" take_table
json_is 'list vars --json has the whole type' vars.json '.[0].type | contains("unsigned char")' true
finish
