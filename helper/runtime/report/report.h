/* SPDX-License-Identifier: GPL-2.0 */
/* The result of a session, made from the module's statistics or from saved JSON. */
#pragma once

#include "runtime/events/scale.h"
#include "runtime/events/uncertainty.h"
#include "runtime/plan/plan.h"
#include "runtime/report/environment.h"

#define REPORT_FORMAT 1

/* One counter.  The array of them is in the module's order. */
struct report_event {
	const char *name; /* as typed, or its name= */
	struct event_scale scale; /* only for printing; all values are counts */
	bool nanoseconds; /* a clock */
	bool per_cpu;
	bool has_total;
	u64 total; /* over the whole run, or over the interval */
	double total_error; /* a bound on the error of @total */
	bool exact; /* the counter is deterministic on this CPU */
	u64 noise_floor; /* the error bound of a span with no hit inside it */
	struct uncertainty uncertainty; /* zero in a saved report */
};

static inline struct number_text event_format_value(const struct report_event *event, double value)
{
	return format_event_amount(value, event->nanoseconds, &event->scale);
}

struct hist_row {
	u64 low;
	u64 high;
	u64 count;
};

enum run_statistic {
	RUN_SUM,
	RUN_SELF,
	RUN_TOTAL,
	RUN_P10,
	RUN_P50,
	RUN_P99,
	RUN_MAX,
	NR_RUN_STATISTICS
};

/* One event in one run of -r.  The values are 0 if no hit was measured in it. */
struct run_summary {
	s64 values[NR_RUN_STATISTICS];
};

struct run_counts {
	u64 hits;
	u64 measured;
};

/* An element for each finished run of -r.  Only the totals of a probe with hits have any. */
typedef VEC(struct run_summary) run_summary_list;
typedef VEC(struct run_counts) run_counts_list;

/* The statistics of one event over the measured hits. */
struct summary {
	u64 sum, self, total;
	bool has_unknown_self; /* probes that nest in the span were not armed */
	bool has_min, has_max; /* a saved interval may not know them */
	u64 min, max;
	u64 p10; /* not in a saved report */
	u64 p50, p99;
	double mean, stddev; /* NAN if the sums are beyond 64 bits, and so not known */
	/* Error bounds, which bounds.h sets and formats.  They are 0 for an exact event. */
	double error; /* of @mean; that of @sum is hit_stats.measured times this */
	double self_error, total_error;
	double call_error; /* of each value, and so of @min, @max and the percentiles */
	double random_fraction; /* of @error: the part that differs from one run to the next */
	VEC(struct hist_row) hist;
	run_summary_list runs;
};

struct hit_stats {
	u64 hits;
	u64 measured;
	u64 unmeasured[PROBESTAT_REASON_SLOTS + 1]; /* the last is for unknown reasons */
	struct probestat_trap_counts traps; /* zero in a saved report */
	struct summary *events; /* one for each event, or NULL if nothing was measured */
	size_t nr_events;
	run_counts_list runs;
	VEC(struct var_summary) vars; /* see variables.h; empty if nothing was measured */
};

struct report_key {
	char *text; /* NULL if the key has no value */
	bool literal; /* a number or a boolean, which is unquoted in JSON */
};

struct report_group {
	struct report_key keys[PROBESTAT_MAX_KEYS];
	bool overflow; /* collects the hits of keys beyond --max-groups */
	struct hit_stats stats;
};

enum probe_state {
	PROBE_ARMED,
	PROBE_MAX_CALLS, /* disarmed by --max-calls */
	PROBE_NOT_MAPPED, /* no target mapped its code */
	PROBE_REFUSED, /* by the helper or by the kernel */
	PROBE_INCOMPLETE, /* it may have missed calls */
	NR_PROBE_STATES
};

