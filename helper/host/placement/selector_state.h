/* SPDX-License-Identifier: GPL-2.0 */
/* The types and functions that the files of placement/ share. */
#pragma once

#include "host/cfg/frame.h"
#include "host/cfg/loops.h"
#include "host/placement/site_selector.h"
#include "host/placement/source_map.h"

/* An action and the address of its site, before selector_finish() groups them by site. */
struct site_action {
	u64 address;
	u64 semaphore;
	struct probestat_action action;
	u32 depth; /* of its inlined instance, plus one */
	u8 site_flags; /* PROBESTAT_SITE_* */
	bool late; /* it follows a BEGIN at the same instruction */
	/* An ENTER may move forward by this many instructions and bytes, to an emulated site. */
	u8 shortcut;
	u8 shortcut_size;
};

typedef VEC(struct site_action) site_action_vec;

/* A program point: just before @insn or, if @from is set, on the edge from @from to @insn. */
struct position {
	const struct insn *insn;
	const struct insn *from;
	u16 when; /* PROBESTAT_ACTION_IF_*: the required outcome of the branch @insn; or 0 */
	bool returned; /* @insn is a return, and the position is just after it */
	bool no_variables; /* variables cannot be read here */
	u32 join; /* suppressed after a LOOP action with this function ID; or 0 */
	u32 copy; /* distinguishes the points of two calls at one instruction; or 0 */
};

typedef VEC(struct position) position_vec;

struct tail_call {
	struct site_action pending;
	u64 target; /* or 0 */
	u64 slot; /* where the address of the callee is read from, or 0 */
};

/*
 * The cached analysis of a function.  Its actions do not have a probe index yet.  summaries.c
 * copies it between processes, and so must know each pointer that function_info_summarise() sets.
 */
struct function_info {
	const struct function *function;
	u32 id; /* 0 until get_function_info() */
	const char *error;
	struct cfg *cfg; /* kept only if some location is inside the function */
	struct source_map *source_map; /* this and @natural_loops: only for lines and inlining */
	struct loops *natural_loops;

	bool is_callable; /* explain_not_callable() is known to return NULL */
	bool summarised;
	bool noreturn; /* it has no exit */
	bool wrapper; /* a call cannot be unwound before it leaves, so its TAIL can be at @entry */
	const char *entry_error;
	const char *exit_error;
	const char *result_error; /* a site in @returns precedes the write of the return value */
	struct site_action entry;
	site_action_vec loops;
	site_action_vec returns;
	VEC(struct tail_call) tails;
};

struct function_info_entry {
	u64 key; /* the function's entry */
	struct function_info *info;
};

struct join_point {
	u64 key; /* the address of an instruction */
	u64 edge_hash; /* a hash of the incoming edges that have a LOOP action */
};

/*
 * Evidence from inlined instances.  If one instance has its own loop, an uncertain loop around the
 * entry of another may be that loop too, so both hints together make the count approximate.
 */
#define HINT_OWN_LOOP BIT(0)
#define HINT_ENTRY_IN_UNCERTAIN_LOOP BIT(1)

struct site_selector {
	struct binary *binary;
	const struct arch *arch;
	struct selector_options options;
	bool shadow_stack; /* the binary is marked as compatible with shadow stacks */
	bool approximate; /* see selector_take_approximate() */
	u32 hints; /* HINT_*, since the last selector_take_approximate() */
	TABLE(struct function_info_entry) function_infos;
	TABLE(struct join_point) joins;
	site_action_vec pending;
};

/* Formats an error message that stays allocated until the process exits. */
__printf(1, 2) const char *format_refusal(const char *format, ...);
/* Returns the entry of @function, and gives it no ID. */
struct function_info *create_function_info(struct site_selector *selector,
					   const struct function *function);
struct function_info *get_function_info(struct site_selector *selector,
					const struct function *function);
/* Builds info->cfg if necessary.  Returns NULL, or an error message. */
const char *function_info_load(struct site_selector *selector, struct function_info *info);
void function_info_unload(struct function_info *info);
void function_info_free_summary(struct function_info *info);
/* Adds the action @item at @pos.  It fetches the variables of @location, unless that is NULL. */
const char *select_position_sites(struct site_selector *selector, struct function_info *info,
				  struct position pos, struct site_action item,
				  const struct probe_location *location);
/* The SITE_* constraints on a site for @pos.  @location may be NULL. */
u32 get_site_rules(const struct probe_location *location, const struct position *pos);
