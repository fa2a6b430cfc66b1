#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# -x LIBRARY is the file that the target's own loader would map.
. "$(dirname "$0")/../../harness/tap.sh"

# make_library PATH FUNCTION [OPTION]...: only this library has FUNCTION.
make_library() {
	local path="$1" function="$2"

	shift 2
	mkdir -p "${path%/*}"
	echo "void $function(void) {}" | gcc -xc - -shared -nostdlib -o "$path" "$@"
}

# make_program PATH INTERPRETER LIBRARY: it is never run.
make_program() {
	echo 'void _start(void) {}' |
		gcc -xc - -xnone -nostdlib -o "$1" -Wl,--dynamic-linker="$2",--no-as-needed "$3"
}

make_library musl/lib/ld-musl-x86_64.so.1 in_musl -Wl,-soname,libc.so
make_library musl/extra/libz.so.1 in_musl_libz
make_program musl-program "$PWD/musl/lib/ld-musl-x86_64.so.1" musl/lib/ld-musl-x86_64.so.1
mkdir musl/etc
printf '%s\n' /absent "$PWD/musl/extra" >musl/etc/ld-musl-x86_64.path
check "musl: libc is the loader" probestat stat -n -x libc in_musl -- ./musl-program
check "musl: libm is the loader" probestat stat -n -x libm in_musl -- ./musl-program
check "musl: other libraries are on its own path" \
	probestat stat -n -x libz in_musl_libz -- ./musl-program

make_library prefix/lib/libc.so.6 in_prefix -Wl,-soname,libc.so.6
make_program prefix-program "$PWD/prefix/lib/ld-linux-x86-64.so.2" prefix/lib/libc.so.6
check "a glibc under a prefix has its own libc" \
	probestat stat -n -x libc in_prefix -- ./prefix-program

make_library x32/libboth.so.1 in_x32 -mx32
make_library lp64/libboth.so.1 in_lp64
check 'a 64-bit program passes over an x32 library' \
	env LD_LIBRARY_PATH="$PWD/x32:$PWD/lp64" probestat stat -n -x libboth in_lp64 -- "$PROGRAMS/fifo-target"
check '-a passes over an x32 library' \
	env LD_LIBRARY_PATH="$PWD/x32:$PWD/lp64" probestat stat -n -x libboth in_lp64 -a

make_library root/opt/libc.so.6 in_preloaded
make_library root/lib/libc.so.6 in_default -Wl,-soname,libc.so.6
make_program root-program /lib64/ld-linux-x86-64.so.2 root/lib/libc.so.6
mkdir root/etc
echo /opt/libc.so.6 >root/etc/ld.so.preload
check '/etc/ld.so.preload comes first' \
	probestat stat -n --sysroot root -x libc in_preloaded -- ./root-program
finish
