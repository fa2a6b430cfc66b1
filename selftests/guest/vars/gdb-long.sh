#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Arguments equal gdb's at over 200 entries in Debian's Python, which is built with LTO and PGO.
# gdb is slow under emulation: run this with -e TEST_TIMEOUT=1800.
# needs: host-root once long
# packages: gdb python3.11-dbg

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/elf.sh"
. "$TESTS/guest/vars/lib/gdb.sh"

python=/usr/bin/python3.11
echo 'import decimal, json, re' >work.py
# Without -P, Python lists this directory, which changes between the runs, and so would its heap.
compare_with_gdb "$(get_debug_file $python)" 900 200 $python -S -B -P work.py
finish
