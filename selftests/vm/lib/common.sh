# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What every host-side script needs: paths, messages, locks and Debian packages.

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")
VM=$TOP/selftests/vm
CACHE=${PROBESTAT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/probestat}
# Build products of this checkout. The rest of the cache is shared between checkouts.
OUT=$CACHE/build/$(basename "$TOP")-$(cksum <<<"$TOP" | cut -d' ' -f1)
JOBS=$(nproc)
PATH=$PATH:/usr/sbin:/sbin

# A caller's make must not steer the builds that are started here.
unset MAKEFLAGS MFLAGS MAKELEVEL ARCH CROSS_COMPILE KDIR O

say() {
	echo "probestat: $*" >&2
}

die() {
	say "$@"
	exit 125
}

# locked NAME COMMAND...: run COMMAND in a subshell, one at a time for each NAME.
locked() {
	mkdir -p "$CACHE/locks"
	(
		flock 9
		"${@:2}"
	) 9>"$CACHE/locks/${1//\//_}"
}

# logged FILE COMMAND...: keep COMMAND's output in FILE, and show it only on failure.
logged() {
	mkdir -p "$(dirname "$1")"
	"${@:2}" >"$1" 2>&1 </dev/null && return
	tail -n 60 "$1" >&2
	die "failed: ${*:2} (whole log: $1)"
}

install_packages() {
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600)

	((EUID == 0)) || apt=(sudo "${apt[@]}")
	say "installing $*"
	# An unreachable third-party source is no reason to stop; a missing package is.
	"${apt[@]}" update >&2 </dev/null || true
	"${apt[@]}" install -y --no-install-recommends "$@" >&2 </dev/null ||
		die "cannot install: $*"
}

# need PACKAGE...: install those that the machine lacks.
need() {
	local have package missing=()

	(($#)) || return 0
	have=$(dpkg-query -W -f '${db:Status-Status}:${Package} ' "$@" 2>/dev/null) || true
	for package; do
		[[ " $have" == *" installed:$package "* ]] || missing+=("$package")
	done
	((${#missing[@]} == 0)) || locked packages install_packages "${missing[@]}"
}

# select_arch NAME: how Debian, Kbuild, GCC and QEMU each spell an architecture.
select_arch() {
	arch=$1
	case $arch in
	x86_64)
		deb_arch=amd64 triplet=x86_64-linux-gnu image=arch/x86/boot/bzImage
		qemu=qemu-system-x86_64 qemu_package=qemu-system-x86
		;;
	arm64)
		deb_arch=arm64 triplet=aarch64-linux-gnu image=arch/arm64/boot/Image
		qemu=qemu-system-aarch64 qemu_package=qemu-system-arm
		;;
	arm)
		deb_arch=armhf triplet=arm-linux-gnueabihf image=arch/arm/boot/zImage
		qemu=qemu-system-arm qemu_package=qemu-system-arm
		;;
	*) die "unknown architecture '$arch': use x86_64, arm64 or arm" ;;
	esac
	if [[ $arch == x86_64 ]]; then
		toolchain=(build-essential)
	else
		toolchain=(build-essential "gcc-$triplet" "libc6-dev-$deb_arch-cross")
	fi
}
