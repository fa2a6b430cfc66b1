# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# A kernel is a directory in the cache: image, build/ (its KDIR) and drivers/ (modules to load).

# shellcheck source=selftests/vm/lib/kernel-debian.sh
. "$VM/lib/kernel-debian.sh"
# shellcheck source=selftests/vm/lib/kernel-source.sh
. "$VM/lib/kernel-source.sh"

STOCK_KERNELS=(x86_64-5.10 x86_64-6.1 x86_64-6.12 x86_64-7.3 arm64-6.1 arm64-7.3 arm-6.1)
DEBUG_KERNELS=(x86_64-debug arm64-debug x86_64-rt x86_64-kcsan x86_64-cfi)

# collect_driver TREE DIR NAME: copy a module after those it needs, unless it is built in.
collect_driver() {
	local file dependency

	file=$(find "$1/" -regex ".*/${3//[-_]/[-_]}\.ko\(\.xz\)?" -print -quit)
	[[ $file && ! -e $2/$3.ko ]] || return 0
	for dependency in $(modinfo -F depends "$file" | tr ,- ' _'); do
		collect_driver "$1" "$2" "$dependency"
	done
	xz -dcf "$file" >"$2/$3.ko"
	echo "$3.ko" >>"$2/$group"
}

# collect_drivers TREE DIR: DIR/GROUP lists the modules of a group in the order to load them.
collect_drivers() {
	local entry group

	need kmod xz-utils
	rm -rf "$2"
	mkdir -p "$2"
	touch "$2"/{boot,files}
	for entry in boot:{virtio_pci,virtio_console} files:{9pnet_virtio,9p,overlay}; do
		group=${entry%:*}
		collect_driver "$1" "$2" "${entry#*:}"
	done
}

# link_own_kernel BUILD DIR
link_own_kernel() {
	[[ -f $1/$image ]] || die "$1 has no $image: build the kernel first"
	grep -q '^CONFIG_VIRTIO_CONSOLE=' "$1/.config" ||
		die "$1 lacks CONFIG_VIRTIO_CONSOLE: see selftests/vm/configs/common.config"
	collect_drivers "$1" "$2/drivers"
	ln -sfn "$1" "$2/build"
	ln -sfn "$1/$image" "$2/image"
}

# provide_kernel RECIPE COMMAND...: run COMMAND, unless the cached kernel was made from RECIPE.
provide_kernel() {
	[[ -f $kernel/recipe && $(<"$kernel/recipe") == "$1" ]] && return
	"${@:2}" "$kernel"
	echo "$1" >"$kernel/recipe"
}

# select_kernel NAME|DIR: fetch or build it if need be. Sets $kernel, select_arch's variables,
# $kernel_tools (Kbuild's variables that choose its compiler) and $kernel_packages, which have it.
select_kernel() {
	local name=$1 recipe build

	if [[ " ${STOCK_KERNELS[*]} " == *" $name "* ]]; then
		select_arch "${name%-*}"
		recipe=("Debian's $name" fetch_kernel "${name#*-}")
	elif [[ " ${DEBUG_KERNELS[*]} " == *" $name "* ]]; then
		select_arch "${name%-*}"
		recipe=("$(kernel_config "${name#*-}")" build_kernel "${name#*-}")
	elif [[ -f $name/.config ]]; then
		build=$(realpath "$name")
		select_arch "$(sed -nE 's/^CONFIG_(X86_64|ARM64|ARM)=y/\L\1/p' "$build/.config")"
		name=$arch-own$(cksum <<<"$build" | cut -d' ' -f1)
		recipe=("$(stat -c %y "$build/$image" 2>&1 || true)" link_own_kernel "$build")
	else
		die "no kernel '$name': give a kernel's build directory, or one of" \
			"${STOCK_KERNELS[*]} ${DEBUG_KERNELS[*]}"
	fi
	kernel=$CACHE/kernels/$name
	kernel_tools=(CROSS_COMPILE="$triplet-") kernel_packages=("${toolchain[@]}")
	if [[ $name == *-cfi ]] || grep -qsx CONFIG_CC_IS_CLANG=y "$1/.config"; then
		kernel_tools+=(LLVM=-22)
		kernel_packages+=(clang-22 lld-22 llvm-22)
	fi
	locked "kernel-$name" provide_kernel "${recipe[@]}"
}
