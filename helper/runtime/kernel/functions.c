// SPDX-License-Identifier: GPL-2.0
/*
 * Each symbol is a row of its own.  kallsyms does not tell whether f and f.isra.0 come from one
 * source function, or from static functions in two files.
 */
#include <fnmatch.h>

#include "lib/format.h"
#include "lib/suggest.h"
#include "runtime/kernel/functions.h"

struct kernel_pattern {
	char *name; /* a glob; it owns the memory of the other strings */
	size_t prefix_length; /* of @name, before its first wildcard */
	char *module; /* a glob, or NULL */
	u64 ordinal; /* or 0 */
	const char *suffix; /* points into the text */
	enum kernel_probe_kind kind;
};

void normalize_module_name(char *name)
{
	for (; *name && *name != '['; name++)
		if (*name == '-')
			*name = '_';
}

static struct kernel_pattern parse_pattern(const char *text)
{
	struct kernel_pattern pattern = { .suffix = strchrnul(text, '%') };
	char *rest = xstrndup(text, pattern.suffix - text);

	pattern.name = strsep(&rest, "@");
	pattern.prefix_length = strcspn(pattern.name, "*?[\\");
	pattern.module = strsep(&rest, "#");
	if (!strcmp(pattern.suffix, "%entry"))
		pattern.kind = KERNEL_ENTRY;
	else if (!strcmp(pattern.suffix, "%return"))
		pattern.kind = KERNEL_RETURN;
	if ((*pattern.suffix && !pattern.kind) || strpbrk(text, ":+") || strstr(text, "..") ||
	    (rest && (!parse_u64(rest, &pattern.ordinal) || !pattern.ordinal)))
		die("'%s': --kernel takes NAME[@MODULE[#N]][%%entry|%%return]", text);
	if (pattern.module)
		normalize_module_name(pattern.module);
	return pattern;
}

/* A return probe on anything but a function's entry would overwrite a word of the stack. */
static bool is_function_entry(const char *name)
{
	/* Padding, type hashes, trampolines, the hypervisor's code, and the bounds of sections. */
	static const char labels[] = "__pfx_*\0__cfi_*\0__SCT__*\0__x86_*thunk*\0__kvm_nvhe_*\0"
				     "__pi_*\0[$.]*\0*.cold*\0_text\0_[se]text\0_[se]inittext\0"
				     "__exittext_*\0__*_text_start\0__*_text_end\0";

	for (const char *label = labels; label < labels + sizeof(labels) - 1;
	     label += strlen(label) + 1)
		if (!fnmatch(label, name, 0))
			return false;
	return true;
}

/* A name also matches the copies that compilers make of it, such as NAME.isra.0. */
static bool matches_name(const struct kernel_pattern *pattern, const char *name)
{
	__autofree char *stem = NULL;

	if (strncmp(pattern->name, name, pattern->prefix_length))
		return false;
	if (strchr(name, '.'))
		stem = xstrndup(name, strcspn(name, "."));
	return !fnmatch(pattern->name, name, 0) || (stem && !fnmatch(pattern->name, stem, 0));
}

static int compare_functions(const void *a, const void *b)
{
	const struct kernel_symbol *x = ((const struct kernel_function *)a)->symbol;
	const struct kernel_symbol *y = ((const struct kernel_function *)b)->symbol;

	return strcmp(x->name, y->name) ?: strcmp(x->module, y->module) ?: (x > y) - (x < y);
}

/* Returns 0 for another name, 1 for the same name in another module, and 2 in the same module. */
static int get_name_overlap(const struct kernel_symbol *a, const struct kernel_symbol *b)
{
	return strcmp(a->name, b->name) ? 0 : 1 + !strcmp(a->module, b->module);
}

struct kernel_functions kernel_functions_find(const kernel_symbol_vec *symbols, const char *text)
{
	struct kernel_pattern pattern = parse_pattern(text);
	struct kernel_functions found = { .kind = pattern.kind, .is_glob = strpbrk(text, "*?[") };
	size_t count = 0;
	int previous = 0;
	u32 ordinal = 0;

	vec_for_each(symbol, symbols)
		if (matches_name(&pattern, symbol->name) && is_function_entry(symbol->name))
			vec_add(&found)->symbol = symbol;
	vec_sort(&found, compare_functions);

	/* A label depends on all namesakes, and not only on those that the pattern selects. */
	for (size_t i = 0; i < found.nr; i++) {
		const struct kernel_symbol *symbol = found.items[i].symbol;
		int next = i + 1 < found.nr ? get_name_overlap(symbol, found.items[i + 1].symbol) :
					      0;
		int overlap = previous | next;
		char *label = NULL;

		ordinal = previous == 2 ? ordinal + 1 : 1;
		previous = next;
		if ((pattern.module && fnmatch(pattern.module, symbol->module, 0)) ||
		    (pattern.ordinal && pattern.ordinal != ordinal))
			continue;
		append_format(&label, "", "%s", symbol->name);
		if (overlap)
			append_format(&label, "@", "%s", symbol->module);
		if (overlap & 2)
			append_format(&label, "#", "%u", ordinal);
		append_format(&label, "", "%s", pattern.suffix);
		found.items[count++] = (struct kernel_function){ symbol, ordinal, label };
	}
	found.nr = count;

	/* NAME.part.0 has only the calls that get past the first tests, so it keeps that name. */
	if (count == 1 && !found.is_glob && !strstr(found.items->label, ".part.")) {
		free(found.items->label);
		found.items->label = xstrdup(text);
	}
	free(pattern.name);
	return found;
}

void kernel_functions_free(struct kernel_functions *functions)
{
	vec_for_each(function, functions)
		free(function->label);
	free(functions->items);
}

void die_missing_kernel_function(const kernel_symbol_vec *symbols, const char *text)
{
	struct kernel_pattern pattern = parse_pattern(text);
	struct suggestions suggestions = { .input = pattern.name };

	vec_for_each(symbol, symbols) {
		if (strcmp(symbol->name, pattern.name)) {
			if (is_function_entry(symbol->name))
				suggestions_add(&suggestions, symbol->name);
			continue;
		}
		if (!is_function_entry(symbol->name))
			die("cannot probe %s: it is not the entry of a function", text);
		die("no function %s in the kernel, but %s has one;\n"
		    "see `probestat list functions --kernel %s`",
		    text, symbol->module, symbol->name);
	}
	die("no function %s in the kernel or its loaded modules%s\n"
	    "a function that is always inlined has no symbol; probe its caller",
	    text, suggestions_format(&suggestions));
}
