/* SPDX-License-Identifier: GPL-2.0 */
/* The command line.  One parser serves every command, and refuses what does not apply to it. */
#pragma once

#include "lib/format.h"
#include "runtime/session/target.h"

enum command {
	CMD_PROFILE,
	CMD_STAT,
	CMD_TRACE,
	CMD_ANNOTATE,
	CMD_RECORD,
	CMD_LIST,
	CMD_PLAN,
	CMD_START,
	CMD_STOP,
	CMD_REPORT,
	CMD_DIFF,
	CMD_DOCTOR,
	NR_COMMANDS
};

struct command_spec {
	const char *name;
	const char *usage;
	const char *summary;
};

extern const struct command_spec command_specs[NR_COMMANDS];

/* The argument of -x or -k. */
struct code_file {
	const char *path; /* NULL if neither was given */
	bool kernel; /* after -k or --kernel */
};

/* A positional argument, such as a probe, a type or a saved report. */
struct operand {
	const char *text;
	struct code_file file; /* the preceding -x or -k, or one that follows all operands */
};

struct event_list {
	const char *text;
	bool per_cpu;
};

/* The parsed command line.  Options that were not given are zero.  Strings point into argv. */
struct options {
	enum command command;
	bool help;
	VEC(struct operand) operands;
	struct target target;

	struct code_file file; /* the last -x or -k */
	VEC(const char *) paths; /* the argument of every -x and -k */
	VEC(const char *) kernel_images; /* the argument of every -k */
	bool kernel_functions; /* --kernel, or -k in stat: kernel names are spans, from kallsyms */
	const char *plan;
	const char *sysroot;
	const char *by;
	bool per_thread; /* @by starts with tid */
	bool per_cpu; /* --no-aggr: @by starts with cpu */
	const char *condition; /* --if */
	bool lines;
	bool copies;
	bool balance;
	bool tree;
	bool isolate;
	bool dry_run;

	VEC(struct event_list) events; /* -e and --cpu-event, in order */
	VEC(char *) event_names; /* of @events, or of all default events if that is empty */
	bool raw;
	bool direct_read;
	bool debug_events; /* --debug perf-event-open */
	u64 max_calls;
	double max_overhead; /* as a fraction, or 0 */
	u64 max_groups;
	u64 slowest;
	bool stack; /* -g */
	u64 stack_size; /* bytes to copy; 0 without -g */
	u64 ring_size; /* a power of two */
	u64 period; /* -c */
	u64 frequency; /* -F */
	u64 interval_ms; /* -I */
	u64 repeat_runs; /* -r */
	u64 warmup_runs;
	const char *input; /* -i */

	VEC(const char *) metrics, assertions; /* the arguments of -M and of --assert */

	enum format format;
	const char *output;
	bool hist;
	double percent_limit;
	const char *function;
	bool has_fail_above;
	double fail_above; /* in percent */
	const char *compare; /* the statistics for diff to gate on */
};

/* @argv is NULL-terminated, and starts with the command's name. */
void options_parse(struct options *options, enum command command, int argc, char **argv);
void options_print_help(FILE *out, enum command command);
