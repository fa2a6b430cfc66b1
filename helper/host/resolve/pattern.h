/* SPDX-License-Identifier: GPL-2.0 */
/* Matches the names of functions and source files against the user's query. */
#pragma once

#include "host/dwarf/die_name.h"

struct pattern {
	const char *text;
	char *path; /* without the signature, or a leading "::" */
	char *signature; /* or NULL */
	char *word; /* a substring of every matching name, mangled or not; NULL if none is known */
	char *symbol_word; /* likewise for symbols: @word, or an operator's or a closure's scope */
	char *literal; /* of a glob: a substring of every matching demangled name */
	VEC(char *) rust_words; /* each is in every matching symbol that starts with _R */
	bool glob;
	bool anchored; /* @text starts with "::", so it omits no outer scope */
	bool go;
	bool ignore_const; /* ignore "const" when comparing signatures */
};

void pattern_init(struct pattern *pattern, const char *text, bool go);
void pattern_free(struct pattern *pattern);
/* Whether @symbol cannot match.  This is much quicker than demangling it. */
bool pattern_excludes_symbol(const struct pattern *pattern, const char *symbol);
/* Whether @pattern matches the raw @symbol, without demangling. */
bool pattern_matches_symbol(const struct pattern *pattern, const char *symbol);
/* Whether @pattern matches @name.  It may omit outer scopes, template arguments and signature. */
bool pattern_matches(const struct pattern *pattern, const struct function_name *name);

/* Normalises @file, relative to DW_AT_comp_dir of @die's unit.  The caller frees the result. */
char *get_source_path(Dwarf_Die *die, const char *file);
/* Whether @query equals @path, or a suffix of it that follows a slash.  Neither may be NULL. */
bool path_matches(const char *query, const char *path);
