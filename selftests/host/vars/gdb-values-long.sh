#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# gdb-values.sh, for 200 entries and 200 other instructions of a larger program.
# needs: long
# packages: gdb clang-22 llvm-22
SAMPLE=200 WORKLOAD_FLAGS=-DALL_TYPES exec "$(dirname "$0")/gdb-values.sh"
