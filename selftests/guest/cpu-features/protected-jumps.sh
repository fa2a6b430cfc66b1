#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# flow/jumps.sh on programs that sign their return addresses and have BTI.
# needs: modern
tests=$(cd "$(dirname "$0")/../.." && pwd)
PROGRAMS=$tests/programs/protected exec "$tests/guest/flow/jumps.sh"
