// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>

#include "cmd/options.h"
#include "cmd/perf_options.h"
#include "lib/suggest.h"
#include "runtime/events/events.h"

#define PROFILE BIT(CMD_PROFILE)
#define STAT BIT(CMD_STAT)
#define TRACE BIT(CMD_TRACE)
#define ANNOTATE BIT(CMD_ANNOTATE)
#define RECORD BIT(CMD_RECORD)
#define LIST BIT(CMD_LIST)
#define PLAN BIT(CMD_PLAN)
#define START BIT(CMD_START)
#define STOP BIT(CMD_STOP)
#define REPORT BIT(CMD_REPORT)
#define DIFF BIT(CMD_DIFF)
#define ALL_COMMANDS (BIT(NR_COMMANDS) - 1)

#define AGGREGATING (STAT | START)
#define PROBING (AGGREGATING | TRACE)
#define READING_SAMPLES (PROFILE | ANNOTATE)
#define SAMPLING (READING_SAMPLES | RECORD)
#define RUNNING (PROBING | SAMPLING)
#define REPORTING (AGGREGATING | STOP | REPORT)

#define MAX_RUNS 100000

/* Without padding, since the board's helper has a size limit. */
struct option_spec {
	char name[15];
	char letter;
	const char *argument; /* its name in the help, or NULL if there is none */
	u16 commands;
	u16 field; /* an offset in struct options; for set_format(), an enum format */
	u32 limit; /* of a number; 0 for INT64_MAX */
	void (*set)(struct options *options, const struct option_spec *spec, const char *text);
	const char *help; /* NULL to leave it out of the help */
};

static void *get_field(struct options *options, const struct option_spec *spec)
{
	return (char *)options + spec->field;
}

static __noreturn void die_bad_value(const struct option_spec *spec, const char *text,
				     const char *expected)
{
	if (spec->letter)
		die("-%c (--%s) takes %s, not '%s'", spec->letter, spec->name, expected, text);
	die("--%s takes %s, not '%s'", spec->name, expected, text);
}

static void set_flag(struct options *options, const struct option_spec *spec, const char *)
{
	*(bool *)get_field(options, spec) = true;
}

static void set_text(struct options *options, const struct option_spec *spec, const char *text)
{
	*(const char **)get_field(options, spec) = text;
}

static void add_text(struct options *options, const struct option_spec *spec, const char *text)
{
	typeof(options->metrics) *texts = get_field(options, spec);

	*vec_add(texts) = text;
}

static u64 parse_number(const struct option_spec *spec, const char *text)
{
	u64 value, limit = spec->limit ?: INT64_MAX;
	char expected[64];

	if (parse_u64(text, &value) && value && value <= limit)
		return value;
	snprintf(expected, sizeof(expected), "a whole number from 1 to %llu", limit);
	die_bad_value(spec, text, expected);
}

static void set_number(struct options *options, const struct option_spec *spec, const char *text)
{
	*(u64 *)get_field(options, spec) = parse_number(spec, text);
}

static void set_ids(struct options *options, const struct option_spec *spec, const char *text)
{
	__autofree char *copy = xstrdup(text);
	id_list *ids = get_field(options, spec);

	for (char *rest = copy; rest;) {
		pid_t id = parse_number(spec, strsep(&rest, ","));
		bool is_duplicate = false;

		vec_for_each(other, ids)
			is_duplicate |= *other == id;
		if (!is_duplicate)
			*vec_add(ids) = id;
	}
}

static void set_seconds(struct options *options, const struct option_spec *spec, const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds > 0 && seconds <= 1e9))
		die_bad_value(spec, text, "seconds, such as 10 or 0.5");
	options->target.seconds = seconds;
}

static void set_timeout(struct options *options, const struct option_spec *spec, const char *text)
{
	options->target.seconds = parse_number(spec, text) / 1e3;
}

