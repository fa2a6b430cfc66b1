/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/variables/compile.h"

/* Pushes the result of the @nr operations at @ops. */
void emit_operations(struct compiler *c, struct location *location, Dwarf_Op *ops, size_t nr);
/* Replaces the top of the stack with the result of @location, which takes it as its input. */
void emit_operations_on_top(struct compiler *c, struct location *location);
