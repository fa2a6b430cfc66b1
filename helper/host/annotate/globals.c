// SPDX-License-Identifier: GPL-2.0
/* Indexes a binary's static variables, and finds its types and functions. */
#include <dwarf.h>

#include "host/annotate/globals.h"
#include "host/dwarf/location.h"
#include "host/dwarf/units.h"
#include "host/elf/debug_file.h"

/* A walk over the DIEs of every unit, but for members and inlined copies. */
struct program_walk {
	struct program *program;
	bool (*visit)(struct program_walk *walk, Dwarf_Die *die); /* returns true to stop */
	unsigned int depth;

	/* For match_type(). */
	struct suggestions *near;
	struct type_layout *found;
};

static bool walk_children(Dwarf_Die *parent, void *arg)
{
	struct program_walk *walk = arg;
	Dwarf_Die child;

	walk->depth++;
	die_for_each_child(&child, parent) {
		int tag = dwarf_tag(&child);

		if (walk->visit(walk, &child))
			return true;
		if ((tag == DW_TAG_namespace || tag == DW_TAG_subprogram ||
		     tag == DW_TAG_lexical_block) &&
		    walk->depth <= MAX_NESTING && walk_children(&child, walk))
			return true;
	}
	walk->depth--;
	return false;
}

static bool index_global(struct program_walk *walk, Dwarf_Die *die)
{
	struct location location;
	u64 address;

	if (dwarf_tag(die) != DW_TAG_variable ||
	    !dwarf_attr(die, DW_AT_location, &location.attribute) ||
	    dwarf_getlocation(&location.attribute, &location.ops, &location.nr) || !location.nr ||
	    !location_get_address(&location, location.ops, &address) || !address)
		return false;
	/* Clang merges small globals, and gives each as an offset from the first. */
	if (location.nr == 2 && location.ops[1].atom == DW_OP_plus_uconst)
		address += location.ops[1].number;
	else if (location.nr != 1)
		return false;
	*vec_add(&walk->program->globals) = (struct global){ .address = address, .die = *die };
	return false;
}

const struct global *program_find_global(struct program *program, u64 address)
{
	struct global *global;
	size_t below;

	if (!program->indexed) {
		program->indexed = true;
		for_each_unit_die(binary_get_dwarf(program->binary), walk_children,
				  &(struct program_walk){ .program = program,
							  .visit = index_global });
		vec_sort_by_address(&program->globals);
	}
	below = vec_upper_bound(&program->globals, address);
	if (!below)
		return NULL;
	global = &program->globals.items[below - 1];
	if (!global->layout)
		global->layout = layout_get_type_of(&program->layouts, &global->die);
	return address - global->address < global->layout->size ? global : NULL;
}

u64 program_read_got(struct program *program, u64 address)
{
	struct got_entry *entry = table_find(&program->got, address);
	const char *section;
	GElf_Shdr header;

	if (entry)
		return entry->target;
	entry = table_get(&program->got, address);
	section = binary_find_section(program->binary, address, &header);
	if (!section || strcmp(section, ".got") != 0 ||
	    !binary_read_pointer(program->binary, address, &entry->target) ||
	    !program_find_global(program, entry->target))
		entry->target = 0;
	return entry->target;
}

static bool match_type(struct program_walk *walk, Dwarf_Die *die)
{
	struct type_layout *layout;
	const char *name;

	if (!type_is_record(die) && dwarf_tag(die) != DW_TAG_typedef)
		return false;
	name = dwarf_diename(die);
	if (!name)
		return false;
	if (strcmp(name, walk->near->input)) {
		suggestions_add(walk->near, name);
		return false;
	}
	layout = layout_get(&walk->program->layouts, die);
	if (layout_is_record(layout))
		walk->found = layout;
	return walk->found;
}

struct type_layout *program_find_type(struct program *program, struct suggestions *near)
{
	struct program_walk walk = { .program = program, .visit = match_type, .near = near };

	for_each_unit_die(binary_get_dwarf(program->binary), walk_children, &walk);
	return walk.found;
}

Dwarf_Die *program_find_function(struct program *program, u64 address)
{
	struct function_instance *instance = binary_find_instance(program->binary, address);

	return instance ? &instance_get_root(instance)->die : NULL;
}
