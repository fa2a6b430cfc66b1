/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/variables/compile.h"

/* Compiles the root of @path, which is a name, a register, $argN or $retval, into @object. */
void compile_root(struct compiler *c, const struct expr_path *path, struct expr_object *object);
void object_from_variable(struct compiler *c, Dwarf_Die *variable, struct expr_object *object);
/* Finds parameter @number of @function, counting from 1.  False if there are fewer. */
bool find_parameter(Dwarf_Die *function, s64 number, Dwarf_Die *parameter);
