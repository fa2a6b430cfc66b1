# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Incremental builds of the module and the helper for guests. A finished file is published by
# renaming, so that a run never sees half of one while another run builds. Warnings are errors
# here, which is what keeps the build clean on every kernel and architecture.

HELPER_PACKAGES=(libdw-dev libelf-dev libiberty-dev libjson-c-dev libpfm4-dev libzydis-dev)

add_to_sysroot() {
	local root=$CACHE/sysroot/$deb_arch suite package

	suite=$(host_suite)
	for package in $(with_dependencies "$suite" "$deb_arch" "$@"); do
		[[ -d $root/.packages/$package ]] && continue
		rm -rf "$root/.new"
		unpack_packages "$suite" "$deb_arch" "$root/.new" "$package"
		rm -rf "$root"/.new/usr/share/{doc,info,lintian,locale,man}
		cp -alf "$root/.new/." "$root"
		mkdir -p "$root/.packages"
		mv "$root/.new" "$root/.packages/$package"
	done
	for package; do
		[[ -d $root/.packages/$package ]] || die "Debian $suite has no package '$package'"
		touch "$root/.packages/$package.complete"
	done
}

# need_in_sysroot PACKAGE...: unpack the guest's packages, and those they depend on, into
# $sysroot. The files of each are also under $sysroot/.packages/PACKAGE.
need_in_sysroot() {
	local package

	sysroot=$CACHE/sysroot/$deb_arch
	for package; do
		[[ -e $sysroot/.packages/$package.complete ]] && continue
		locked "sysroot-$deb_arch" add_to_sysroot "$@"
	done
}

# publish FILE DIR
publish() {
	mkdir -p "$2"
	cp "$1" "$2/.new"
	mv "$2/.new" "$2/${1##*/}"
}

# reused PART FILE: has the user asked for the last good build, and is there one?
reused() {
	[[ ${PROBESTAT_REUSE-} =~ $1|all && -e $2 ]]
}

make_module() {
	local dir=$1 state file

	# Kbuild takes seconds to find that it has nothing to do.
	state=$(cd "$TOP" && find Kbuild Makefile module uapi "$kernel/recipe" -printf '%p %T@\n')
	[[ -f $dir/state && $(<"$dir/state") == "$state" ]] && return
	logged "$dir/log" make -s -C "$TOP" -j"$JOBS" module O="$dir" KDIR="$kernel/build" \
		ARCH="$arch" "${kernel_tools[@]}" KCFLAGS=-Werror \
		${PROBESTAT_COVERAGE:+GCOV_PROFILE=y}
	for file in "$dir"/module/*.ko; do
		"$triplet-strip" --strip-debug -o "$dir/${file##*/}" "$file"
		publish "$dir/${file##*/}" "$dir/good"
	done
	echo "$state" >"$dir/state"
}

# build_module: for the selected kernel; sets $modules to the directory that has the .ko files.
build_module() {
	local dir=$OUT/module-${kernel##*/}${PROBESTAT_COVERAGE:+-coverage}

	modules=$dir/good
	reused module "$modules/probestat.ko" && return
	need "${kernel_packages[@]}"
	locked "$dir" make_module "$dir"
}

make_test_module() {
	local source=$TOP/selftests/test_modules/$1 dir=$2 state

	state=$(find "$source" "$kernel/recipe" -printf '%p %T@\n')
	[[ -f $dir/state && $(<"$dir/state") == "$state" ]] && return
	# Kbuild writes beside the sources, so it gets links to them.
	mkdir -p "$dir"
	find "$dir" -type l -delete
	ln -s "$source"/* "$dir"
	logged "$dir/log" make -s -C "$kernel/build" -j"$JOBS" modules M="$dir" \
		ARCH="$arch" "${kernel_tools[@]}" KCFLAGS=-Werror
	publish "$dir/$1.ko" "$dir/good"
	echo "$state" >"$dir/state"
}

# build_test_module NAME: selftests/test_modules/NAME for the selected kernel; sets $test_module to
# the .ko file. No Makefile knows these modules, so none is installed or packaged.
build_test_module() {
	local dir=$OUT/$1-${kernel##*/}

	test_module=$dir/good/$1.ko
	need "${kernel_packages[@]}"
	locked "$dir" make_test_module "$1" "$dir"
}

make_helper() {
	logged "$1/log" make -s -C "$TOP/helper" -j"$JOBS" O="$1" CROSS_COMPILE="$cross_compile" \
		"${@:2}"
}

publish_helper() {
	make_helper "$@"
	[[ $1/good/probestat -nt $1/probestat ]] || publish "$1/probestat" "$1/good"
}

# build_helper full|board: for the selected architecture; sets $helper to the program.
build_helper() {
	local dir=$OUT/helper-$arch-$1${PROBESTAT_COVERAGE:+-coverage} options=()
	local cflags=(-Werror)

	need_compilers
	if [[ $1 == board ]]; then
		options=(DWARF=0)
	elif [[ $arch == x86_64 ]]; then
		need "${HELPER_PACKAGES[@]}"
	else
		need_in_sysroot "${HELPER_PACKAGES[@]}"
		cflags+=(--sysroot="$sysroot")
	fi
	# A test probes the helper, and an atomic count at a function's entry would take no probe.
	[[ ${PROBESTAT_COVERAGE-} ]] && cflags+=(--coverage -O1 -fprofile-update=single)
	helper=$dir/good/probestat
	reused helper "$helper" && return
	locked "$dir" publish_helper "$dir" "${options[@]}" EXTRA_CFLAGS="${cflags[*]}"
}
