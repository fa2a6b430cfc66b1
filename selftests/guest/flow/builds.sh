#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The same control flow from GCC 12 and clang, without symbols for .cold parts, and with CET
# or PAC and BTI.
# needs: x86_64|pmu once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

for build in gcc12 clang stripped hardened; do
	check_jumps flow-jumps-$build
done
finish
