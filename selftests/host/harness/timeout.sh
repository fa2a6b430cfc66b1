#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A timeout of wait_until fails the test, wherever the call is.

. "$(dirname "$0")/../../harness/tap.sh"

# run_test CODE: runs a test that has one passing check after CODE.
run_test() {
	run env WAIT_SECONDS=1 sh -c ". '$TESTS/harness/tap.sh'; $1; pass 'last check'; finish"
}

for code in 'wait_until false' 'wait_until false | cat' '(wait_until false) || true'; do
	run_test "$code"
	is "'$code' fails the test" "$status" 1
	like "'$code' is named in the failure" "$out" '^not ok 2 wait_until .*timeout: false$'
done
run_test 'wait_until true'
is 'a wait_until that succeeds does not fail the test' "$status" 0
finish
