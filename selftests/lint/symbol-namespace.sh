#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Code that uses compat/ links on a kernel which, as Android's, has kernel_read() in a namespace.

. "$(dirname "$0")/../harness/lint.bash"

select_kernel x86_64-6.12
work=$(mktemp -d)
mkdir "$work/kernel" "$work/module"
find "$kernel/build/" -mindepth 1 -maxdepth 1 ! -name Module.symvers \
	-exec ln -s -t "$work/kernel" {} +
sed '/\tkernel_read\t/s/$/VFS_internal/' "$kernel/build/Module.symvers" \
	>"$work/kernel/Module.symvers"
cat >"$work/module/Kbuild" <<-EOF
	obj-m := reader.o
	probestat-dir := $TOP/module
	include \$(probestat-dir)/compat/Kbuild.include
EOF
cat >"$work/module/reader.c" <<-EOF
	#include "$TOP/module/compat/files.h"
	typeof(kernel_read) *read_function = kernel_read;
	MODULE_DESCRIPTION("Uses kernel_read()");
	MODULE_LICENSE("GPL");
EOF

run make -s -C "$work/kernel" M="$work/module" modules
is 'modpost accepts kernel_read() from a symbol namespace' "$status" 0
check 'the module imports that namespace' grep -qa import_ns=VFS_internal "$work/module/reader.ko"
rm -r "$work"
finish
