/* SPDX-License-Identifier: GPL-2.0 */
/* Source-level names of functions, from DWARF. */
#pragma once

#include "host/elf/symbol_name.h"

/* The qualified name of the subprogram or inlined subroutine @die. */
struct function_name get_die_name(const struct binary *bin, Dwarf_Die *die);
/* An identifier of the abstract origin of @die, which all instances in a unit share. */
u64 die_get_origin(Dwarf_Die *die);
/* DW_AT_linkage_name of @die or of its origin, or NULL. */
const char *die_get_linkage_name(Dwarf_Die *die);
/* Whether @die is in a unit of C or assembly, where names have no scopes. */
bool die_is_c(Dwarf_Die *die);
