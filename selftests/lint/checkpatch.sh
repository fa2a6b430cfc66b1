#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kernel's checkpatch: all of it for the module, and what applies to user space for the rest.
# packages: perl

. "$(dirname "$0")/../harness/lint.bash"

# Advice to use the kernel's own types, macros and functions.
kernel_only=AVOID_EXTERNS,ARRAY_SIZE,BIT_MACRO,CAMELCASE,CONST_STRUCT,NEW_TYPEDEFS,SSCANF_TO_KSTRTO
kernel_only+=,PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_FALLTHROUGH,PREFER_KERNEL_TYPES,STRCPY,STRNCPY
kernel_only+=,VOLATILE,NAKED_SSCANF,MEMORY_BARRIER,ENOSYS,USE_NEGATIVE_ERRNO,MINMAX,IS_ENABLED_CONFIG
# Layout is clang-format's to decide.
layout=OPEN_BRACE,OPEN_ENDED_LINE,PARENTHESIS_ALIGNMENT,POINTER_LOCATION,SPACING,SPLIT_STRING
# These take some calls for prototypes. GCC's -Wstrict-prototypes checks the real ones.
layout+=,FUNCTION_ARGUMENTS,FUNCTION_WITHOUT_ARGS
macros=COMPLEX_MACRO,MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE,MACRO_WITH_FLOW_CONTROL

# It checks a copy, since it misreads containers, NAME() and __autofree, and leaves a file where
# it runs.
checkpatch() {
	local file=${!#} dir=$OUT/checkpatch

	mkdir -p "$dir/${file%/*}"
	sed -E '/#define/b; s/\bNAME\((\w+)\)/\1/g; s/\b(VEC|TABLE)\([^()]*\)/void/g; s/\b__auto[a-z]+ //' \
		"$file" >"$dir/$file"
	env -C "$dir" "$LINUX/scripts/checkpatch.pl" --root "$LINUX" --strict --terse \
		--no-summary --show-types "${@:1:$#-1}" -f "$file"
}

need_linux_source
install -D selftests/lint/typedefs "$OUT/checkpatch/typedefs"
each_file 'checkpatch on the module' '' checkpatch \
	< <(sources '^(module|selftests/test_modules)/.*\.[ch]$')
# BIT() does not exist in user space: checkpatch exempts the kernel's own include/uapi too.
each_file 'checkpatch on the ABI' '' checkpatch --ignore BIT_MACRO < <(sources '^uapi/.*\.h$')
each_file 'checkpatch on user space' selftests/lint/typedefs checkpatch \
	--typedefsfile typedefs --ignore "$kernel_only,$layout,$macros" \
	< <(sources '^(helper|selftests)/.*\.[ch]$' | grep -v ^selftests/test_modules/)
finish
