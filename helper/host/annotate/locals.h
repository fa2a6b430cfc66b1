/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the variable locations and call sites of one function from DWARF. */
#pragma once

#include "host/annotate/variables.h"

/* Returns false if DWARF does not describe the function.  Call locals_free() in either case. */
bool locals_read(struct locals *locals, struct program *program, const struct cfg *cfg);
void locals_free(struct locals *locals);
