/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/annotate/state.h"

/* Applies DWARF's types to abstract values.  @state is the state before instruction @index. */

/* Assigns to each register the type of the variable that it holds. */
void apply_bindings(struct tracker *tracker, struct abstract_state *state, size_t index);
/* Converts an address inside a stack or static variable to an offset in the variable's type. */
struct points_to points_to_apply_type(struct tracker *tracker, const struct abstract_state *state,
				      size_t index, struct points_to points_to);
/* Refines the accessed address @points_to with the bindings that are sums of registers. */
struct points_to points_to_from_computed(struct tracker *tracker,
					 const struct abstract_state *state, size_t index,
					 struct points_to points_to);
void value_refine(struct tracker *tracker, const struct abstract_state *state, size_t index,
		  struct abstract_value *value, struct points_to claim);
/* Sets @path to the member that the instruction accesses at @points_to. */
enum access_status points_to_resolve(struct tracker *tracker, const struct abstract_state *state,
				     size_t index, struct points_to points_to,
				     struct member_path *path);
