#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Arguments equal gdb's, on a small sample: the helper's own functions.
# needs: host-root once
# packages: gdb

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/guest/vars/lib/gdb.sh"

# The sample changes with the helper's symbols. This command calls about one function in seven.
helper=$(command -v probestat)
compare_with_gdb "$helper" 300 20 "$helper" list vars -x "$PROGRAMS/values" entry
finish
