/* SPDX-License-Identifier: GPL-2.0 */
/* Source-level names of functions, from ELF symbols. */
#pragma once

#include "host/elf/binary.h"

/* Owns both strings; see name_free(). */
struct function_name {
	char *path; /* such as ns::Box::put */
	char *signature; /* such as "(int) const"; empty unless the name is a mangled C++ one */
};

/* Demangles @symbol, and removes the suffix that the compiler adds to a clone. */
struct function_name get_symbol_name(const struct binary *bin, const char *symbol);
/* Only function_name.path of that name.  The caller frees it. */
char *get_symbol_path(const struct binary *bin, const char *symbol);
void name_free(struct function_name *name);
/* Removes each "[abi:TAG]" from the demangled name @text, in place. */
void remove_abi_tags(char *text);

/* The length of @symbol without clone suffixes such as .isra.0 and .cold. */
size_t get_symbol_stem_length(const struct binary *bin, const char *symbol);
/*
 * If @symbol names a part of a function that is reached by jumps, such as GCC's f.cold or BOLT's
 * f.warm, returns the suffix that follows the function's name.  Otherwise returns NULL.
 */
const char *find_part_suffix(const struct binary *bin, const char *symbol);
bool symbol_is_mangled(const char *symbol);
