#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Page faults are reported on exactly the members that take them, whoever compiled the code.
# needs: x86_64 once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/guest/annotate/lib/members.sh"

check_every_build
finish
