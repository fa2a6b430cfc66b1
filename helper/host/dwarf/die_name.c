// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "host/dwarf/die.h"
#include "host/dwarf/die_name.h"

/* Bounds a chain of origins, which can be cyclic in damaged DWARF. */
#define MAX_REFERENCES 64

const char *die_get_linkage_name(Dwarf_Die *die)
{
	return die_get_string(die, DW_AT_linkage_name);
}

bool die_is_c(Dwarf_Die *die)
{
	Dwarf_Die unit;

	switch (dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL))) {
	case DW_LANG_C:
	case DW_LANG_C89:
	case DW_LANG_C99:
	case DW_LANG_C11:
	case DW_LANG_Mips_Assembler:
		return true;
	default:
		return false;
	}
}

u64 die_get_origin(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin = *die;

	/* The variants of a destructor have one origin, but each has a linkage name of its own. */
	for (int i = 0; i < MAX_REFERENCES && !dwarf_hasattr(&origin, DW_AT_linkage_name); i++)
		if (!dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &attribute),
				       &origin))
			break;
	return (uintptr_t)origin.addr;
}

static Dwarf_Die find_declaration(Dwarf_Die die)
{
	Dwarf_Attribute attribute;

	for (int i = 0; i < MAX_REFERENCES; i++)
		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute) ?:
					       dwarf_attr(&die, DW_AT_specification, &attribute),
				       &die))
			break;
	return die;
}

/* Moves @scope to its child that is or contains @die.  DIEs have no link to their parents. */
static bool descend_towards(Dwarf_Die *scope, Dwarf_Die *die)
{
	Dwarf_Die next;

	if (dwarf_child(scope, scope))
		return false;
	while (!dwarf_siblingof(scope, &next) && next.addr <= die->addr)
		*scope = next;
	return scope->addr != die->addr;
}

/* GCC gives no linkage name to a function that is local to its file. */
static char *format_qualified_name(Dwarf_Die *die)
{
	char *path = xstrdup(""), *extended;
	Dwarf_Die scope;

	for (bool more = dwarf_diecu(die, &scope, NULL, NULL);
	     more && descend_towards(&scope, die);) {
		const char *name = dwarf_diename(&scope);

		if (!name && dwarf_tag(&scope) == DW_TAG_namespace)
			name = "(anonymous namespace)";
		if (!name)
			continue;
		extended = xasprintf("%s%s::", path, name);
		free(path);
		path = extended;
	}
	extended = xasprintf("%s%s", path, dwarf_diename(die) ?: "");
	free(path);
	return extended;
}

struct function_name get_die_name(const struct binary *bin, Dwarf_Die *die)
{
	const char *linkage = die_get_linkage_name(die);
	Dwarf_Die declaration;

	if (linkage && symbol_is_mangled(linkage))
		return get_symbol_name(bin, linkage);
	declaration = find_declaration(*die);
	if (bin->go || die_is_c(&declaration))
		return (struct function_name){ xstrdup(dwarf_diename(die) ?: ""), xstrdup("") };
	return (struct function_name){ format_qualified_name(&declaration), xstrdup("") };
}
