// SPDX-License-Identifier: GPL-2.0
#include "host/resolve/label.h"

/* The qualifier that distinguishes two functions with the same name and signature. */
enum label_detail {
	DETAIL_NONE,
	DETAIL_BASENAME,
	DETAIL_PATH,
	DETAIL_LINE,
	DETAIL_ADDRESS
};

static const char *get_file(const struct source_function *source)
{
	return source->file ?: source->unit ?: "";
}

static enum label_detail get_required_detail(const struct source_function *source,
					     const struct source_function *other)
{
	const char *file = get_file(source);

	if (other == source || other->version ||
	    strcmp(other->name.signature, source->name.signature))
		return DETAIL_NONE;
	if (*file && strcmp(get_basename(file), get_basename(get_file(other))))
		return DETAIL_BASENAME;
	if (*file && strcmp(file, get_file(other)))
		return DETAIL_PATH;
	return source->line != other->line ? DETAIL_LINE : DETAIL_ADDRESS;
}

static char *format_qualifier(const struct source_function *source, unsigned int details)
{
	const char *file = get_file(source);

	if (source->version)
		return xasprintf("@%s", source->version);
	if ((details & BIT(DETAIL_ADDRESS)) && source->symbol)
		return xasprintf("@%#llx", source->symbol->address);
	if (!(details & BIT(DETAIL_PATH)))
		file = get_basename(file);
	if (details & BIT(DETAIL_LINE))
		return xasprintf("@%s#%u", file, source->line);
	return details > BIT(DETAIL_NONE) ? xconcat("@", file) : xstrdup("");
}

/* The source functions from @first to @end have the same name as @source. */
static char *format_label(const struct source_function *source, const struct source_function *first,
			  const struct source_function *end)
{
	__autofree char *qualifier = NULL;
	unsigned int details = 0;
	bool overloaded = false;

	for (const struct source_function *other = first; other < end; other++) {
		overloaded |= strcmp(other->name.signature, source->name.signature) != 0;
		details |= BIT(get_required_detail(source, other));
	}
	qualifier = format_qualifier(source, details);
	return xconcat(source->name.path, overloaded ? source->name.signature : "", qualifier);
}

static int compare_source_functions(const void *left, const void *right)
{
	const struct source_function *a = left, *b = right;
	int order = strcmp(a->name.path, b->name.path);

	order = order ?: strcmp(a->name.signature, b->name.signature);
	order = order ?: strcmp(a->version ?: "", b->version ?: "");
	order = order ?: strcmp(get_basename(get_file(a)), get_basename(get_file(b)));
	return order ?: (a->copies.items[0].address > b->copies.items[0].address ? 1 : -1);
}

/* Go does not say where a function is declared, but its first instruction has that line. */
static void find_first_line(struct binary *bin, struct source_function *source)
{
	vec_for_each(resolved, &source->copies)
		if (source->file && !source->line && !resolved->inlined)
			source->line = binary_describe_address(bin, resolved->address).line;
}

void source_functions_sort_and_label(struct binary *bin, struct source_functions *functions)
{
	struct source_function *all = functions->items;
	size_t count = 0;

	vec_for_each(source, functions) {
		vec_sort_by_address(&source->copies);
		find_first_line(bin, source);
		if (source->copies.nr)
			all[count++] = *source;
		else
			source_function_free(source);
	}
	functions->nr = count;
	vec_sort(functions, compare_source_functions);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !strcmp(all[end].name.path, all[first].name.path))
			end++;
		for (size_t i = first; i < end; i++)
			all[i].label = format_label(&all[i], &all[first], &all[end]);
	}
}
