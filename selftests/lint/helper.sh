#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The helper has no warning from clang-tidy, or in the builds that no guest of CI uses.
# packages: clang-tidy-22 musl-tools

. "$(dirname "$0")/../harness/lint.bash"

# builds NAME MAKE-OPTION...
builds() {
	local dir=$OUT/lint-helper-${1// /-}

	check_build "no warnings $1" "selftests/harness/musl-gcc $(FILES='helper uapi' sources .)" \
		locked "$dir" make -sk -C helper O="$dir" CFLAGS='-O2 -Werror' "${@:2}"
}

tidy() {
	clang-tidy-22 --quiet "$1" -- "${flags[@]}" |& grep -v ' generated.$'
	return "${PIPESTATUS[0]}"
}

# With the project's headers that it includes.
print_source() {
	gcc -MM -MT '' "${flags[@]}" "$1" | tr -d ':\134' | xargs cat
}

select_arch arm
need "${toolchain[@]}" "${HELPER_PACKAGES[@]}"
builds 'for a 32-bit board with GCC 12' DWARF=0 CC="$triplet-gcc-12"
builds 'with musl' DWARF=0 STATIC=1 CC="$TOP/selftests/harness/musl-gcc"

read -ra flags < <(make -s -C helper print-flags)
each_file clang-tidy .clang-tidy tidy < <(sources '^helper/.*\.c$')
finish
