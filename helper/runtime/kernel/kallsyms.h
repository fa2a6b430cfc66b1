/* SPDX-License-Identifier: GPL-2.0 */
/* The code symbols of the running kernel and of its modules. */
#pragma once

#include "lib/util.h"

/* The module of a symbol that is in the kernel's image. */
#define KERNEL_IMAGE "vmlinux"

struct kernel_symbol {
	u64 address;
	const char *name;
	const char *module;
};

/* Sorted by address. */
typedef VEC(struct kernel_symbol) kernel_symbol_vec;

/* Appends the code symbols in @file, which has the format of /proc/kallsyms, and sorts them. */
void kallsyms_parse(kernel_symbol_vec *symbols, FILE *file);
/* Reads /proc/kallsyms at the first call.  Dies if that is missing or hides the addresses. */
const kernel_symbol_vec *kallsyms_get_symbols(void);

/*
 * Formats @key, which has PROBESTAT_CALLER_KERNEL, as "function+0x1c" or "function@module+0x1c".
 * @symbols must not be empty.  The caller frees the result.
 */
char *kallsyms_format_caller(const kernel_symbol_vec *symbols, u64 key);