static void set_cpus(struct options *options, const struct option_spec *spec, const char *text)
{
	if (!cpu_list_parse(&options->target.cpus, text))
		die_bad_value(spec, text, "a list of CPUs, such as 0,2-3");
	options->target.cpu_text = text;
}

/* perf stat takes a cgroup for each event, as in "a,a". */
static void set_cgroup(struct options *options, const struct option_spec *, const char *text)
{
	char *rest = xstrdup(text);

	options->target.cgroup = strsep(&rest, ",");
	while (rest)
		if (strcmp(strsep(&rest, ","), options->target.cgroup) || !*options->target.cgroup)
			die("-G %s: all events share one cgroup; run a session for each", text);
}

static void set_nothing(struct options *, const struct option_spec *, const char *)
{
}

static void set_delay(struct options *options, const struct option_spec *spec, const char *text)
{
	if (!parse_u64(text, &options->target.delay_ms) || options->target.delay_ms > INT_MAX)
		die_bad_value(spec, text, "milliseconds, from 0 to 2147483647");
}

static void set_warmup(struct options *options, const struct option_spec *spec, const char *text)
{
	if (!parse_u64(text, &options->warmup_runs) || options->warmup_runs > MAX_RUNS)
		die_bad_value(spec, text, "a whole number from 0 to 100000");
}

static double parse_percent(const struct option_spec *spec, const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || end[*end == '%'] || !isfinite(percent) || percent < 0)
		die_bad_value(spec, text, "a percentage, such as 2%");
	return percent;
}

static void set_percent(struct options *options, const struct option_spec *spec, const char *text)
{
	options->fail_above = parse_percent(spec, text);
	options->has_fail_above = true;
}

static void set_percent_limit(struct options *options, const struct option_spec *spec,
			      const char *text)
{
	options->percent_limit = parse_percent(spec, text);
}

/* Parses a number of bytes, such as 64K.  Returns 0 unless it is a power of two up to @limit. */
static u64 parse_buffer_size(const char *text, u64 limit)
{
	static const char units[] = "KMG";
	char *end;
	u64 size = strtoull(text, &end, 10);
	const char *unit = *end ? strchr(units, toupper((u8)*end)) : NULL;

	if (unit && size <= limit) {
		size <<= 10 * (unit - units + 1);
		end++;
	}
	return *end || size > limit || size & (size - 1) ? 0 : size;
}

static void set_max_overhead(struct options *options, const struct option_spec *spec,
			     const char *text)
{
	options->max_overhead = parse_percent(spec, text) / 100;
	if (options->max_overhead < 0.0001 || options->max_overhead > 1)
		die_bad_value(spec, text, "a percentage from 0.01% to 100%");
}

static void set_ring_size(struct options *options, const struct option_spec *spec, const char *text)
{
	options->ring_size = parse_buffer_size(text, PROBESTAT_MAX_RING);
	if (options->ring_size < 64 << 10)
		die_bad_value(spec, text, "a power of two from 64K to 1G");
}

static void set_stack_size(struct options *options, const struct option_spec *spec,
			   const char *text)
{
	options->stack_size = parse_buffer_size(text, PROBESTAT_MAX_STACK);
	if (options->stack_size < 1 << 10)
		die_bad_value(spec, text, "a power of two from 1K to 1M");
}

static void set_file(struct options *options, const struct option_spec *spec, const char *text)
{
	options->file = (struct code_file){ .path = text, .kernel = spec->letter == 'k' };
	*vec_add(&options->paths) = text;
	if (!options->file.kernel)
		return;
	*vec_add(&options->kernel_images) = text;
	options->kernel_functions |= BIT(options->command) & AGGREGATING;
}

static void set_kernel(struct options *options, const struct option_spec *, const char *)
{
	if (!options->file.kernel)
		options->file = (struct code_file){ .kernel = true };
	options->kernel_functions = true;
}

