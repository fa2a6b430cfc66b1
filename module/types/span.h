/* SPDX-License-Identifier: GPL-2.0 */
/* Spans: the calls, inlined bodies and ranges that a thread has entered and not yet left. */
#ifndef PROBESTAT_TYPES_SPAN_H
#define PROBESTAT_TYPES_SPAN_H

#include <linux/list.h>
#include <linux/types.h>

struct ps_probe;
struct ps_row;
struct ps_session_site;

/* The limit of ps_span_stack.nr_segments: how many further stacks can have open spans. */
#define PS_MAX_SEGMENTS 32
/* Two frames that are fewer bytes apart are taken to be on one stack. */
#define PS_MIN_STACK_DISTANCE 2048

/**
 * enum ps_span_kind - what a span measures
 * @PS_SPAN_CALL: a call, from PROBESTAT_ACTION_ENTER to the return
 * @PS_SPAN_INLINE: an inlined body, which is also measured if its function returns first
 * @PS_SPAN_RANGE: a range, which counts as PROBESTAT_LEFT if its function returns first
 * @PS_SPAN_POINT: a point, which opens and closes within one hit
 */
enum ps_span_kind {
	PS_SPAN_CALL,
	PS_SPAN_INLINE,
	PS_SPAN_RANGE,
	PS_SPAN_POINT,
};

/**
 * struct ps_counter_snapshot - one counter's state in an open span
 * @value: follows the counter's reading
 * @child_self: follows ps_thread.self_total
 * @nested_total: follows ps_summary.running of the span's base row
 * @credited_self: the amount that the span has added to ps_thread.self_total so far
 * @credited_total: the amount that it has added to ps_summary.running so far
 *
 * While the span runs, each of the first three fields holds the value that it follows as of the
 * start or resume, minus the increase accumulated before.  While the span is paused or closing, it
 * holds the accumulated increase.
 */
struct ps_counter_snapshot {
	u64 value;
	u64 child_self;
	u64 nested_total;
	u64 credited_self;
	u64 credited_total;
};

/**
 * struct ps_span - an open span
 * @position: ps_stack_position.position of its stack frame; lower is deeper
 * @goroutine: ps_stack_position.goroutine of that frame
 * @function: probestat_action.function of the action that opened it
 * @copy: probestat_action.copy of that action
 * @kind: enum ps_span_kind
 * @paused: it is between a PAUSE and a RESUME action
 * @bypassed: a hit at a higher position has occurred, so it was unwound or is on another stack
 * @in_tail_call: its function has run a TAIL action.  The next five fields are valid only then.
 * @has_measured_span: some span at this position is to be measured when the tail call returns
 * @return_site_error: 0, or the enum probestat_reason why @return_address has no uprobe
 * @return_address: where the tail call returns, or 0 if unknown
 * @target: where it jumps, or 0 if unknown
 * @jump_address: the address of the site with the TAIL action
 * @return_site: in a scheduled session, the site whose waiter_count includes this span; else NULL
 * @generation: in a scheduled session, that of the probe's window; the span is stale if they differ
 * @sequence: ps_span_stack.sequence when it was opened or last resumed
 * @node: in ps_span_stack.ranges, for an open range with PROBESTAT_ACTION_THREAD
 * @probe: the probe that it measures
 * @base: the base row that stores the probe's running total
 * @row: the row that counts it; NULL if it is open only for pairing, as after a filter rejected it
 * @tree_node: with PROBESTAT_CONFIG_TREE, the thread's row for its node; NULL if it has no node
 * @time: when tracing, its duration in ns, in the representation of struct ps_counter_snapshot
 * @start_address: for a call, the address of its function; else that of the site that opened it
 * @epoch: ps_thread.epoch when it was opened or last resumed
 * @valid_vars: bit i is set if variable i is not null
 * @outcome: PS_MEASURED, or the enum probestat_reason why its counter values are invalid
 * @has_paused: it has been paused at least once
 * @traps: follows ps_thread.trap_count, ps_thread.self_traps and ps_row.running_traps
 * @start_instance: unless it is a call, the inlined instance at @start_address
 * @snapshots: by counter.  The words of the probe's variables follow them.
 *
 * span_stack.c maintains the fields before @probe, and accounting.c the rest.  The span of a kernel
 * function is in a list of its struct ps_kernel_log, and has a @position and a @return_address.
 */
