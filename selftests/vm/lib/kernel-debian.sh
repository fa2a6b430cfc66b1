# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Debian's stock kernels, with headers that build modules from where they are unpacked.

debian_suite() {
	case $1 in
	5.10) echo bullseye ;;
	6.1 | 6.12) echo bookworm ;;
	7.3) echo trixie-backports ;;
	*) return 1 ;;
	esac
}

# unpack_build_tools SUITE ROOT HEADERS: the kernel's own tools and the compiler that built it.
unpack_build_tools() {
	local suite=$1 root=$2 headers=$3 kbuild gcc prefix=$triplet-

	kbuild=$(basename "$(dirname "$(readlink "$headers/scripts")")")
	gcc=$(grep -o 'gcc-[0-9]*$' "$headers/.kernelvariables")
	[[ $arch == x86_64 ]] || gcc+=-$triplet
	if [[ $suite == "$(host_suite)" ]]; then
		need "$gcc" libelf1
		unpack_packages "$suite" amd64 "$root" "$kbuild"
	else
		# shellcheck disable=SC2046
		unpack_packages "$suite" amd64 "$root" \
			$(with_dependencies "$suite" amd64 "$kbuild" "$gcc")
		relocate_programs "$root"
		prefix=$root/usr/bin/$prefix
	fi
	echo "override CROSS_COMPILE = $prefix" >>"$headers/.kernelvariables"
}

# fetch_kernel VERSION DIR
fetch_kernel() {
	local dir=$2 root=$2/root flavour=${deb_arch/armhf/armmp} suite release headers packages

	suite=$(debian_suite "$1")
	# A release's image is signed, and so published, some time after its headers.
	release=$(newest_package "$suite" "$deb_arch" \
		"linux-image-${1/./\\.}\.[0-9]+(-[0-9]+|\+deb[0-9]+)-$flavour")
	release=${release#linux-image-}
	headers=$root/usr/src/linux-headers-$release
	# Newer releases split the image's package into several.
	mapfile -t packages < <(private_apt "$suite" "$deb_arch" apt-cache pkgnames |
		grep -xF "$(printf "linux-%s-$release\n" image binary modules headers)")

	rm -rf "$dir"
	unpack_packages "$suite" "$deb_arch" "$root" "${packages[@]}" \
		"linux-headers-${release%-*}-common"
	sed -i "s|/usr/src/|$root/usr/src/|" "$headers/Makefile"
	# Without it Kbuild leaves out the module's BTF, which would need a matching pahole.
	rm -f "$headers/vmlinux"
	ln -s "$headers" "$dir/build"
	mv "$(find "$root" -type f -name 'vmlinuz*')" "$dir/image"
	collect_drivers "$root" "$dir/drivers"
	rm -rf "$root"/{,usr/}lib/modules
	unpack_build_tools "$suite" "$root" "$headers"
}
