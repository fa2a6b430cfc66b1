/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles a variable expression: member access, subscripts, dereferences and casts. */
#pragma once

#include "host/variables/compile.h"

/* Sets the type of @object to the DW_AT_type of @die.  Returns false for void. */
bool object_set_type(struct expr_object *object, Dwarf_Die *die);
void object_select_member(struct compiler *c, struct expr_object *object, const char *name);
void compile_expr(struct compiler *c, const struct expr *expr, struct value_format *value_format);