static void set_events(struct options *options, const struct option_spec *spec, const char *text)
{
	char *list = expand_event_groups(text);

	/* Only a command that counts has to run on the machine that has the tracepoints. */
	if (BIT(options->command) & RUNNING) {
		__autofree char *patterns = list;

		list = expand_tracepoint_globs(patterns);
	}
	*vec_add(&options->events) = (struct event_list){ list, .per_cpu = spec->letter != 'e' };
}

static void set_format(struct options *options, const struct option_spec *spec, const char *)
{
	if (options->format && options->format != spec->field)
		die("--%s and an earlier option ask for different formats; give one", spec->name);
	options->format = spec->field;
}

static void set_debug(struct options *options, const struct option_spec *spec, const char *text)
{
	if (strcmp(text, "perf-event-open") && strcmp(text, "perf-event-open=1"))
		die_bad_value(spec, text, "perf-event-open");
	options->debug_events = true;
}

#define FLAG(member) offsetof(struct options, member), 0, set_flag
#define TEXT(member) offsetof(struct options, member), 0, set_text
#define TEXTS(member) offsetof(struct options, member), 0, add_text
#define NUMBER(member, limit) offsetof(struct options, member), limit, set_number
#define IDS(member) offsetof(struct options, member), INT_MAX, set_ids
#define FORMAT(format) format, 0, set_format
#define CALL(function) 0, 0, function
/* For an option of commands that the board's helper lacks. */
#ifdef HAVE_DWARF
#define HOST_HELP(text) text
#else
#define HOST_HELP(...) NULL
#endif

