#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# gdb-sites.sh, for 200 functions and 200 lines of each file.
# needs: long
# packages: gdb python3.11-dbg libc6-dbg libstdc++6-12-dbg
SAMPLE=200 exec "$(dirname "$0")/gdb-sites.sh"
