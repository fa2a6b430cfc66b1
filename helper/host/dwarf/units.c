// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <unistd.h>

#include "host/dwarf/die.h"
#include "host/dwarf/die_name.h"
#include "host/dwarf/function.h"
#include "host/dwarf/units.h"
#include "host/elf/debug_file.h"

/* Deeper than any compiler nests scopes, and shallow enough for the stack. */
#define MAX_NESTING 1000

struct definition_entry {
	u64 key; /* the hash of a name */
	definition_vec definitions;
};

struct unit_table {
	unit_vec units;
	VEC(struct instance_range) code; /* by address */
	bool code_loaded;
	TABLE(struct definition_entry) by_name;
	VEC(struct unit *) unhashed; /* the indexed units that @by_name lacks */
};

static void set_debug_error(struct binary *bin, char *error)
{
	if (bin->debug_error)
		free(error);
	else
		bin->debug_error = error;
}

static void record_damage(struct binary *bin)
{
	set_debug_error(bin, xasprintf("the debug information of %s is damaged (%s); rebuild it",
				       bin->path, dwarf_errmsg(-1)));
}

static void record_missing_dwo(struct binary *bin, Dwarf_Die *skeleton)
{
	__autofree char *path = binary_get_local_path(bin), *package = xasprintf("%s.dwp", path);
	const char *cause = "is missing or from another build; restore that file";
	const char *name = die_get_string(skeleton, DW_AT_dwo_name) ?:
				   die_get_string(skeleton, DW_AT_GNU_dwo_name);

	if (!access(package, F_OK)) {
		name = package;
		cause = "is from another build; restore that file";
		if (strverscmp(dwfl_version(NULL), "0.191") < 0)
			cause = "needs libdw 0.191; upgrade elfutils or keep the .dwo files";
	}
	set_debug_error(bin, xasprintf("part of the debug information of %s is in %s, which %s",
				       bin->path, name ?: "a .dwo file", cause));
}

static void units_free(struct binary *bin)
{
	vec_for_each(unit, &bin->units->units) {
		vec_for_each(instance, &unit->instances)
			free(instance->ranges.items);
		free(unit->instances.items);
		free(unit->functions.items);
		free(unit->codeless.items);
		table_free(&unit->empty_calls);
	}
	vec_for_each(entry, &bin->units->by_name)
		free(entry->definitions.items);
	table_free(&bin->units->by_name);
	free(bin->units->unhashed.items);
	free(bin->units->units.items);
	free(bin->units->code.items);
	free(bin->units);
}

unit_vec *binary_get_units(struct binary *bin)
{
	Dwarf *dwarf = binary_get_dwarf(bin);
	Dwarf_Die die, split;
	Dwarf_CU *cu = NULL;
	int result = 0;
	u8 type;

	if (bin->units)
		return &bin->units->units;
	bin->units = xcalloc(1, sizeof(*bin->units));
	bin->free_units = units_free;
	while (dwarf && !(result = dwarf_get_units(dwarf, cu, &cu, NULL, &type, &die, &split))) {
		struct unit unit = { .die = die, .skeleton = die };

		if (!die.addr || (type != DW_UT_compile && type != DW_UT_skeleton))
			continue;
		unit.missing = type == DW_UT_skeleton && !split.addr;
		if (unit.missing)
			record_missing_dwo(bin, &die);
		else if (type == DW_UT_skeleton)
			unit.die = split;
		*vec_add(&bin->units->units) = unit;
	}
	if (result < 0)
		record_damage(bin);
	return &bin->units->units;
}

struct die_walk {
	struct binary *bin;
	struct unit *unit;
	bool methods; /* types can hold functions */
	die_vec pending; /* functions found in others, to be indexed after them */
};

static struct call_site get_call_site(Dwarf_Die *die)
{
	return (struct call_site){ { die_get_origin(die),
				     die_get_number(die, DW_AT_call_line, 0) << 32 |
					     die_get_number(die, DW_AT_call_column, 0) } };
}

/* These return the null entry that ends the children of @die, or NULL if it was not reached. */
static const u8 *walk_children(struct die_walk *walk, Dwarf_Die *die, ssize_t outer, u32 depth);

/* @outer is the index of the instance around @die, or -1. */
static const u8 *walk_instance(struct die_walk *walk, Dwarf_Die *die, ssize_t outer, u32 depth)
{
	struct unit *unit = walk->unit;
	range_vec ranges = die_get_ranges(die);
	size_t index = unit->instances.nr;
	const u8 *end;

	if (!ranges.nr || !binary_is_code(walk->bin, ranges.items[0].start)) {
		free(ranges.items);
		if (outer >= 0 && dwarf_hasattr(die, DW_AT_entry_pc))
			table_get(&unit->empty_calls, get_call_site(die).key);
		if (outer < 0 && !dwarf_hasattr(die, DW_AT_inline))
			*vec_add(&unit->codeless) = *die;
		return walk_children(walk, die, outer, depth);
	}
	*vec_add(&unit->instances) = (struct function_instance){ *die, ranges,
								 outer < 0 ? 0 : index - outer, 0 };
	for (size_t i = 0; outer < 0 && i < ranges.nr; i++)
		*vec_add(&unit->functions) = (struct instance_range){ ranges.items[i], index };
	end = walk_children(walk, die, index, depth);
	unit->instances.items[index].subtree_size = unit->instances.nr - index;
	return end;
}

