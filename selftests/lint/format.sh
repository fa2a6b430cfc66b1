#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# C and C++ sources are as clang-format lays them out; `make format` makes them so.
# packages: clang-format-22

. "$(dirname "$0")/../harness/lint.bash"

format() {
	[[ ${FIX-} ]] && clang-format-22 -i "$1"
	clang-format-22 "$1" | cmp -s - "$1" || { echo "$1: run make format FILES=$1" && false; }
}

each_file clang-format .clang-format format < <(sources '\.(c|h|cc|cpp)$')
finish
