/* SPDX-License-Identifier: GPL-2.0 */
/* Finds static and thread-local variables, and emits their run-time addresses. */
#pragma once

#include "host/variables/compile.h"

/* The data symbol called @name, or NULL unless it is unique. */
const struct symbol *global_find_symbol(struct binary *bin, const char *name);
/* Likewise, but a static variable of the site's source file hides the others. */
const struct symbol *global_find_visible_symbol(struct compiler *c, const char *name);
bool global_find(struct compiler *c, const char *name, Dwarf_Die *variable,
		 struct suggestions *near);
void global_emit_address(struct compiler *c, u64 address);
/* Pushes the address of the file's thread-local block. */
void global_emit_tls(struct compiler *c);
void global_emit_symbol(struct compiler *c, const struct symbol *symbol);
