/* SPDX-License-Identifier: GPL-2.0 */
/* Compilation units, and the functions and inlined instances in each. */
#pragma once

#include "host/elf/binary.h"

/* An out-of-line function that has code, or an inlined instance of a function. */
struct function_instance {
	Dwarf_Die die;
	range_vec ranges; /* never empty; the first starts at a function's entry */
	u32 parent_distance; /* its index minus that of the instance around it; 0 if none */
	u32 subtree_size; /* 1 + the number of its descendants, which follow it in the array */
};

struct instance_range {
	struct range range;
	size_t index;
};

struct call_site {
	struct {
		u64 callee; /* its die_get_origin() */
		u64 position; /* line and column */
	} key;
};

struct unit {
	Dwarf_Die die;
	Dwarf_Die skeleton; /* the unit DIE in the binary; equals @die unless DWARF is split */
	bool missing; /* its .dwo file is missing, so @die is only the skeleton */

	/* Filled by unit_build_index(). */
	bool indexed;
	VEC(struct function_instance) instances;
	VEC(struct instance_range) functions; /* by address */
	die_vec codeless; /* definitions that were discarded, or folded into another function */
	TABLE(struct call_site) empty_calls; /* calls whose instance has an entry but no code */
};

typedef VEC(struct unit) unit_vec;

/* The compilation units of @bin.  Empty without DWARF. */
unit_vec *binary_get_units(struct binary *bin);
void unit_build_index(struct binary *bin, struct unit *unit);
/* The unit, or the out-of-line instance, that contains @address; or NULL. */
struct unit *binary_find_unit(struct binary *bin, u64 address);
struct function_instance *binary_find_instance(struct binary *bin, u64 address);

typedef VEC(Dwarf_Die *) definition_vec;

/*
 * The function definitions, in the units indexed so far, whose linkage name or else name is @name.
 * A hash collision can add others.  The result is valid until the next call.
 */
definition_vec binary_find_definitions(struct binary *bin, const char *name);

/* The instance inlined directly in @instance that contains @address, or NULL. */
struct function_instance *instance_find_child(struct function_instance *instance, u64 address);
/* The most deeply inlined instance that contains @address, or else @instance itself. */
struct function_instance *instance_find_innermost(struct function_instance *instance, u64 address);
/* The out-of-line function that @instance is, or is inlined in. */
struct function_instance *instance_get_root(struct function_instance *instance);
/* Whether another instance for the same call in the source has an entry but no code. */
bool instance_has_empty_duplicate(struct binary *bin, struct function_instance *instance);
/* DW_AT_entry_pc of an inlined @instance if it is valid, or else the start of the first range. */
u64 instance_get_entry(struct function_instance *instance);

/* The instance that @instance is inlined in, or NULL. */
static inline struct function_instance *instance_get_parent(struct function_instance *instance)
{
	return instance->parent_distance ? instance - instance->parent_distance : NULL;
}

/* The source file that the attribute @name of @die or of its origin indexes, or NULL. */
const char *die_get_file(Dwarf_Die *die, unsigned int name);

struct source_position {
	const char *function; /* the innermost, inlined or not; NULL if unknown */
	const char *file; /* NULL if unknown */
	u32 line;
};

/* Like binary_describe_address(), but faster, because it leaves .function NULL. */
struct source_position binary_find_line(struct binary *bin, u64 address);
struct source_position binary_describe_address(struct binary *bin, u64 address);
/* Sets @unit to the DIE of the unit that contains @address; for split DWARF, the .dwo's. */
bool binary_find_unit_die(struct binary *bin, u64 address, Dwarf_Die *unit);
/*
 * The DIEs that contain @address, innermost first: lexical blocks, inlined instances, the function
 * and its unit.  Empty without DWARF.  The caller frees .items.
 */
die_vec binary_find_scopes(struct binary *bin, u64 address);