static const struct option_spec specs[] = {
	{ "pid", 'p', "PID[,PID]", RUNNING | LIST, IDS(target.pids),
	  "running processes, with their threads and children" },
	{ "tid", 't', "TID[,TID]", RUNNING, IDS(target.tids), "these threads alone" },
	{ "all", 'a', NULL, RUNNING, FLAG(target.all), "every process" },
	{ "cgroup", 'G', "CGROUP", RUNNING, CALL(set_cgroup), "only threads in this cgroup" },
	{ "cpu", 'C', "CPUS", RUNNING, CALL(set_cpus), "only threads on these CPUs, as in 0,2-3" },
	{ "duration", 'd', "SECONDS", RUNNING, CALL(set_seconds), "end after this long" },
	{ "timeout", 0, "MS", RUNNING, 0, INT_MAX, set_timeout, "the same in milliseconds" },
	{ "delay", 'D', "MS", RUNNING, CALL(set_delay),
	  "start measuring this long after the launch or attach" },
	{ "user", 0, "NAME", RUNNING, TEXT(target.user), "run the command as this user" },
	{ "repeat", 'r', "N", STAT, NUMBER(repeat_runs, MAX_RUNS), "run the command N times" },
	{ "warmup", 0, "N", STAT, CALL(set_warmup), "first run it N times without measuring" },

	{ "exec", 'x', "FILE", PROBING | READING_SAMPLES | LIST | PLAN | REPORT, CALL(set_file),
	  "the program or library for the probes after it" },
	{ "kernel", 0, NULL, PROBING | LIST | PLAN, CALL(set_kernel),
	  "the probes after it are functions of the kernel" },
	{ "vmlinux", 'k', "FILE", PROBING | LIST | PLAN, CALL(set_file),
	  "a vmlinux or a .ko, for the kernel's variables" },
	{ "plan", 0, "FILE", PROBING, TEXT(plan), "take the probes from `probestat plan`" },
	{ "sysroot", 0, "DIR", PROBING | READING_SAMPLES | LIST | PLAN | REPORT, TEXT(sysroot),
	  "look for the target's files under this directory" },
	{ "lines", 0, NULL, PROBING | PLAN, FLAG(lines), "a row for each line of the functions" },
	{ "copies", 0, NULL, PROBING | PLAN, FLAG(copies),
	  "a row for each inlined copy and clone" },
	{ "by", 0, "KEY[,KEY]", AGGREGATING | PLAN, TEXT(by),
	  "a row for each tid, pid, cpu, caller or variable" },
	{ "per-thread", 0, NULL, AGGREGATING, FLAG(per_thread), "the same as --by tid" },
	{ "no-aggr", 'A', NULL, AGGREGATING, FLAG(per_cpu), "the same as --by cpu" },
	{ "if", 0, "EXPR", PROBING | PLAN, TEXT(condition), "only hits where this is true" },
	{ "balance", 0, NULL, AGGREGATING | PLAN, FLAG(balance),
	  "the values that two probes saw unequally often" },
	{ "tree", 0, NULL, AGGREGATING, FLAG(tree), "statistics for each call path" },
	{ "slowest", 0, "N", AGGREGATING, NUMBER(slowest, PROBESTAT_MAX_SLOWEST),
	  "each probe's N most expensive calls, by the first event" },
	{ "stack", 'g', NULL, PROBING | PROFILE | RECORD, FLAG(stack), "add the user stack" },
	{ "stack-size", 0, "BYTES", PROBING | PROFILE | RECORD, CALL(set_stack_size),
	  "most bytes of the stack that -g copies" },
	{ "isolate", 0, NULL, STAT, FLAG(isolate), "measure each probe with no other inside it" },
	{ "dry-run", 'n', NULL, PROBING | PLAN, FLAG(dry_run),
	  "show where the probes would go, and stop" },

	{ "event", 'e', "LIST", RUNNING | PLAN | REPORT | DIFF, CALL(set_events),
	  "events, counted for each thread" },
	{ "cpu-event", 0, "LIST", RUNNING | PLAN, CALL(set_events),
	  "events, counted for each CPU" },
	{ "raw", 0, NULL, PROBING, FLAG(raw), "leave the probes' own cost in" },
	{ "direct-read", 0, NULL, PROBING, FLAG(direct_read),
	  "read live counters straight from their PMU" },
	{ "max-calls", 0, "N", PROBING | PLAN, NUMBER(max_calls, 0),
	  "take each probe out after N measured calls" },
	{ "max-overhead", 0, "PERCENT", PROBING | PLAN, CALL(set_max_overhead),
	  "arm hot probes in windows, to slow the target by at most this" },
	{ "max-groups", 0, "N", AGGREGATING, NUMBER(max_groups, PROBESTAT_MAX_GROUPS),
	  "most rows for --by, and nodes for --tree (65536)" },
	{ "ring-size", 0, "BYTES", TRACE | SAMPLING, CALL(set_ring_size),
	  "buffer for each CPU (4M)" },
	{ "period", 'c', "PERIOD", SAMPLING, NUMBER(period, 0), "a sample every PERIOD events" },
	{ "frequency", 'F', "HZ", SAMPLING, NUMBER(frequency, INT_MAX), "samples a second" },
	{ "input", 'i', "FILE", READING_SAMPLES, TEXT(input),
	  HOST_HELP("take the samples from `probestat record`") },

	{ "interval", 'I', "MS", STAT, NUMBER(interval_ms, INT_MAX),
	  "a report for each interval of this length" },
	{ "metric", 'M', "NAME=EXPR", AGGREGATING | REPORT | DIFF, TEXTS(metrics),
	  "arithmetic over a row's events, variables and calls" },
	{ "assert", 0, "BUDGET", STAT | REPORT, TEXTS(assertions),
	  "check 'PROBE: EVENT.STAT <= VALUE', and write TAP" },
	{ "hist", 0, NULL, REPORTING, FLAG(hist), "show log2 histograms" },
	{ "percent-limit", 0, "PERCENT", AGGREGATING | REPORT, CALL(set_percent_limit),
	  "hide call paths with less of the tree's cost (1%)" },
	{ "function", 0, "PROBE", REPORT, TEXT(function),
	  HOST_HELP("show its callers and callees") },
	{ "json", 'j', NULL, REPORTING | TRACE | READING_SAMPLES | LIST | DIFF | BIT(CMD_DOCTOR),
	  FORMAT(FORMAT_JSON), "write JSON" },
	{ "csv", 0, NULL, REPORTING | TRACE, FORMAT(FORMAT_CSV), "write CSV" },
	{ "chrome", 0, NULL, TRACE, FORMAT(FORMAT_CHROME), "write a trace for Perfetto" },
	{ "html", 0, NULL, REPORT, FORMAT(FORMAT_HTML),
	  HOST_HELP("write one self-contained page") },
	{ "folded", 0, NULL, REPORT | PROFILE, FORMAT(FORMAT_FOLDED),
	  HOST_HELP("write stacks for a flame graph") },
	{ "callgrind", 0, NULL, REPORT, FORMAT(FORMAT_CALLGRIND),
	  HOST_HELP("write a file for KCachegrind") },
	{ "tap", 0, NULL, DIFF, FORMAT(FORMAT_TAP), HOST_HELP("write TAP") },
	{ "fail-above", 0, "PERCENT", DIFF, CALL(set_percent),
	  HOST_HELP("exit with 1 if a cost rose by more than this") },
	{ "compare", 0, "LIST", DIFF, TEXT(compare),
	  HOST_HELP("the statistics to gate on (mean,total)") },
	{ "output", 'o', "FILE", ALL_COMMANDS & ~BIT(CMD_DOCTOR), TEXT(output),
	  "write to FILE; - is stdout" },
	{ "debug", 0, "perf-event-open", RUNNING, CALL(set_debug),
	  "show each counter's perf_event_attr" },
	{ "verbose", 'v', NULL, RUNNING, FLAG(debug_events), "the same as --debug" },
	{ "big-num", 'B', NULL, STAT, CALL(set_nothing), NULL },
	{ "help", 'h', NULL, ALL_COMMANDS, FLAG(help), "show this" },
};

