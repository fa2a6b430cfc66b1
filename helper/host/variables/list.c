// SPDX-License-Identifier: GPL-2.0
/* Lists a site's variables.  Each is compiled, so what is listed as present can be fetched. */
#include <dwarf.h>

#include "host/dwarf/type_name.h"
#include "host/variables/list.h"
#include "host/variables/location.h"
#include "host/variables/marker.h"
#include "host/variables/root.h"

struct variable_listing {
	struct compiler c;
	VEC(const char *) seen;
	void (*visit)(const struct vars_entry *entry, void *arg);
	void *arg;
};

/* An aggregate is present if any part of it is. */
static const char *get_absence_reason(struct compiler *c, Dwarf_Die *variable)
{
	u64 word = c->site->binary->address_size, size, step;
	struct expr_object object;

	compiler_reset(c);
	object_from_variable(c, variable, &object);
	if (c->error || object.storage != IN_VARIABLE)
		return c->error ?: c->absent;

	size = type_get_size(&object.type);
	step = type_is_record(&object.type) || dwarf_tag(&object.type) == DW_TAG_array_type ? 1 :
											      size;
	if (step > sizeof(u64))
		return "wider than 64 bits";
	for (u64 offset = 0; !offset || (c->absent && offset < size && offset < 8 * word);
	     offset += step ?: word) {
		compiler_reset(c);
		location_emit_value(c, variable, offset, step ?: word);
	}
	if (c->absent && location_follow_implicit_pointer(c, &object.variable, &object.offset))
		return "optimised out, but what it points to may be known";
	return c->absent;
}

static void report_entry(struct variable_listing *listing, const char *name, Dwarf_Die *typed,
			 const char *kind, const char *absent)
{
	Dwarf_Die die;
	char *type = typed ? type_format_name(die_get_type(typed, &die) ? &die : NULL) :
			     xstrdup("unknown");

	listing->visit(&(struct vars_entry){ name, type, kind, absent }, listing->arg);
	free(type);
}

static bool list_variable(Dwarf_Die *variable, void *arg)
{
	const char *name = dwarf_diename(variable);
	struct variable_listing *listing = arg;

	if (!name)
		return false;
	vec_for_each(inner, &listing->seen)
		if (!strcmp(*inner, name))
			return false;
	*vec_add(&listing->seen) = name;

	report_entry(listing, name, variable,
		     dwarf_tag(variable) == DW_TAG_formal_parameter ? "parameter" : "local",
		     get_absence_reason(&listing->c, variable));
	return false;
}

/* The elements of a parameter pack have no name from GCC, and all the same one from clang. */
static void list_unnamed_parameters(struct variable_listing *listing)
{
	Dwarf_Die *function = scope_get_function(&listing->c.scope), parameter;
	const char *previous = "";

	for (unsigned int number = 1; function && find_parameter(function, number, &parameter);
	     number++) {
		const char *name = dwarf_diename(&parameter);
		char label[16];

		snprintf(label, sizeof(label), "$arg%u", number);
		if (!name || !strcmp(name, previous))
			report_entry(listing, label, &parameter, "parameter",
				     get_absence_reason(&listing->c, &parameter));
		previous = name ?: "";
	}
}

static void list_result(struct variable_listing *listing)
{
	struct compiler *c = &listing->c;
	struct expr_object object = { .storage = ON_STACK };

	compiler_reset(c);
	compile_root(c, &(struct expr_path){ .kind = PATH_RETVAL }, &object);
	if (object.typed && type_is_record(&object.type))
		set_absent(c, "a struct that is returned by value");
	if (!c->error)
		report_entry(listing, "$retval", scope_get_function(&c->scope), "return",
			     c->absent);
}

static void list_arguments(struct variable_listing *listing)
{
	struct compiler *c = &listing->c;
	struct marker_type given;

	for (unsigned int number = 1;; number++) {
		char name[16], type[16];

		compiler_reset(c);
		if (!marker_emit_argument(c, number, &given))
			return;
		snprintf(name, sizeof(name), "$arg%u", number);
		snprintf(type, sizeof(type), "%c%u", given.is_float ? 'f' : "us"[given.is_signed],
			 8 * given.size);
		listing->visit(&(struct vars_entry){ name, type, "argument", c->absent },
			       listing->arg);
	}
}

void vars_list(const struct vars_site *site,
	       void (*visit)(const struct vars_entry *entry, void *arg), void *arg)
{
	struct variable_listing listing = { .visit = visit, .arg = arg };

	compiler_open(&listing.c, site);
	if (site->marker_args)
		list_arguments(&listing);
	scope_for_each_variable(&listing.c.scope, list_variable, &listing);
	if (!site->marker_args)
		list_unnamed_parameters(&listing);
	list_result(&listing);
	compiler_close(&listing.c);
	free(listing.seen.items);
}
