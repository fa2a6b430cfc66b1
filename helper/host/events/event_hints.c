// SPDX-License-Identifier: GPL-2.0
/* The equivalent of each of perf's event spellings that probestat lacks, or the reason for none. */
#include <fnmatch.h>

#include "runtime/events/host_events.h"

static const struct {
	const char *pattern; /* for FNM_EXTMATCH */
	const char *hint;
} hints[] = {
	{ "@(user|system)_time",
	  "the kernel splits time by mode only at its tick; count cycles:u and\n"
	  "cycles:k, or task-clock for both" },
	{ "mem:*", "a module cannot validate a breakpoint's address; for an instruction,\n"
		   "give the address as a probe, and for data use `probestat annotate`" },
	{ "?(%)sdt_*:*", "a marker is a probe, not an event; give %sdt_PROVIDER:NAME without -e" },
	{ ":e", "counters are not in a group, so they cannot share an exclusive PMU; drop\n"
		"the modifier e, as a call is unmeasured if a counter is off the PMU in it" },
	{ ":b", "each thread needs its own counters, which BPF cannot share; drop the modifier b" },
	{ ":R", "retirement latency comes from samples, not from a counter; use perf" },
	{ "period=", "use -c PERIOD" },
	{ "freq=", "use -F HZ" },
	{ "@(call-graph|stack-size|max-stack)=", "use -g for stacks" },
	{ "nr=", "use --max-calls N" },
	{ "metric-id=", "use name=, by which -M refers to an event" },
	{ "percore=", "use --cpu-event with --by cpu, and add the rows of each core" },
	{ "?(no-)inherit=", "-p PID follows new threads and processes, and -t TID does not" },
	{ "@(time|overwrite|no-overwrite|branch_type|aux-output|aux-sample-size)=",
	  "it shapes the records of perf record; drop it" },
	{ "config3=", "only PMUs that write a trace have it; use perf record" },
};

const char *get_event_hint(const char *spelling)
{
	for (size_t i = 0; i < ARRAY_SIZE(hints); i++)
		if (!fnmatch(hints[i].pattern, spelling, FNM_EXTMATCH))
			return hints[i].hint;
	return NULL;
}
