/* SPDX-License-Identifier: GPL-2.0 */
/* Wrappers for libiberty's demanglers, whose headers conflict with those of lib/. */
#pragma once

/* These return an allocated name, or NULL if @symbol is not mangled for that language. */
char *demangle_rust(const char *symbol);
char *demangle_cxx(const char *symbol, bool signature);

bool is_deleting_destructor(const char *symbol);
