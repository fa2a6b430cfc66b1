// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <fnmatch.h>

#include "host/dwarf/die.h"
#include "host/resolve/pattern.h"
#include "host/resolve/syntax.h"

static const char *next_token(const char *text)
{
	return skip_name_token(text) ?: text + strlen(text);
}

/* Mangling abbreviates the best-known parts of the standard library, and all operators. */
static bool survives_mangling(const char *word)
{
	return strncmp(word, "operator", 8) && strncmp(word, "basic_", 6) &&
	       strcmp(word, "allocator");
}

/* The name of the scope that starts at @scope if mangling keeps it, else NULL. */
static char *copy_scope_word(const char *scope)
{
	static const char *const abbreviated[] = { "std", "string", "istream", "ostream",
						   "iostream" };
	char *word = xstrndup(scope, skip_word(scope) - scope);
	bool is_kept = survives_mangling(word);

	for (size_t i = 0; i < ARRAY_SIZE(abbreviated); i++)
		is_kept &= strcmp(word, abbreviated[i]) != 0;
	if (is_kept)
		return word;
	free(word);
	return NULL;
}

/* The longest word of @glob before any bracket expression or escape. */
static char *find_longest_literal(const char *glob)
{
	const char *longest = glob;
	size_t length = 0;

	for (const char *end; *glob && *glob != '[' && *glob != '\\'; glob = end + (end == glob)) {
		end = skip_word(glob);
		if ((size_t)(end - glob) > length) {
			longest = glob;
			length = end - glob;
		}
	}
	return xstrndup(longest, length);
}

/* Rust's v0 mangling keeps each ASCII identifier of a path.  A first word can be a basic type. */
static void find_rust_words(struct pattern *pattern)
{
	for (const char *word = pattern->path; (word = strstr(word, "::"));) {
		size_t length;

		word += strlen("::");
		length = skip_word(word) - word;
		for (size_t i = 0; i < length; i++)
			length = word[i] & 0x80 ? 0 : length;
		if (length)
			*vec_add(&pattern->rust_words) = xstrndup(word, length);
	}
}

void pattern_init(struct pattern *pattern, const char *text, bool go)
{
	const char *signature = NULL, *word = NULL, *scope = NULL;

	*pattern = (struct pattern){ .text = text, .go = go, .anchored = !strncmp(text, "::", 2) };
	text += pattern->anchored ? 2 : 0;
	for (const char *cursor = text; *cursor; cursor = next_token(cursor)) {
		if (*cursor == '(' && cursor > text && !go)
			signature = cursor;
		else if (*cursor == ':')
			signature = NULL;
		if (signature)
			continue;
		pattern->glob |= *cursor == '*' || *cursor == '?' || (*cursor == '[' && !go);
		if (is_word_char(*cursor))
			word = cursor;
		else if (*cursor == '{')
			word = NULL;
		else if (*cursor == ':' && word && skip_word(word) == next_token(word))
			scope = word;
	}
	pattern->path = signature ? xstrndup(text, signature - text) : xstrdup(text);
	pattern->signature = xstrdup_or_null(signature);
	if (pattern->glob)
		pattern->literal = find_longest_literal(pattern->path);
	else
		find_rust_words(pattern);
	if (word && !pattern->glob)
		pattern->word = xstrndup(word, skip_word(word) - word);
	if (pattern->word && !survives_mangling(pattern->word)) {
		free(pattern->word);
		pattern->word = NULL;
	}
	if (pattern->word)
		pattern->symbol_word = xstrdup(pattern->word);
	else if (scope && !pattern->glob && !go)
		pattern->symbol_word = copy_scope_word(scope);
}

void pattern_free(struct pattern *pattern)
{
	free(pattern->path);
	free(pattern->signature);
	free(pattern->word);
	free(pattern->symbol_word);
	free(pattern->literal);
	vec_for_each(word, &pattern->rust_words)
		free(*word);
	free(pattern->rust_words.items);
}

bool pattern_excludes_symbol(const struct pattern *pattern, const char *symbol)
{
	if (pattern->symbol_word && !strstr(symbol, pattern->symbol_word))
		return true;
	if (strncmp(symbol, "_R", 2))
		return false;
	/* The later words tell more functions apart. */
	for (size_t i = pattern->rust_words.nr; i--;)
		if (!strstr(symbol, pattern->rust_words.items[i]))
			return true;
	return false;
}

bool pattern_matches_symbol(const struct pattern *pattern, const char *symbol)
{
	if (!pattern->glob)
		return !strcmp(pattern->text, symbol);
	return symbol_is_mangled(pattern->text) && !fnmatch(pattern->text, symbol, 0);
}

