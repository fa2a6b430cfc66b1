/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/elf/binary.h"

/* All defined functions and objects, sorted by address.  The preferred alias is first. */
const symbol_vec *binary_get_symbols(struct binary *bin);
/* The symbol called @name, or NULL.  Prefers a global symbol to a local one. */
const struct symbol *binary_lookup_symbol(struct binary *bin, const char *name);
/* Iterates over the symbols called @name.  Pass NULL as @previous to get the first. */
const struct symbol *binary_next_symbol(struct binary *bin, const char *name,
					const struct symbol *previous);
/* Likewise, over a superset of the function @name and its clones; over all if @name is NULL. */
const struct symbol *binary_next_candidate(struct binary *bin, const char *name,
					   const struct symbol *previous);
/* The function or object that covers @address, or NULL. */
const struct symbol *binary_find_symbol(struct binary *bin, u64 address);
/* The kind of Arm mapping symbol that covers @address: 'a', 't', 'x' or 'd' (data); or 0. */
char binary_get_arm_mapping(struct binary *bin, u64 address);

void symbols_free(struct binary *bin);