static const u8 *walk_die(struct die_walk *walk, Dwarf_Die *die, ssize_t outer, u32 depth)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_subprogram:
		if (dwarf_hasattr(die, DW_AT_declaration))
			return NULL;
		if (outer < 0)
			return walk_instance(walk, die, -1, depth);
		*vec_add(&walk->pending) = *die;
		return NULL;
	case DW_TAG_inlined_subroutine:
		return outer < 0 ? NULL : walk_instance(walk, die, outer, depth);
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return walk->methods ? walk_children(walk, die, outer, depth) : NULL;
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_lexical_block:
		return walk_children(walk, die, outer, depth);
	default:
		return NULL;
	}
}

/* Like dwarf_siblingof(), but uses @end, if known, to avoid parsing the children again. */
static int get_next_sibling(Dwarf_Die *die, const u8 *end, Dwarf_Die *next)
{
	if (end && !*end &&
	    dwarf_offdie(dwarf_cu_getdwarf(die->cu),
			 dwarf_dieoffset(die) + (end + 1 - (u8 *)die->addr), next) &&
	    next->cu == die->cu)
		return !*(u8 *)next->addr;
	return dwarf_siblingof(die, next);
}

static const u8 *walk_children(struct die_walk *walk, Dwarf_Die *die, ssize_t outer, u32 depth)
{
	Dwarf_Die child, next = {};
	int result;

	if (++depth > MAX_NESTING)
		return NULL;
	for (result = dwarf_child(die, &child); !result; child = next)
		result = get_next_sibling(&child, walk_die(walk, &child, outer, depth), &next);
	if (result > 0)
		return next.addr;
	record_damage(walk->bin);
	return NULL;
}

void unit_build_index(struct binary *bin, struct unit *unit)
{
	struct die_walk walk = { bin, unit, !die_is_c(&unit->die), {} };

	if (unit->indexed)
		return;
	unit->indexed = true;
	walk_children(&walk, &unit->die, -1, 0);
	for (size_t i = 0; i < walk.pending.nr; i++) {
		Dwarf_Die die = walk.pending.items[i];

		walk_instance(&walk, &die, -1, 0);
	}
	free(walk.pending.items);
	vec_sort_by_address(&unit->functions);
	*vec_add(&bin->units->unhashed) = unit;
}

static void hash_definition(struct unit_table *table, Dwarf_Die *die)
{
	const char *name = die_get_linkage_name(die) ?: dwarf_diename(die);
	struct definition_entry *entry;

	if (!name)
		return;
	entry = table_get(&table->by_name, hash_bytes(0, name, strlen(name)));
	*vec_add(&entry->definitions) = die;
}

definition_vec binary_find_definitions(struct binary *bin, const char *name)
{
	struct unit_table *table = bin->units;
	const struct definition_entry *entry;

	while (table->unhashed.nr) {
		struct unit *unit = table->unhashed.items[--table->unhashed.nr];

		vec_for_each(instance, &unit->instances)
			if (!instance->parent_distance)
				hash_definition(table, &instance->die);
		vec_for_each(die, &unit->codeless)
			hash_definition(table, die);
	}
	entry = table_find(&table->by_name, hash_bytes(0, name, strlen(name)));
	return entry ? entry->definitions : (definition_vec){};
}

static void add_unit_range(struct binary *bin, struct range code, size_t unit)
{
	if (code.start && code.start < code.end && binary_is_code(bin, code.start))
		*vec_add(&bin->units->code) = (struct instance_range){ code, unit };
}

/* .debug_aranges is the quicker to read, but Clang's units are not in it. */
static void load_unit_ranges(struct binary *bin, unit_vec *units)
{
	__autofree u64 *offsets = xcalloc(units->nr + 1, sizeof(*offsets));
	__autofree bool *listed = xcalloc(units->nr + 1, sizeof(*listed));
	Dwarf_Aranges *all;
	size_t nr = 0;

	for (size_t i = 0; i < units->nr; i++)
		offsets[i] = dwarf_dieoffset(&units->items[i].skeleton);
	if (dwarf_getaranges(bin->dwarf, &all, &nr))
		nr = 0;
	for (size_t i = 0; i < nr; i++) {
		Dwarf_Word start, length;
		Dwarf_Off offset;
		size_t count;

		dwarf_getarangeinfo(dwarf_onearange(all, i), &start, &length, &offset);
		count = lower_bound(j, units->nr, offsets[j] <= offset);
		if (!count || offsets[count - 1] != offset)
			continue;
		add_unit_range(bin, (struct range){ start, start + length }, count - 1);
		listed[count - 1] = true;
	}
	for (size_t i = 0; i < units->nr; i++) {
		range_vec ranges = listed[i] ? (range_vec){} :
					       die_get_ranges(&units->items[i].skeleton);

		vec_for_each(range, &ranges)
			add_unit_range(bin, *range, i);
		free(ranges.items);
	}
	vec_sort_by_address(&bin->units->code);
	bin->units->code_loaded = true;
}