/* Compares names, ignoring spaces and the template arguments that @query omits. */
static bool is_same_path(const char *query, const char *path, bool go)
{
	char open = go ? '[' : '<';

	for (bool after_name = false;;) {
		after_name |= *path == ' ';
		query += strspn(query, " ");
		path += strspn(path, " ");
		if (!strncmp(path, "::<", 3) && strncmp(query, "::<", 3))
			path += 2;
		if (after_name && *path == open && *query != open) {
			path = next_token(path);
			continue;
		}
		if (*query != *path || !*query)
			return *query == *path;
		after_name = is_word_char(*path) || *path == '>';
		query++;
		path++;
	}
}

static bool matches_from_any_scope(const struct pattern *pattern, const char *path)
{
	for (const char *cursor = path; *cursor;) {
		if (pattern->glob ? !fnmatch(pattern->path, cursor, 0) :
				    is_same_path(pattern->path, cursor, pattern->go))
			return true;
		if (pattern->anchored || (!pattern->go && !strchr(cursor, ':')))
			break;
		while (*cursor && !strchr(pattern->go ? "./" : ":", *cursor))
			cursor = next_token(cursor);
		cursor = next_token(cursor);
	}
	return false;
}

/* Converts Rust's <Type as Trait>::f to Type::f, and Go's pkg.(*T).F to pkg.T.F; else NULL. */
static char *simplify_method_path(const char *path)
{
	const char *cut = path[0] == '<' ? strstr(path, " as ") : NULL, *end;

	if (cut)
		return xasprintf("%.*s%s", (int)(cut - path - 1), path + 1, next_token(path));
	cut = strstr(path, ".(*");
	end = cut ? strchr(cut, ')') : NULL;
	if (!end)
		return NULL;
	return xasprintf("%.*s.%.*s%s", (int)(cut - path), path, (int)(end - cut - 3), cut + 3,
			 end + 1);
}

static const char *skip_ignored(const char *text, bool ignore_const)
{
	for (;;) {
		if (*text == ' ')
			text++;
		else if (ignore_const && !strncmp(text, "const", 5))
			text += 5;
		else
			return text;
	}
}

static bool is_same_signature(const char *query, const char *actual, bool ignore_const)
{
	if (!strncmp(query, "(void)", 6) && !strncmp(actual, "()", 2)) {
		query += 6;
		actual += 2;
	}
	for (;; query++, actual++) {
		query = skip_ignored(query, ignore_const);
		actual = skip_ignored(actual, ignore_const);
		if (*query != *actual || !*query)
			return *query == *actual;
	}
}

bool pattern_matches(const struct pattern *pattern, const struct function_name *name)
{
	__autofree char *simplified = NULL;

	/* The demangler does not separate the signature of a thunk from its name. */
	if (pattern->signature && !*name->signature && !strcmp(pattern->text, name->path))
		return true;
	if (pattern->signature &&
	    !is_same_signature(pattern->signature, name->signature, pattern->ignore_const))
		return false;
	if (matches_from_any_scope(pattern, name->path))
		return true;
	simplified = simplify_method_path(name->path);
	return simplified && matches_from_any_scope(pattern, simplified);
}

/* Removes "." and ".." in place.  Ignores symbolic links, as the file may be remote. */
static char *normalize_path(char *path)
{
	char *start = path + (*path == '/'), *out = start;

	for (char *in = start; *in; in += strspn(in, "/")) {
		size_t length = strcspn(in, "/");

		if (length == 2 && !strncmp(in, "..", 2)) {
			out = memrchr(start, '/', out - start) ?: start;
		} else if (length > 1 || (length && *in != '.')) {
			if (out > start)
				*out++ = '/';
			memmove(out, in, length);
			out += length;
		}
		in += length;
	}
	*out = '\0';
	return path;
}

char *get_source_path(Dwarf_Die *die, const char *file)
{
	Dwarf_Die unit;
	const char *directory = die_get_string(dwarf_diecu(die, &unit, NULL, NULL), DW_AT_comp_dir);
	size_t length = directory ? strlen(directory) : 0;

	/* libdw has put the directory in front already if the file is directly in it. */
	if (*file == '/' || !length || (!strncmp(file, directory, length) && file[length] == '/'))
		return normalize_path(xstrdup(file));
	return normalize_path(xasprintf("%s/%s", directory, file));
}

bool path_matches(const char *query, const char *path)
{
	__autofree char *end = normalize_path(xstrdup(query));
	size_t length = strlen(end), path_length = strlen(path);

	return length <= path_length && !strcmp(path + path_length - length, end) &&
	       (length == path_length || path[path_length - length - 1] == '/');
}
