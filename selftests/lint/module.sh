#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module has no warning from W=1 or from sparse.
# packages: sparse

. "$(dirname "$0")/../harness/lint.bash"

builds_cleanly() {
	local dir=$OUT/lint-module

	rm -rf "$dir"
	run make -sk module O="$dir" KDIR="$kernel/build" W=1 C=1
	# Debian's sparse is older than the kernel's headers, and not every warning there is ours.
	! grep -E "$dir/.*(warning|error):" <<<"$err" && ((status == 0))
}

select_kernel x86_64-6.1
check_build 'the module builds without warnings' \
	"Makefile Kbuild $kernel/build/.config $(FILES='module uapi' sources .)" builds_cleanly
finish
