// SPDX-License-Identifier: GPL-2.0
/*
 * Every option in perf-stat(1) of Linux 6.12, and every one that this machine's perf stat has: each
 * works, or its error names its equivalent or the reason for none.
 * packages: linux-perf
 */
#include "cmd/options.h"
#include "parsers.h"

#define MAX_WORDS 16

static struct options options;

static const char *const refused_options[][2] = {
	{ "-x,|-x ;|-x \\t|--field-separator ,", "--csv" },
	{ "--no-big-num", "--csv" },
	{ "-i|--no-inherit", "-t TID" },
	{ "-i file|--input file", "probestat report FILE" },
	{ "-b 17|--bpf-prog 17", "not in BPF programs" },
	{ "--bpf-counters|--bpf-attr-map=map", "its own counters" },
	{ "-d|-d -d|-dd|-ddd|--detailed", "-e L1-dcache-loads" },
	{ "--null", "-e duration_time" },
	{ "--table", "\"runs\"" },
	{ "-G a,b|-G a,,b|--for-each-cgroup a,b", "one cgroup" },
	{ "--append", ">>FILE" },
	{ "--log-fd 3", "-o /dev/fd/N" },
	{ "--control=fd:3,4|--control=fifo:a,b|-D -1|--delay=-1", "probestat start" },
	{ "--pre make|--post make|-S|--sync", "sh -c" },
	{ "--interval-count 2", "-d SECONDS" },
	{ "--interval-clear", "watch" },
	{ "--summary|--no-csv-summary", "drop -I" },
	{ "--metric-only|--no-metric-only", "-M NAME=EXPR" },
	{ "--metric-no-group|--metric-no-merge|--metric-no-threshold|--scale",
	  "never multiplexed" },
	{ "--per-socket|--per-die|--per-cluster|--per-cache|--per-cache=L3", "--by cpu" },
	{ "--per-core|--per-node|--percore-show-thread", "--by cpu" },
	{ "-T|--transaction", "cpu/tx-start/" },
	{ "--quiet", "-o /dev/null" },
	{ "--topdown|--td-level 2", "event group" },
	{ "--record-tpebs", "from samples" },
	{ "--smi-cost", "msr/smi/" },
	{ "--all-kernel", "}:k" },
	{ "--all-user", "}:u" },
	{ "--cputype atom", "cpu_core/cycles/" },
	{ "--iostat", "PCIe" },
	{ "--group", "read together" },
	{ "--filter x", "--if" },
	{ "-C 1-0|-C 0,|-C 8192|-C x", "a list of CPUs" },
	{ "--timeout 5 -d 1", "drop one" },
};

/* All spellings so far, each between spaces. */
static char *tested_words;

static void parse_words(void *line)
{
	char *words[MAX_WORDS + 1] = {}, *rest = xasprintf("stat f %s -- prog", (char *)line);
	int count = 0;

	while (rest && count < MAX_WORDS)
		words[count++] = strsep(&rest, " ");
	options_parse(&options, CMD_STAT, count, words);
}

static bool parse_line(char *line)
{
	append_format(&tested_words, "", " %.*s ", (int)strcspn(line, " ="), line);
	return survives(parse_words, line);
}

#define TEST_WORKING(spellings, condition)                                                    \
	do {                                                                                  \
		for (char *rest = xstrdup(spellings), *line; rest;) {                         \
			line = strsep(&rest, "|");                                            \
			check(parse_line(line) && (condition), "perf stat's %s works", line); \
		}                                                                             \
	} while (0)

/* Each call has spellings between '|', and a condition on the parsed options. */
static void test_working(void)
{
	TEST_WORKING("-e cs|--event=cs|--pfm-events cs",
		     !strcmp(options.event_names.items[0], "cs"));
	TEST_WORKING("-p 7,8|--pid=7,8", options.target.pids.nr == 2);
	TEST_WORKING("-t 7,8|--tid=7,8", options.target.tids.nr == 2);
	TEST_WORKING("-a|--all-cpus|--al", options.target.all);
	TEST_WORKING("-r 5|--repeat=5", options.repeat_runs == 5);
	TEST_WORKING("-C 3,0-1,1|--cpu=0-1,3", options.target.all && options.target.cpus.nr == 3 &&
						       options.target.cpus.items[2] == 3);
	TEST_WORKING("-G a/b|--cgroup a/b|-G a/b,a/b",
		     options.target.all && !strcmp(options.target.cgroup, "a/b"));
	TEST_WORKING("-C 0 -p 7|-G a -t 7",
		     !options.target.all && target_is_restricted(&options.target));
	TEST_WORKING("-A|--no-aggr|--no-merge", !strcmp(options.by, "cpu"));
	TEST_WORKING("--per-thread", !strcmp(options.by, "tid"));
	TEST_WORKING("--by caller --per-thread -A", !strcmp(options.by, "cpu,tid,caller"));
	TEST_WORKING("-v|--verbose|-vv", options.debug_events);
	TEST_WORKING("-j|--json-output|--js", options.format == FORMAT_JSON);
	TEST_WORKING("-o out|--output out", !strcmp(options.output, "out"));
	TEST_WORKING("-I 100|--interval-print 100|--inter=100", options.interval_ms == 100);
	TEST_WORKING("--timeout 1500|--time 1500", options.target.seconds == 1.5);
	TEST_WORKING("-D 20|--delay 20", options.target.delay_ms == 20);
	TEST_WORKING("-B|--big-num|--no-scale|--hybrid-merge", options.format == FORMAT_TEXT);
	TEST_WORKING("-M ipc|--metrics ipc", options.metrics.nr == 1);
	TEST_WORKING("-e {cs,faults}:u", !strcmp(options.event_names.items[1], "faults:u"));
	/* perf's -n counts nothing.  This one does not run the command either. */
	TEST_WORKING("-n", options.dry_run);
}

static void test_refused(const char *spellings, const char *expected)
{
	for (char *rest = xstrdup(spellings), *line; (line = strsep(&rest, "|"));)
		if (!check(!parse_line(line) && strstr(die_message, expected),
			   "perf stat's %s is refused with its equivalent or reason", line))
			note("%s", die_message);
}

static void parse_report_subcommand(void *)
{
	options_parse(&options, CMD_STAT, 2, (char *[]){ "stat", "report", NULL });
}

static void test_table_is_complete(void)
{
	FILE *perf = popen("perf stat --list-opts", "r");
	char word[64], *missing = xstrdup("");
	int count = 0;

	for (; perf && fscanf(perf, "%63s", word) == 1; count++)
		if (!strstr(tested_words, xasprintf(" %s ", word)))
			append_format(&missing, " ", "%s", word);
	check(count > 40, "perf stat lists its options");
	is_str(missing, "", "the tables have every option that perf stat lists");
}

int main(void)
{
	test_working();
	for (size_t i = 0; i < ARRAY_SIZE(refused_options); i++)
		test_refused(refused_options[i][0], refused_options[i][1]);
	check(!survives(parse_report_subcommand, NULL) &&
		      strstr(die_message, "probestat report FILE"),
	      "perf stat report is refused with its equivalent");
	test_table_is_complete();
	return finish();
}