/* Other names that perf stat has for an option.  Those of big-num ask for what is always done. */
static const char *const aliases[][2] = {
	{ "all-cpus", "all" },	       { "json-output", "json" }, { "interval-print", "interval" },
	{ "pfm-events", "event" },     { "no-merge", "no-aggr" }, { "no-scale", "big-num" },
	{ "hybrid-merge", "big-num" }, { "metrics", "metric" },
};

const struct command_spec command_specs[NR_COMMANDS] = {
	[CMD_PROFILE] = { "profile", "[OPTIONS] TARGET", "which functions are hot, from samples" },
	[CMD_STAT] = { "stat", "[OPTIONS] PROBE... TARGET", "statistics for each probe" },
	[CMD_TRACE] = { "trace", "[OPTIONS] PROBE... TARGET", "a record for each hit or call" },
	[CMD_ANNOTATE] = { "annotate", "[OPTIONS] [TYPE] TARGET", "samples by struct member" },
	[CMD_RECORD] = { "record", "[OPTIONS] -o FILE TARGET",
			 "save samples for profile and annotate" },
	[CMD_LIST] = { "list", "functions|lines|vars|markers|events|sessions [OPTIONS] [NAME...]",
		       "what can be probed or counted, and what is running" },
	[CMD_PLAN] = { "plan", "[OPTIONS] -o FILE -x FILE PROBE...",
		       "resolve probes on a host, for --plan on a board" },
	[CMD_START] = { "start", "[OPTIONS] PROBE... TARGET",
			"like stat, in a session that outlives the shell" },
	[CMD_STOP] = { "stop", "[OPTIONS] ID", "end such a session and print its report" },
	[CMD_REPORT] = { "report", "[OPTIONS] FILE", "print a report saved with --json" },
	[CMD_DIFF] = { "diff", "[OPTIONS] OLD NEW", "compare two saved reports" },
	[CMD_DOCTOR] = { "doctor", "[--json]", "what this machine lacks, and how accurate it is" },
};

static const char probe_help[] =
	"\nPROBE:\n"
	"  parse  json_*  parse@lex.c  ns::Box::put      each call\n"
	"  A..B  lex.c:120..130                          from one point to another\n"
	"  parse%entry  parse%return  parse+0x1c  0x4011d6  lex.c:120  parse:3\n"
	"  %sdt_provider:name  %begin  %end              points\n"
	"  'parse len tok->kind name:string $retval'     with variables\n";

