#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Rust's panics.
# needs: x86_64 once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

check_same_output rust 0 -e page-faults may_panic -- "$PROGRAMS/flow-panics"
check_row may_panic '10 +10 unwound'
finish
