/* SPDX-License-Identifier: GPL-2.0 */
/* Lookups in a whole binary: static variables, GOT slots, named types and functions. */
#pragma once

#include "host/annotate/variables.h"
#include "lib/suggest.h"

/* The variable that covers @address, or NULL. */
const struct global *program_find_global(struct program *program, u64 address);
/* The address of the variable that the GOT slot at @address points to, or 0. */
u64 program_read_got(struct program *program, u64 address);
/* The record type, or typedef of one, named @near->input, or NULL.  Adds similar names to @near. */
struct type_layout *program_find_type(struct program *program, struct suggestions *near);
/* The out-of-line function around @address, or NULL. */
Dwarf_Die *program_find_function(struct program *program, u64 address);
