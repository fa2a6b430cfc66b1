/* SPDX-License-Identifier: GPL-2.0 */
/* From the text of a --kernel probe, NAME[@MODULE[#N]][%entry|%return], to symbols. */
#pragma once

#include "runtime/kernel/kallsyms.h"

enum kernel_probe_kind {
	KERNEL_SPAN,
	KERNEL_ENTRY,
	KERNEL_RETURN,
};

/* One row of a report. */
struct kernel_function {
	const struct kernel_symbol *symbol;
	u32 ordinal; /* from 1, among the symbols of its module that have its name */
	char *label; /* probe text that selects it */
};

struct kernel_functions {
	VEC(struct kernel_function); /* sorted by name */
	enum kernel_probe_kind kind;
	bool is_glob;
};

/* The kernel has underscores where a module's file name has hyphens.  @name can be a glob. */
void normalize_module_name(char *name);
/* The functions in @symbols that @text matches, which may be none.  Dies if @text is malformed. */
struct kernel_functions kernel_functions_find(const kernel_symbol_vec *symbols, const char *text);
void kernel_functions_free(struct kernel_functions *functions);
/* Dies, with the reason why @text matches no function in @symbols. */
__noreturn void die_missing_kernel_function(const kernel_symbol_vec *symbols, const char *text);
