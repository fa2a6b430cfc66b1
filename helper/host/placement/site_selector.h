/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Selects the instructions to probe in one binary, and the actions at each.  select_*_sites()
 * return NULL, or the reason why the probe is unsafe.  The caller then sets plan_probe.refusal, and
 * selector_finish() omits that probe's actions.  Of the arguments, only each struct function must
 * outlive the call.  Addresses are link-time addresses.
 */
#pragma once

#include "runtime/plan/plan.h"

struct binary;
struct function_instance;
struct function;
struct site_selector;

struct selector_options {
	bool kernel; /* kprobes: points only, at offsets from _stext */
	u64 kernel_text; /* the address of _stext */
	bool independent_probes; /* they are disabled individually, so none may depend on another */
	/*
	 * Returns the program that fetches the variables of @probe at @address.  @context is
	 * probe_location.context.
	 */
	struct probestat_program (*fetch)(void *context, u32 probe, u64 address);
	/* Whether a program that @fetch returned for @probe needs the function's return value. */
	bool (*needs_result)(void *context, u32 probe);
};

enum location_kind {
	LOCATION_ENTRY, /* of @function; a loop back to its first instruction does not count */
	LOCATION_RETURN, /* each exit of @function */
	LOCATION_ADDRESS, /* @address, which must start an instruction */
	LOCATION_MARKER, /* a USDT marker at @address */
	LOCATION_LINE, /* one instance of a source line in @function: once each time that it runs */
	LOCATION_INLINE, /* one inlined instance in @function; as a point, its entry */
	LOCATION_INLINE_END, /* the final exits of an inlined instance, as a point */
};

struct location_range {
	u64 start;
	u64 end; /* equals @start for a row of the line table that has no code of its own */
	bool statement; /* LOCATION_LINE: the row has is_stmt */
	u32 column; /* LOCATION_LINE: distinguishes the statements of one line */
	size_t index; /* LOCATION_LINE: of the row in its table */
};

typedef VEC(struct location_range) location_range_vec;

/* A code location, as resolved from symbols and debug information. */
struct probe_location {
	enum location_kind kind;
	u32 instance_index; /* of @instance within its function; 0 if it is not inlined */
	const struct function *function; /* the enclosing out-of-line function, or NULL */
	u64 address; /* LOCATION_INLINE: the instance's entry_pc, or 0 */
	u64 semaphore; /* LOCATION_MARKER: its address, or 0 */
	location_range_vec ranges; /* of a line or an inlined instance */
	struct function_instance *instance; /* the inlined instance, or NULL */
	u32 depth; /* LOCATION_INLINE: greater than that of any enclosing location */
	bool piece; /* LOCATION_ENTRY: a .part, so its caller may be the same source function */
	bool split; /* LOCATION_RETURN: its pieces are probed too, so calls must be tracked */
	bool part_call_only; /* an inlined instance known only by its call of a piece */
	bool variables; /* call selector_options.fetch; the site must preserve registers */
	void *context;
};

/* The locations at one end of a range, all in one binary. */
struct range_end {
	struct site_selector *selector;
	VEC(struct probe_location) locations;
};

/* arch_find() must know the machine of @binary. */
struct site_selector *selector_new(struct binary *binary, const struct selector_options *options);

/* A span for each execution of a LOCATION_ENTRY or LOCATION_INLINE.  Call it for each instance. */
const char *select_span_sites(struct site_selector *selector, u32 probe,
			      const struct probe_location *location);

const char *select_point_sites(struct site_selector *selector, u32 probe,
			       const struct probe_location *location);

/*
 * Adds the sites of a range.  Its span belongs to a stack frame if both ends are in the same
 * functions and @from reaches @to; otherwise it belongs to the thread.
 */
const char *select_range_sites(u32 probe, const struct range_end *from, const struct range_end *to);

/* Returns and clears whether the hit count of a selected location may differ from the source's. */
bool selector_take_approximate(struct site_selector *selector);
