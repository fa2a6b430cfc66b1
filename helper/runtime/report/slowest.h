/* SPDX-License-Identifier: GPL-2.0 */
/* The most expensive calls of each probe, for --slowest. */
#pragma once

#include "runtime/report/report.h"
#include "runtime/stack/frames.h"

struct call_var {
	char *name;
	struct report_key value;
};

/* An element of report_probe.slowest. */
struct slow_call {
	u64 time; /* of its end, in CLOCK_MONOTONIC ns */
	u32 pid;
	u32 tid;
	u32 cpu;
	u64 values[PROBESTAT_MAX_COUNTERS]; /* for each event of the report */
	VEC(struct call_var) vars;
	bool has_stack; /* with -g */
	struct stack stack;
};

void slowest_free(struct report_probe *probe);
/* Writes the members of the open row that describe the slowest calls of @probe, if any. */
void slowest_print_json(struct json_writer *json, const struct report *report,
			const struct report_probe *probe);
/* Prints a section for each probe that has slowest calls. */
void slowest_print_text(FILE *file, const struct report *report);