struct unit *binary_find_unit(struct binary *bin, u64 address)
{
	unit_vec *units = binary_get_units(bin);
	struct unit_table *table = bin->units;
	size_t count;

	if (!table->code_loaded)
		load_unit_ranges(bin, units);
	/* Several units can claim an inline function that the linker kept one instance of. */
	count = vec_upper_bound(&table->code, address);
	for (size_t tries = 0; count && tries < 8; tries++)
		if (address < table->code.items[--count].range.end)
			return &units->items[table->code.items[count].index];
	return NULL;
}

struct function_instance *binary_find_instance(struct binary *bin, u64 address)
{
	struct unit *unit = binary_find_unit(bin, address);
	size_t count;

	if (!unit)
		return NULL;
	unit_build_index(bin, unit);
	count = vec_upper_bound(&unit->functions, address);
	if (!count || address >= unit->functions.items[count - 1].range.end)
		return NULL;
	return &unit->instances.items[unit->functions.items[count - 1].index];
}

struct function_instance *instance_find_child(struct function_instance *instance, u64 address)
{
	struct function_instance *child, *end = instance + instance->subtree_size;

	for (child = instance + 1; child < end; child += child->subtree_size)
		if (ranges_contain(&child->ranges, address))
			return child;
	return NULL;
}

struct function_instance *instance_find_innermost(struct function_instance *instance, u64 address)
{
	for (struct function_instance *child; (child = instance_find_child(instance, address));)
		instance = child;
	return instance;
}

struct function_instance *instance_get_root(struct function_instance *instance)
{
	while (instance->parent_distance)
		instance -= instance->parent_distance;
	return instance;
}

bool instance_has_empty_duplicate(struct binary *bin, struct function_instance *instance)
{
	struct unit *unit = binary_find_unit(bin, instance->ranges.items[0].start);

	return unit && table_find(&unit->empty_calls, get_call_site(&instance->die).key);
}

u64 instance_get_entry(struct function_instance *instance)
{
	Dwarf_Addr entry;

	if (instance->parent_distance && !dwarf_entrypc(&instance->die, &entry) &&
	    ranges_contain(&instance_get_root(instance)->ranges, entry))
		return entry;
	return instance->ranges.items[0].start;
}

/* dwarf_decl_file() takes file 0 for none, but from DWARF 5 on it is the unit's own. */
const char *die_get_file(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Half version;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!index && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

bool binary_find_unit_die(struct binary *bin, u64 address, Dwarf_Die *die)
{
	struct unit *unit = binary_find_unit(bin, address);

	if (unit)
		*die = unit->die;
	return unit;
}

/* Adds the scopes in @parent that hold @address, innermost first. */
static bool add_scopes(die_vec *scopes, Dwarf_Die *parent, u64 address, unsigned int depth)
{
	Dwarf_Die die;

	if (depth > MAX_NESTING)
		return false;
	die_for_each_child(&die, parent) {
		int tag = dwarf_tag(&die);
		bool rangeless, inside;

		if (tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine)
			continue;
		rangeless = !dwarf_hasattr(&die, DW_AT_low_pc) &&
			    !dwarf_hasattr(&die, DW_AT_ranges);
		inside = !rangeless && dwarf_haspc(&die, address) > 0;
		if (((rangeless || inside) && add_scopes(scopes, &die, address, depth + 1)) ||
		    inside) {
			*vec_add(scopes) = die;
			return true;
		}
	}
	return false;
}

die_vec binary_find_scopes(struct binary *bin, u64 address)
{
	struct unit *unit = binary_find_unit(bin, address);
	struct function_instance *instance = binary_find_instance(bin, address);
	die_vec scopes = {};

	if (instance) {
		add_scopes(&scopes, &instance->die, address, 0);
		*vec_add(&scopes) = instance->die;
	}
	if (unit)
		*vec_add(&scopes) = unit->die;
	return scopes;
}

struct source_position binary_find_line(struct binary *bin, u64 address)
{
	struct unit *unit = binary_find_unit(bin, address);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->skeleton, address) : NULL;
	int line;

	if (!row || dwarf_lineno(row, &line) || line <= 0)
		return (struct source_position){};
	return (struct source_position){ .file = dwarf_linesrc(row, NULL, NULL), .line = line };
}

struct source_position binary_describe_address(struct binary *bin, u64 address)
{
	struct source_position position = binary_find_line(bin, address);
	const struct function *function = binary_find_function(bin, address);
	struct function_instance *instance = binary_find_instance(bin, address);

	if (instance)
		position.function = dwarf_diename(&instance_find_innermost(instance, address)->die);
	if (!position.function && function && !function->anonymous)
		position.function = function->name;
	return position;
}
