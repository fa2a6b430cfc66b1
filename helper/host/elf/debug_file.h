/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/elf/binary.h"

/* The DWARF of @bin, or NULL if it is missing or unusable. */
Dwarf *binary_get_dwarf(struct binary *bin);
/* Like binary_get_dwarf(), but dies with "cannot find @purpose" instead of returning NULL. */
Dwarf *binary_require_dwarf(struct binary *bin, const char *purpose);
/* Formats why @bin has no usable debug information, with a hint.  The caller frees it. */
char *binary_format_debug_hint(struct binary *bin);

/* The path of @bin in the helper's mount namespace.  The caller frees it. */
char *binary_get_local_path(const struct binary *bin);
/* The libdwfl module of @bin, which finds symbols and DWARF in separate debug files. */
Dwfl_Module *binary_get_module(struct binary *bin);
