#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual's recipe for a board builds, and installs where it is told to.
# packages: python3-docutils

. "$(dirname "$0")/../../vm/lib/all.sh"
set +e
. "$(dirname "$0")/../../harness/tap.sh"

select_kernel arm64-6.1
need "${toolchain[@]}"
# The runner has compiled the module there already.
dir=$OUT/module-arm64-6.1
check 'make install succeeds' locked "$dir" make -C "$TOP" install O="$dir" DWARF=0 ARCH=arm64 \
	CROSS_COMPILE="$triplet-" KDIR="$kernel/build" KCFLAGS=-Werror DESTDIR="$PWD/root" PREFIX=/opt

is "the helper's files are installed under PREFIX" "$(cd root && find opt -type f | sort | xargs)" \
	"$(echo opt/{bin/probestat,include/probestat.h} \
		opt/share/{bash-completion/completions/probestat,man/man1/probestat.1})"
module=$(find root/lib/modules/6.1.*-arm64 -name probestat.ko)
like 'the module is for the kernel of KDIR' "$(modinfo -F vermagic "$module")" '^6\.1\..*aarch64'
is 'the helper needs only the C library' \
	"$(readelf -d root/opt/bin/probestat | grep NEEDED | grep -Ev '\[(libc|libm|ld-linux.*)\.so')" ''
finish
