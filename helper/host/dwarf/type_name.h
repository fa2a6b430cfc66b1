/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/dwarf/types.h"

/* @type in C syntax, such as "char[16]"; "void" for NULL.  The caller frees the result. */
char *type_format_name(Dwarf_Die *type);