struct ps_span {
	unsigned long position;
	unsigned long goroutine;
	u32 function;
	u32 copy;
	u8 kind;
	bool paused;
	bool bypassed;
	bool in_tail_call;
	bool has_measured_span;
	u8 return_site_error;
	unsigned long return_address;
	unsigned long target;
	unsigned long jump_address;
	struct ps_session_site *return_site;
	u32 generation;
	u64 sequence;
	struct list_head node;

	struct ps_probe *probe;
	struct ps_row *base;
	struct ps_row *row;
	const struct ps_row *tree_node;
	u64 time;
	unsigned long start_address;
	u32 epoch;
	u32 valid_vars;
	u8 outcome;
	bool has_paused;
	struct ps_counter_snapshot traps;
	u16 start_instance;
	struct ps_counter_snapshot snapshots[];
};

/**
 * struct ps_stack_claim - stack addresses at which no other thread of the process has an open span
 * @start: the first address; not 0 unless the claim is empty
 * @end: the address after the last
 * @origin: the address for which the claim was made, from @start to @end
 */
struct ps_stack_claim {
	unsigned long start;
	unsigned long end;
	unsigned long origin;
};

#define PS_MAX_WINDOW_MARKS 16

/**
 * struct ps_window_mark - where a thread has opened spans of one instance in the current window
 * @probe: the probe of the instance
 * @copy: its ps_span.copy
 * @generation: of that window
 * @position: the highest ps_span.position so far
 */
struct ps_window_mark {
	const struct ps_probe *probe;
	u32 copy;
	u32 generation;
	unsigned long position;
};

/**
 * struct ps_span_stack - a thread's open spans
 * @top: the last used element of @stack; NULL until the first hit
 * @stack: array of spans in the order of opening.  Element 0 is a sentinel at position ULONG_MAX.
 * @last: the last allocated element of @stack
 * @span_size: the size of an element, from ps_get_span_size()
 * @nr_tails: the number of spans with in_tail_call set
 * @nr_segments: used entries of @segments.  The last ones may be stale; see trim_segments().
 * @sequence: the last ps_span.sequence that was assigned
 * @ranges: the open ranges with PROBESTAT_ACTION_THREAD, oldest first; they are not in @stack
 * @loop_position: the position of a LOOP action whose jump has not yet reached the entry, or 0
 * @loop_function: probestat_action.function of that action
 * @loop_sequence: @window_sequence at that action
 * @signal_stack: the address of the thread's last alternate signal stack
 * @signal_stack_size: its size, or 0
 * @claim: disjoint from the claims of the process's other threads; see claim_stack()
 * @segments: the indices of the elements of @stack whose position is higher than that of the one
 *	before.  Each starts the spans of what may be another fibre's stack.
 * @window_sequence: ps_session_windows.sequence when the thread last dropped its stale spans
 * @mark_count: the number of @marks that were ever assigned; the oldest is reused
 * @marks: see may_have_begun_earlier()
 */
struct ps_span_stack {
	struct ps_span *top;
	struct ps_span *stack;
	struct ps_span *last;
	size_t span_size;
	u32 nr_tails;
	u32 nr_segments;
	u64 sequence;
	struct list_head ranges;
	unsigned long loop_position;
	u32 loop_function;
	u32 loop_sequence;
	unsigned long signal_stack;
	size_t signal_stack_size;
	struct ps_stack_claim claim;
	u32 segments[PS_MAX_SEGMENTS];
	u32 window_sequence;
	u32 mark_count;
	struct ps_window_mark marks[PS_MAX_WINDOW_MARKS];
};

#endif