void options_print_help(FILE *out, enum command command)
{
	const struct command_spec *command_spec = &command_specs[command];

	fprintf(out, "usage: probestat %s %s\n\n%s: %s\n", command_spec->name, command_spec->usage,
		command_spec->name, command_spec->summary);
	if (BIT(command) & (PROBING | PLAN))
		fputs(probe_help, out);
	if (BIT(command) & RUNNING)
		fputs("\nTARGET:\n  -- COMMAND [ARG...]  |  -p PID  |  -t TID  |  -a\n", out);
	fputs("\nOPTIONS:\n", out);
	for (const struct option_spec *spec = specs; spec < specs + ARRAY_SIZE(specs); spec++) {
		int width;

		if (!(spec->commands & BIT(command)) || !spec->help)
			continue;
		width = spec->letter ? fprintf(out, "  -%c, ", spec->letter) :
				       fprintf(out, "%6s", "");
		width += fprintf(out, "--%s %s", spec->name, spec->argument ?: "");
		fprintf(out, "%*s%s\n", 31 - width, "", spec->help);
	}
}

/* What getopt_long() returns for an option. */
static int get_option_code(const struct option_spec *spec)
{
	return spec->letter ?: 256 + (int)(spec - specs);
}

static const struct option_spec *find_option_spec(int code)
{
	for (const struct option_spec *spec = specs; spec < specs + ARRAY_SIZE(specs); spec++)
		if (get_option_code(spec) == code)
			return spec;
	return NULL;
}

static __noreturn void die_unknown_option(enum command command, const char *word)
{
	struct suggestions suggestions = { .input = word };

	check_perf_option(word, optopt);
	for (const struct option_spec *spec = specs; spec < specs + ARRAY_SIZE(specs); spec++) {
		__autofree char *name = xasprintf("--%s", spec->name);

		if (spec->commands & BIT(command))
			suggestions_add(&suggestions, name);
	}
	die("unknown option '%s'%s\nsee `probestat %s --help`%s", word,
	    suggestions_format(&suggestions), command_specs[command].name,
	    BIT(command) & RUNNING ? "; a command to launch goes after --" : "");
}

static void add_operand(struct options *options, const char *text)
{
	*vec_add(&options->operands) = (struct operand){ text, options->file };
}

/* @given is parallel to specs[], and true for each option on the command line. */
static bool is_given(const bool *given, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		if (given[i] && !strcmp(specs[i].name, name))
			return true;
	return false;
}

static bool is_repeatable(const struct option_spec *spec)
{
	return !spec->argument || spec->set == set_ids || spec->set == set_file ||
	       spec->set == set_events || spec->set == set_debug || spec->set == add_text;
}

static void apply_option(struct options *options, bool *given, const struct option_spec *spec,
			 const char *text)
{
	const char *name = command_specs[options->command].name;

	if (!(spec->commands & BIT(options->command)))
		die("--%s does not apply to %s; see `probestat %s --help`", spec->name, name, name);
	if (text && !*text)
		die_bad_value(spec, text, spec->argument);
	if (given[spec - specs] && !is_repeatable(spec))
		die("--%s is given twice; give it once", spec->name);
	given[spec - specs] = true;
	spec->set(options, spec, text);
}

static void add_event_names(struct options *options, const char *list)
{
	while (list) {
		__autofree char *event = take_next_event(&list);

		*vec_add(&options->event_names) = get_event_name(event);
	}
}

static void prepend_key(struct options *options, const char *key)
{
	options->by = options->by ? xasprintf("%s,%s", key, options->by) : key;
}

