// SPDX-License-Identifier: GPL-2.0
/* Formats a type in C syntax. */
#include <dwarf.h>

#include "host/dwarf/type_name.h"

/* Damaged DWARF can have cycles. */
#define MAX_PARTS 256

static char *replace_string(char *old, char *new)
{
	free(old);
	return new;
}

static const char *get_type_keyword(Dwarf_Die *type)
{
	switch (dwarf_tag(type)) {
	case DW_TAG_structure_type:
		return "struct ";
	case DW_TAG_class_type:
		return "class ";
	case DW_TAG_union_type:
		return "union ";
	case DW_TAG_enumeration_type:
		return "enum ";
	default:
		return "";
	}
}

static char *format_declaration(Dwarf_Die *type, char *inner, int *budget);

static char *add_dimensions(Dwarf_Die *array, char *text)
{
	u64 length;

	for (unsigned int i = 0; array_get_dimension(array, i, &length); i++)
		text = replace_string(text, length ? xasprintf("%s[%llu]", text, length) :
						     xasprintf("%s[]", text));
	return text;
}

static char *add_parameters(Dwarf_Die *function, char *text, int *budget)
{
	const char *separator = "(";
	Dwarf_Die child, type;

	die_for_each_child(&child, function) {
		char *name = die_get_type(&child, &type) ?
				     format_declaration(&type, xstrdup(""), budget) :
				     xstrdup("...");

		text = replace_string(text, xasprintf("%s%s%s", text, separator, name));
		free(name);
		separator = ", ";
	}
	return replace_string(text, xasprintf("%s%s)", text, *separator == '(' ? "(void" : ""));
}

/* Wraps the declarator @inner, which it frees, in @type. */
static char *format_declaration(Dwarf_Die *type, char *inner, int *budget)
{
	const char *space = *inner && *inner != '[' ? " " : "";
	Dwarf_Die next_die, *next;
	const char *qualifier;
	int tag;

	if (!type || --*budget < 0)
		return replace_string(inner,
				      xasprintf("%s%s%s", type ? "..." : "void", space, inner));
	next = die_get_type(type, &next_die) ? &next_die : NULL;
	qualifier = type_get_qualifier(type);
	tag = dwarf_tag(type);

	if (qualifier && next && type_is_pointer(next)) {
		inner = replace_string(inner, xasprintf("%s%s%s", qualifier, space, inner));
	} else if (qualifier) {
		inner = format_declaration(next, inner, budget);
		/* gcc qualifies both an array and its elements. */
		if (!strncmp(inner, qualifier, strlen(qualifier)) && next &&
		    dwarf_tag(next) == DW_TAG_array_type)
			return inner;
		return replace_string(inner, xasprintf("%s %s", qualifier, inner));
	} else if (type_is_pointer(type)) {
		const char *reference = tag == DW_TAG_reference_type ? "&" : "&&";

		inner = replace_string(inner,
				       xasprintf("%s%s",
						 tag == DW_TAG_pointer_type ? "*" : reference,
						 inner));
	} else if (tag == DW_TAG_array_type || tag == DW_TAG_subroutine_type) {
		if (*inner == '*' || *inner == '&')
			inner = replace_string(inner, xasprintf("(%s)", inner));
		inner = tag == DW_TAG_array_type ? add_dimensions(type, inner) :
						   add_parameters(type, inner, budget);
	} else {
		return replace_string(inner,
				      xasprintf("%s%s%s%s", get_type_keyword(type),
						dwarf_diename(type) ?: "{...}", space, inner));
	}
	return format_declaration(next, inner, budget);
}

char *type_format_name(Dwarf_Die *type)
{
	int budget = MAX_PARTS;

	return format_declaration(type, xstrdup(""), &budget);
}
