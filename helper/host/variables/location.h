/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles the DWARF location of a variable. */
#pragma once

#include "host/variables/compile.h"

/* Pushes the @size bytes at @offset in @variable. */
void location_emit_value(struct compiler *c, Dwarf_Die *variable, u64 offset, unsigned int size);
void location_emit_address(struct compiler *c, Dwarf_Die *variable, u64 offset);
/* For a pointer that was optimised out, replaces @variable and @offset with what it points to. */
bool location_follow_implicit_pointer(struct compiler *c, Dwarf_Die *variable, u64 *offset);