/* Checks combinations of options, and fills in the fields that depend on several of them. */
static void finalize_options(struct options *options)
{
	struct target *target = &options->target;
	bool attached = target->pids.nr || target->tids.nr;
	const struct operand *last = options->operands.nr ?
					     &options->operands.items[options->operands.nr - 1] :
					     NULL;

	target->all |= target_is_restricted(target) && !attached;
	if (options->per_thread)
		prepend_key(options, "tid");
	if (options->per_cpu)
		prepend_key(options, "cpu");
	if (target->all && attached)
		die("-a is every process already; drop -p and -t, or -a");
	if (target->user && !target->command)
		die("--user is for a launched command; put one after --");
	if ((options->repeat_runs || options->warmup_runs) && !target->command)
		die("-r and --warmup repeat a launched command; put one after --");
	if (options->repeat_runs && (options->interval_ms || target->delay_ms))
		die("-r measures whole runs; drop -r, or drop -%c", target->delay_ms ? 'D' : 'I');
	if (options->repeat_runs && options->max_calls)
		die("--max-calls would leave the later runs of -r unmeasured; drop one of them");
	if (options->max_overhead && (options->tree || options->balance || options->repeat_runs))
		die("%s needs every call, and --max-overhead measures only some; drop one of them",
		    options->tree    ? "--tree" :
		    options->balance ? "--balance" :
				       "-r");
	if (options->isolate && (options->interval_ms || options->balance || options->max_overhead))
		die("--isolate arms each probe in its turn; drop -I, --balance and --max-overhead");
	if (options->isolate &&
	    (target_is_attached(target) ? options->repeat_runs : target->delay_ms))
		die("--isolate takes -r only with a command, and -D only with -p, -t or -a");
	if (options->assertions.nr && options->interval_ms)
		die("--assert checks a whole run; drop -I");
	if (options->assertions.nr && options->format &&
	    (options->output ? !strcmp(options->output, "-") : !target->command))
		die("--assert writes TAP to stdout; give the report a file with -o");
	if (options->period && options->frequency)
		die("-c and -F both set the sampling rate; give one");
	if (options->balance && options->by)
		die("--balance groups by its variable and the caller; drop --by");

	if (last && !last->file.path && !last->file.kernel)
		vec_for_each(operand, &options->operands)
			operand->file = options->file;
	vec_for_each(list, &options->events)
		add_event_names(options, list->text);
	if (!options->events.nr)
		add_event_names(options, DEFAULT_HARDWARE_EVENTS "," DEFAULT_SOFTWARE_EVENTS
								 "," DEFAULT_LAST_EVENT);
}

