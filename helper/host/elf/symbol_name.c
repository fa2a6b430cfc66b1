// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "host/elf/demangle.h"
#include "host/elf/symbol_name.h"

bool symbol_is_mangled(const char *symbol)
{
	return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/* Whether the text between @dot and the next dot is one of the @count @suffixes. */
static bool has_suffix_at(const char *dot, const char *const *suffixes, size_t count)
{
	size_t length = strcspn(dot + 1, ".");

	for (size_t i = 0; i < count; i++)
		if (strlen(suffixes[i]) == length && !memcmp(dot + 1, suffixes[i], length))
			return true;
	return false;
}

size_t get_symbol_stem_length(const struct binary *bin, const char *symbol)
{
	static const char *const clone_suffixes[] = { "cold",	     "constprop",  "isra",
						      "llvm",	     "localalias", "part",
						      "lto_priv",    "__part",	   "__uniq",
						      "specialized", "warm" };

	for (const char *dot = symbol; !bin->go && (dot = strchr(dot, '.')); dot++) {
		if (has_suffix_at(dot, clone_suffixes, ARRAY_SIZE(clone_suffixes)))
			return dot - symbol;
		/* A nested function, or a static one that link-time optimisation renamed. */
		if (isdigit((u8)dot[1]) && dot == strchr(symbol, '.'))
			return dot - symbol;
	}
	return strlen(symbol);
}

const char *find_part_suffix(const struct binary *bin, const char *symbol)
{
	static const char *const part_suffixes[] = { "cold", "warm", "__part" };

	for (const char *dot = symbol; !bin->go && (dot = strchr(dot, '.')); dot++)
		if (has_suffix_at(dot, part_suffixes, ARRAY_SIZE(part_suffixes)))
			return dot;
	return NULL;
}

void remove_abi_tags(char *text)
{
	for (char *end; (text = strstr(text, "[abi:")) && (end = strchr(text, ']'));)
		memmove(text, end + 1, strlen(end + 1) + 1);
}

/* The length of @name without its last parenthesised list and what follows that. */
static size_t get_path_length(const char *name)
{
	const char *cursor = strrchr(name, ')');

	for (size_t depth = 0; cursor && cursor > name; cursor--) {
		depth += *cursor == ')';
		if (*cursor == '(' && !--depth)
			return cursor - name;
	}
	return strlen(name);
}

/* The signature is the difference between the names demangled with and without parameters. */
static void demangle_cxx_name(const char *symbol, struct function_name *name)
{
	char *full_name = demangle_cxx(symbol, true);
	const char *rest;
	char *constraint;

	if (!full_name)
		return;
	/* The demangler handles a requires clause only together with the parameters. */
	constraint = strstr(full_name, " requires ");
	if (constraint)
		*constraint = '\0';
	name->path = demangle_cxx(symbol, false) ?: xstrndup(full_name, get_path_length(full_name));
	remove_abi_tags(full_name);
	remove_abi_tags(name->path);
	rest = strstr(full_name, name->path);
	/* A deleting destructor calls the complete one, so it needs a distinct name. */
	name->signature = xconcat(rest ? rest + strlen(name->path) : "",
				  is_deleting_destructor(symbol) ? "[deleting]" : "");
	free(full_name);
}

struct function_name get_symbol_name(const struct binary *bin, const char *symbol)
{
	char *stem = xstrndup(symbol, get_symbol_stem_length(bin, symbol));
	struct function_name name = {};

	if (symbol_is_mangled(stem)) {
		name.path = demangle_rust(stem);
		if (!name.path)
			demangle_cxx_name(stem, &name);
	}
	if (name.path)
		free(stem);
	else
		name.path = stem;
	name.signature = name.signature ?: xstrdup("");
	return name;
}

char *get_symbol_path(const struct binary *bin, const char *symbol)
{
	struct function_name name = get_symbol_name(bin, symbol);

	free(name.signature);
	return name.path;
}

void name_free(struct function_name *name)
{
	free(name->path);
	free(name->signature);
}