struct report_probe {
	char *name;
	char *source; /* path, or NULL */
	u32 line;
	bool point;
	bool approximate; /* its hits may differ from the number of calls in the source */
	bool is_sampled; /* it was armed for only the fraction @coverage of the run */
	double coverage;
	bool has_unknown_self; /* as in struct summary, for its groups */
	enum probe_state state;
	char *reason; /* of PROBE_REFUSED or PROBE_INCOMPLETE */
	char *binary; /* of PROBE_NOT_MAPPED: the path of the file that was probed, or NULL */
	struct hit_stats stats;
	u64 filtered; /* hits that --if rejected; they are not in @stats */
	VEC(struct report_group) groups; /* of a saved report; groups.h reads those of any report */
	VEC(struct slow_call) slowest; /* most expensive first; see slowest.h */
	u64 slowest_lost; /* calls that may belong in @slowest, for which there was no memory */
};

enum report_view {
	VIEW_TABLE,
	VIEW_LINES, /* probes with names that end in ":NUMBER" are shown beside their source */
	VIEW_BALANCE, /* two probes, by a variable and then, optionally, by caller */
	NR_VIEWS
};

/* Metadata of a run.  Unknown fields are zero. */
struct report_run {
	enum report_view view;
	const char *target; /* for the title: the command line, "pid 12", ... */
	bool has_exit_status;
	int exit_status;
	u64 elapsed_ns; /* since the start */
	u64 interval_ns; /* with -I, the length of the interval that ends at @elapsed_ns */
	bool has_overhead;
	bool attached; /* the target was already running */
	u64 overhead_ns; /* the time that hits added to the target, in the run or the interval */
	u64 lost_threads;
	u64 detached_threads; /* of descendants that outlived the command */
	u64 requested_runs; /* -r */
	u64 finished_runs;
	bool interrupted; /* the statistics also include part of one more run */
	u64 *reference_ns; /* for each finished run, the time of a fixed loop after it; or NULL */
};

struct report {
	struct report_run run;
	struct report_environment environment;
	bool raw;
	u64 max_calls;
	double max_overhead; /* as a fraction, or 0 */
	bool has_sampled_probes;
	bool isolated; /* --isolate */
	size_t nr_events;
	struct report_event events[PROBESTAT_MAX_COUNTERS];
	VEC(struct report_metric) metrics; /* see metrics.h */
	char *slowest_by; /* with --slowest, the name of the event that ranks the calls */
	size_t nr_keys;
	char *keys[PROBESTAT_MAX_KEYS];
	VEC(struct report_probe) probes; /* in the order of the plan */
	struct report_tree *tree; /* see tree.h; NULL without --tree */
	VEC(struct raw_caller) raw_callers; /* of a saved report; see raw_callers.h */
	struct group_source *source; /* NULL in a saved report */
	u64 group_count; /* in the module, some of which may have no hits */
	size_t memory_limit; /* see struct report_input; 0 for none */
};

/* Returns the frames of @copy, which may be NULL.  The result is valid until the next call. */
typedef const struct stack *stack_describer(void *context, const struct probestat_stack *copy);

struct report_input {
	struct report_run run;
	const struct plan *plan; /* the module's probe n is plan->probes.items[n], refused or not */
	const struct probestat_config *config;
	const struct report_event *events;
	size_t nr_events;
	/* Bytes for sorting groups and aligning a table.  A larger report takes more passes. */
	size_t memory_limit;
	/* Calls PROBESTAT_GET_ROWS.  Returns 0 or an errno. */
	int (*get_rows)(void *context, struct probestat_rows *request);
	/* Returns "function file:line" from malloc().  It is called once for each distinct key. */
	char *(*describe_caller)(void *context, u32 probe, u64 key);
	/* Returns a descriptor of the module's file @number, which the callee owns; or -1. */
	int (*get_file)(void *context, u32 number);
	stack_describer *describe_stack;
	void *context;
};

struct report_style {
	enum format format; /* FORMAT_TEXT, FORMAT_JSON or FORMAT_CSV */
	bool hist;
	double percent_limit; /* the text of a tree hides paths with less of its cost */
	bool list_all_probes; /* name every probe without hits, however many there are */
	bool continued; /* an earlier report went to the same file, so CSV has its header */
};

void report_free(struct report *report);
void free_summary(struct summary *summary);
void free_stats(struct hit_stats *stats);
void free_group(struct report_group *group);
void report_print(FILE *file, const struct report *report, const struct report_style *style);
