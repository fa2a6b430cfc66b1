#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Tail calls, jump tables, .cold parts, recursion, longjmp, signals and calls that never return.
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

check_jumps flow-jumps
finish
