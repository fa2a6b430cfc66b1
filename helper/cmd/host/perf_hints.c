// SPDX-License-Identifier: GPL-2.0
/* The equivalent of each option of perf stat that probestat lacks, or the reason for none. */
#include "cmd/host_commands.h"

static const struct {
	const char *options; /* separated by spaces */
	const char *hint;
} hints[] = {
	{ "--field-separator", "use --csv" },
	{ "--no-big-num", "use --csv or --json, whose numbers have no separators" },
	{ "--no-csv-summary --summary",
	  "-I prints only intervals; for the whole run's report, drop -I" },
	{ "--append", "use -o - and the shell's >>FILE" },
	{ "--log-fd", "use -o /dev/fd/N" },
	{ "--quiet", "use -o /dev/null" },
	{ "--table", "with -r and --json, each event has the sum of each run under \"runs\"" },
	{ "--interval-count", "use -d SECONDS, which ends the session" },
	{ "--interval-clear", "use `watch cat /sys/kernel/debug/probestat/*/probes`" },
	{ "--null", "use -e duration_time, which takes no counter" },
	{ "--metric-only --no-metric-only",
	  "use -M NAME=EXPR; with --json, a row has its metrics under \"metrics\"" },
	{ "--metric-no-group --metric-no-merge --metric-no-threshold --scale",
	  "counters are pinned, and never multiplexed; drop it" },
	{ "--group", "all counters are pinned, and are read together at each hit; drop it" },
	{ "--filter", "a module cannot filter a tracepoint's count; --if selects calls" },
	{ "--all-user", "use the modifier u, as in -e '{cycles,page-faults}:u'" },
	{ "--all-kernel", "use the modifier k, as in -e '{cycles,page-faults}:k'" },
	{ "--cputype", "name the PMU of that type of core, as in -e cpu_core/cycles/" },
	{ "--per-socket --per-die --per-cluster --per-cache --per-core --per-node "
	  "--percore-show-thread",
	  "use --by cpu for a row for each CPU, or -C for the CPUs of one unit" },
	{ "--for-each-cgroup", "a session has one cgroup; run one with -G for each" },
	{ "--no-inherit", "use -t TID, which follows no new thread or process" },
	{ "-i", "for --no-inherit use -t TID, and for `perf stat report -i FILE` use\n"
		"`probestat report FILE`" },
	{ "-d --detailed", "name its events, as in -e L1-dcache-loads,LLC-loads,LLC-misses;\n"
			   "here -d (--duration) takes seconds, such as 10 or 0.5" },
	{ "-D --control",
	  "to choose when measuring begins and ends, use `probestat start -p PID` and\n"
	  "`probestat stop`; here -D (--delay) takes milliseconds, from 0 to 2147483647" },
	{ "--pre --post -S --sync",
	  "only the probed code is measured, so add that step to the command, as in\n"
	  "-x ./prog parse -- sh -c 'sync; ./prog'" },
	{ "-b --bpf-prog", "probes go in programs, libraries and the kernel, not in BPF programs" },
	{ "--bpf-counters --bpf-attr-map",
	  "each thread needs its own counters, which sessions cannot share; drop it" },
	{ "--topdown --td-level",
	  "the top-down metrics need a perf event group, which a module cannot create;\n"
	  "count -e cycles,stalled-cycles-frontend,stalled-cycles-backend" },
	{ "-T --transaction", "name its events, as in -e cycles,cpu/cycles-t/,cpu/tx-start/" },
	{ "--smi-cost", "name its events, as in -e cycles,msr/aperf/,msr/smi/" },
	{ "--record-tpebs", "retirement latency comes from samples, not from a counter; use perf" },
	{ "--iostat", "its counters are for a PCIe port, not for a thread; use perf" },
};

static bool has_word(const char *words, const char *word)
{
	size_t length = strlen(word);

	for (const char *next = words; *next; next += *next == ' ') {
		if (strcspn(next, " ") == length && !strncmp(next, word, length))
			return true;
		next += strcspn(next, " ");
	}
	return false;
}

const char *get_perf_option_hint(const char *option)
{
	for (size_t i = 0; i < ARRAY_SIZE(hints); i++)
		if (has_word(hints[i].options, option))
			return hints[i].hint;
	return NULL;
}
