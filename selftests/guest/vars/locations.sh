#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Variables of other source files, in pieces, constant, optimised away, and at a return.
# needs: x86_64 once
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/guest/vars/lib/trace.sh"

run_trace locations 'others pointer->code declared undeclared private pointer &secret' \
	'in_pieces pair.first pair.second &pair' 'follow *pointer pointer constant $arg2' \
	'constants halves.high ratio third' -- "$PROGRAMS/locations"
like "another file's variables and types are fetched" \
	"$(get_values others)" '^41 42 43 -44 ("0x[0-9a-f]+") \1$'
is 'a struct in two registers has no address' "$(get_values in_pieces)" '5 6 null'
is 'the target of an implicit pointer, and a constant argument, are fetched' \
	"$(get_values follow)" '21 null -9 -9'
is 'constants are fetched' "$(get_values constants)" '-4 0.1 0.333333343'

run_trace locations-O0 'on_stack last &last &a' 'on_stack%return a last $retval' -- "$PROGRAMS/locations-O0"
like 'at the entry, only an argument on the stack has an address' \
	"$(get_values on_stack)" '^7 "0x7[0-9a-f]+" null$'
is 'at a return, the red zone still has the frame' "$(get_values on_stack%return)" '1 7 28'
finish
