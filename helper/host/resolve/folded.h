/* SPDX-License-Identifier: GPL-2.0 */
/* Functions that identical code folding gave the address of another. */
#pragma once

#include "host/dwarf/units.h"

/* Whether @symbol shares its address with another, and @instance there has a different name. */
bool symbol_may_be_folded(struct binary *bin, const struct symbol *symbol,
			  struct function_instance *instance);
/*
 * The definition of the function @symbol, whose demangled name is @path, in the units indexed so
 * far.  NULL if there is none, as for a plain alias, or if several functions have that name.
 */
Dwarf_Die *find_own_definition(struct binary *bin, const struct symbol *symbol, const char *path);
