# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# GCC 16, for the helper and the test programs. For x86-64 it is the machine's gcc. For Arm it is
# Debian sid's cross compiler, unpacked into the cache with the C library that it was built for.
# Kernels and modules are built by "$triplet-gcc" instead.

# unpack_cross_compiler ROOT
unpack_cross_compiler() {
	local root=$1 tool

	[[ -e $root/complete ]] && return
	rm -rf "$root"
	# shellcheck disable=SC2046
	unpack_packages sid amd64 "$root" \
		$(with_dependencies sid amd64 "g++-16-$triplet" "libc6-dev-$deb_arch-cross")
	relocate_programs "$root"
	for tool in gcc g++ gcov; do
		ln -s "$triplet-$tool-16" "$root/usr/bin/$triplet-$tool"
	done
	# Linker scripts name libraries by their absolute paths.
	grep -lI '^GROUP' "$root/usr/$triplet"/lib/*.{so,a} |
		xargs sed -i "s| /usr/$triplet/| $root/usr/$triplet/|g"
	touch "$root/complete"
}

# unpack_go ROOT: Debian sid's Go, whose programs are static, as ROOT/go.
unpack_go() {
	[[ -e $1/go ]] && return
	rm -rf "$1"
	# shellcheck disable=SC2046
	unpack_packages sid amd64 "$1" $(with_dependencies sid amd64 golang-go)
	ln -s "$1"/usr/lib/go-*/bin/go "$1/go"
}

# need_compilers: for the selected architecture. Sets $cross_compile to the prefix of GCC 16 and
# its binutils, and $runtime_libraries to the directory of the shared libraries that it links to.
need_compilers() {
	local root=$CACHE/toolchains/$triplet

	need "${toolchain[@]}"
	if [[ $arch == x86_64 ]]; then
		cross_compile=''
		runtime_libraries=$(dirname "$(realpath "$(gcc -print-file-name=libgcc_s.so.1)")")
	else
		locked "toolchain-$triplet" unpack_cross_compiler "$root"
		cross_compile=$root/usr/bin/$triplet-
		runtime_libraries=$root/usr/$triplet/lib
	fi
}