/* Pairs of options of which the first would have no effect beside the second. */
static void check_conflicts(const bool *given)
{
	static const char *const conflicts[][2] = {
		{ "hist", "csv" },	   { "hist", "folded" },      { "lines", "balance" },
		{ "json", "dry-run" },	   { "csv", "dry-run" },      { "chrome", "dry-run" },
		{ "duration", "input" },   { "delay", "input" },      { "ring-size", "input" },
		{ "stack-size", "input" }, { "debug", "input" },      { "verbose", "input" },
		{ "timeout", "input" },	   { "timeout", "duration" }, { "hist", "assert" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(conflicts); i++)
		if (is_given(given, conflicts[i][0]) && is_given(given, conflicts[i][1]))
			die("--%s has no effect with --%s; drop one of them", conflicts[i][0],
			    conflicts[i][1]);
}

static void check_tree_options(const struct options *options, const bool *given)
{
	if (options->tree && options->format == FORMAT_CSV)
		die("--csv has no call tree; use --json, or drop --tree");
	if (options->function && (options->format || options->hist))
		die("--function has only its own text view; drop the option that selects another");
	if (options->hist && options->format == FORMAT_CALLGRIND)
		die("--hist has no effect with --callgrind; drop one of them");
	if (is_given(given, "percent-limit") &&
	    (options->format || options->function ||
	     (!options->tree && options->command != CMD_REPORT)))
		die("--percent-limit applies only to the text view of --tree");
}

static void finalize_stack_options(struct options *options)
{
	bool is_aggregating = BIT(options->command) & AGGREGATING;

	if (options->slowest && options->format == FORMAT_CSV)
		die("--csv has no slowest calls; use --json, or drop --slowest");
	if (options->stack && is_aggregating && !options->slowest)
		die("-g adds stacks to the slowest calls; add --slowest N, or use --tree or trace");
	if (options->stack_size && !options->stack)
		die("--stack-size applies only to -g; add that, or drop it");
	/* Few calls are among the slowest, but every record and sample has to fit in the ring. */
	if (options->stack && !options->stack_size)
		options->stack_size = is_aggregating ? 256 << 10 : 32 << 10;
}

static void check_files_used(const struct options *options)
{
	/* The first operand of list is its topic, which stands for "*" if it is the only one. */
	size_t first = options->command == CMD_LIST && options->operands.nr > 1;
	bool has_kernel_operand = vec_find(operand, &options->operands, operand->file.kernel);

	if (options->kernel_functions && !has_kernel_operand)
		die("no probe follows --kernel or -k; name a function after it, such as vfs_read");
	/* With --plan and for saved results, each -x is matched by its content. */
	if (options->plan || BIT(options->command) & (READING_SAMPLES | REPORT) ||
	    !options->operands.nr)
		return;
	vec_for_each(path, &options->paths) {
		/* A kernel function finds its -k by the name of its module. */
		bool used = options->kernel_functions &&
			    vec_find(image, &options->kernel_images, *image == *path);

		for (size_t i = first; i < options->operands.nr; i++)
			used |= options->operands.items[i].file.path == *path;
		if (!used)
			die("no probe follows the file %s, so it would be ignored; drop it, or\n"
			    "put its probes after it, as in -x ./prog parse -x libc malloc",
			    *path);
	}
}

void options_parse(struct options *options, enum command command, int argc, char **argv)
{
	bool given[ARRAY_SIZE(specs)] = {};
	struct option long_options[ARRAY_SIZE(specs) + ARRAY_SIZE(aliases) + 1] = {};
	/* Operands are returned in place, since -x applies to those after it. */
	char short_options[2 * ARRAY_SIZE(specs) + 3] = "-:", *end = short_options + 2;

	*options = (struct options){ .command = command, .percent_limit = 1 };
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		long_options[i] = (struct option){ specs[i].name, !!specs[i].argument, NULL,
						   get_option_code(&specs[i]) };
		for (size_t j = 0; j < ARRAY_SIZE(aliases); j++) {
			if (strcmp(aliases[j][1], specs[i].name))
				continue;
			long_options[ARRAY_SIZE(specs) + j] = long_options[i];
			long_options[ARRAY_SIZE(specs) + j].name = aliases[j][0];
		}
		if (specs[i].letter)
			*end++ = specs[i].letter;
		if (specs[i].letter && specs[i].argument)
			*end++ = ':';
	}

	for (optind = 0; !options->help;) {
		const char *word = argv[optind ?: 1];
		int code = getopt_long(argc, argv, short_options, long_options, NULL);
		const struct option_spec *spec = find_option_spec(code == ':' ? optopt : code);

		if (code == -1)
			break;
		if (spec)
			check_perf_usage(command, spec->letter, code == ':' ? NULL : optarg);
		if (code == 1)
			add_operand(options, optarg);
		else if (!spec)
			die_unknown_option(command, word);
		else if (code == ':' || (spec->argument && !strcmp(optarg, "--")))
			die("%s needs an argument: %s", word, spec->argument);
		else
			apply_option(options, given, spec, spec->argument ? optarg : NULL);
	}
	if (options->help)
		return;

	if (optind < argc && BIT(command) & RUNNING)
		options->target.command = argv + optind;
	while (optind < argc && !options->target.command)
		add_operand(options, argv[optind++]);
	finalize_options(options);
	check_perf_subcommand(options);
	check_conflicts(given);
	check_tree_options(options, given);
	finalize_stack_options(options);
	check_files_used(options);
}
