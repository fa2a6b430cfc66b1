/* SPDX-License-Identifier: GPL-2.0 */
/* Maps one function's instructions to source positions and inlined instances. */
#pragma once

#include "host/cfg/cfg.h"
#include "host/dwarf/line_table.h"

/*
 * GCC puts a marker where an inlined call begins: a row with is_stmt that points at the callee's
 * name.  It stays in place when instructions move, and is duplicated with the code around it.
 * DW_AT_entry_pc and DW_AT_GNU_entry_view identify only one of an instance's markers.
 */
struct entry_marker {
	u64 row; /* its index in the line table */
	u64 address;
	u64 position; /* a hash of file, line and column */
	struct function_instance *instance;
	bool ambiguous; /* it may be another function's, such as another instance of a template */
};

struct instance_markers {
	VEC(struct entry_marker) all; /* in the order of the table */
	bool complete; /* false if the callee's statements have the position of its name */
};

struct insn_source {
	u64 operation; /* a hash of the position and the innermost instance; 0 without a line */
	bool vectorised;
	bool statement; /* a row with is_stmt starts here */
};

struct row_owner {
	u64 key; /* the index of the row */
	struct entry_marker marker;
	u32 evidence; /* enum evidence, of source_map.c, that the row is marker.instance's */
};

struct source_map {
	struct line_table table;
	struct function_instance *function; /* or NULL */
	bool has_markers;
	u64 unwind_resume; /* the target of the call that ends a cleanup, or 0 */
	struct insn_source *insns; /* for each instruction */
	struct instance_markers *instances; /* for @function and each instance in it */
	TABLE(struct row_owner) owners; /* of the rows that are markers */
};

struct source_map *source_map_build(const struct cfg *cfg);
void source_map_free(struct source_map *map);
/* NULL if @instance, which may be NULL, has no marker. */
const struct instance_markers *source_map_get_markers(const struct source_map *map,
						      const struct function_instance *instance);
/* Whether another instance has a marker with the position of @marker in [@start, @end). */
bool source_map_has_duplicate_marker(struct source_map *map, const struct entry_marker *marker,
				     u64 start, u64 end);
/* Whether a statement on the line of @insn begins in its block. */
bool source_map_marks_line_in_block(const struct source_map *map, const struct cfg *cfg,
				    const struct insn *insn);
