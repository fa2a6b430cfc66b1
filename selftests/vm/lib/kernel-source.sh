# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Kernels with checkers, built from Debian's source package and the fragments in configs/.

LINUX=$CACHE/linux-source-6.12

unpack_linux() {
	local tmp=$LINUX.tmp

	[[ -d $LINUX ]] && return
	need xz-utils
	rm -rf "$tmp"
	unpack_packages bookworm amd64 "$tmp" "${LINUX##*/}"
	say "unpacking the kernel's source"
	tar -xf "$tmp/usr/src/${LINUX##*/}.tar.xz" -C "$tmp"
	mv "$tmp/${LINUX##*/}" "$LINUX"
	rm -r "$tmp"
}

need_linux_source() {
	[[ -d $LINUX ]] || locked linux-source unpack_linux
}

# kernel_config FLAVOUR: of two lines for one option, the later fragment's is printed.
kernel_config() {
	local fragments=(common "$arch" "$1")

	[[ $1 == @(kcsan|cfi) ]] || fragments+=(lockdep)
	(cd "$VM/configs" && grep -h CONFIG_ "${fragments[@]/%/.config}") |
		awk -F '[ =]' '{ line[$1 == "#" ? $2 : $1] = $0 } END { for (i in line) print line[i] }' |
		LC_ALL=C sort
}

# build_kernel FLAVOUR DIR
build_kernel() {
	local dir=$2 lost
	local make=(make -C "$LINUX" O="$dir/build" ARCH="$arch" "${kernel_tools[@]}")

	need "${kernel_packages[@]}" bc bison flex libelf-dev libssl-dev lz4 openssl
	need_linux_source
	say "building the kernel ${dir##*/}, once: 10 to 20 minutes on two cores"
	mkdir -p "$dir/build"
	kernel_config "$1" >"$dir/requested.config"
	logged "$dir/config.log" "${make[@]}" tinyconfig
	cat "$dir/requested.config" >>"$dir/build/.config"
	logged "$dir/config.log" "${make[@]}" olddefconfig
	# Kconfig drops an option without a word when one of its dependencies is missing.
	if lost=$(grep ^CONFIG_ "$dir/requested.config" | grep -vxFf "$dir/build/.config"); then
		die "the kernel's configuration lacks: $lost"
	fi
	"${make[@]}" -j"$JOBS" "${image##*/}" modules 2>&1 </dev/null | tee "$dir/build.log" |
		awk '$1 == "CC" && ++n % 100 == 0 { print "  " n " files compiled"; fflush() }' >&2 ||
		die "the kernel's build failed: see $dir/build.log"
	collect_drivers "$dir/build" "$dir/drivers"
	ln -sfn "build/$image" "$dir/image"
}
