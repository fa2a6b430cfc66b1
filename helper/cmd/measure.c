// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <unistd.h>

#include "cmd/formulas.h"
#include "cmd/measure.h"
#include "cmd/probes.h"
#include "host/resolve/describe.h"
#include "lib/output.h"
#include "runtime/kernel/sites.h"
#include "runtime/plan/verify.h"
#include "runtime/report/bounds.h"
#include "runtime/report/build.h"
#include "runtime/report/coverage.h"
#include "runtime/session/calibrate.h"
#include "runtime/session/counters.h"
#include "runtime/session/run.h"

#define MIN_REPORT_MEMORY (512U << 10)

static char *describe_target(const struct target *target)
{
	char *title;
	size_t length;
	FILE *out = open_memory_stream(&title, &length);

	vec_for_each(pid, &target->pids)
		fprintf(out, "pid %d ", *pid);
	vec_for_each(tid, &target->tids)
		fprintf(out, "tid %d ", *tid);
	if (target->all)
		fputs("all processes ", out);
	else if (!target_get_pid(target))
		for (char **word = target->command; *word; word++)
			fprintf(out, "%s ", *word);
	if (target->cgroup)
		fprintf(out, "in cgroup %s ", target->cgroup);
	if (target->cpu_text)
		fprintf(out, "on CPU%s %s ", target->cpus.nr > 1 ? "s" : "", target->cpu_text);
	fclose(out);
	title[length - 1] = '\0';
	return title;
}

/* The points of -k have counters only with --direct-read. */
static bool can_count(const struct plan *plan, const struct options *options)
{
	vec_for_each(file, &plan->files)
		if (!file->kernel || file->by_address)
			return true;
	return !plan->files.nr || options->direct_read;
}

static void parse_events(struct counters *counters, const struct options *options)
{
	vec_for_each(list, &options->events)
		events_parse(counters, list->text, list->per_cpu);
	events_check_counting(counters);
}

static struct probestat_config build_config(const struct plan *plan, const struct options *options)
{
	bool is_trace = options->command == CMD_TRACE;
	struct probestat_config config = {
		.flags = PROBESTAT_CONFIG_SKIP_READS | (options->raw ? PROBESTAT_CONFIG_RAW : 0) |
			 (options->direct_read ? PROBESTAT_CONFIG_DIRECT_READ : 0) |
			 (is_trace ? PROBESTAT_CONFIG_TRACE : 0) |
			 (options->interval_ms ? PROBESTAT_CONFIG_INTERVALS : 0) |
			 (options->tree ? PROBESTAT_CONFIG_TREE : 0) |
			 (options->max_overhead ? PROBESTAT_CONFIG_WINDOWS : 0) |
			 (options->isolate ? PROBESTAT_CONFIG_TREE | PROBESTAT_CONFIG_WINDOWS : 0) |
			 (plan->go ? PROBESTAT_CONFIG_GO : 0),
		.max_calls = options->max_calls,
		.max_groups = options->max_groups,
		.ring_size = is_trace ? choose_ring_size(options->ring_size) : 0,
		.slowest = options->slowest,
		.stack_size = options->stack_size,
	};

	if (!is_trace)
		probes_choose_keys(plan, options, &config);
	if (config.keys[0])
		config.flags |= PROBESTAT_CONFIG_CALL_SITES;
	return config;
}

void measure_open_session(struct measurement *measurement)
{
	bool has_kernel_functions = plan_find_kernel_functions(&measurement->plan);
	struct session *session = &measurement->session;

	session_prepare_counters(session);
	if (!has_kernel_functions)
		calibrate_session(session, &measurement->plan);
	session_open(session);
	session_add_counters(session);
	session_add_plan(session, &measurement->plan);
	/* Only now does the module know which kinds of kprobe they get. */
	if (has_kernel_functions) {
		session->kprobes = session_check_kernel_functions(session);
		calibrate_session(session, &measurement->plan);
	}
	session_set_costs(session);
}

static void describe_events(struct measurement *measurement)
{
	const struct session *session = &measurement->session;
	const struct counters *counters = &session->counters;

	for (size_t i = 0; i < counters->nr; i++)
		measurement->events[i] = (struct report_event){
			.name = counters->names[i],
			.nanoseconds = counters->units[i],
			.scale = counters->scales[i],
			.per_cpu = counters->defs[i].flags & PROBESTAT_COUNTER_PER_CPU,
			.exact = counter_is_exact(&counters->defs[i], counters->names[i]) &&
				 !session->calibration.uncertainties[i].per_span,
		};
}

void measure_prepare_plan(struct measurement *measurement)
{
	measurement->session.config = build_config(&measurement->plan, measurement->options);
	measure_open_session(measurement);
	describe_events(measurement);
}

struct measurement *measure_prepare(const struct options *options)
{
	static struct measurement measurement;
	struct session *session = &measurement.session;
	struct counters *counters = &session->counters;

	/* Mistakes on the command line come first, as they show without the module or privilege. */
	measurement.options = options;
	measurement.resolver.session = session;
	parse_events(counters, options);
	session_set_target(session, &options->target);
	measurement.title = describe_target(&options->target);
	probes_load(&measurement.plan, options);
	plan_open_files(&measurement.plan);
	if (plan_is_all_in_kernel(&measurement.plan)) {
		while (counters->nr)
			free(counters->names[--counters->nr]);
		counters->kernel_mode = true;
		parse_events(counters, options);
	}
	session->config = build_config(&measurement.plan, options);
	session->debug = options->debug_events;

	if (!counters->kernel_mode)
		run_site_trial();
	if (!counters->nr && can_count(&measurement.plan, options))
		counters_choose_defaults(counters,
					 !counters->kernel_mode &&
						 plan_find_kernel_functions(&measurement.plan));
	probes_bind_counters(&measurement.plan, counters);
	formulas_bind_plan(&measurement.plan, options, counters);
	measure_open_session(&measurement);
	if (options->max_overhead)
		overhead_limit_attach(&measurement.overhead_limit, session, options->max_overhead);
	describe_events(&measurement);
	return &measurement;
}

struct output *measure_open_output(const struct options *options)
{
	bool uses_stderr = options->target.command && !assertions_replace_report(options);

	return output_open(options->output, uses_stderr ? STDERR_FILENO : STDOUT_FILENO);
}

struct report_style measure_get_style(const struct options *options)
{
	return (struct report_style){
		.format = options->format,
		.hist = options->hist,
		.percent_limit = options->percent_limit,
	};
}

static int get_file(void *context, u32 number)
{
	return resolver_get_file(&((struct measurement *)context)->resolver, number);
}

static char *describe_caller(void *context, u32 probe, u64 key)
{
	const struct measurement *measurement = context;
	int fd;

	if (key & PROBESTAT_CALLER_KERNEL)
		return kallsyms_format_caller(kallsyms_get_symbols(), key);
	fd = get_file(context, PROBESTAT_CALLER_FILE(key));
	return fd < 0 ? xasprintf("%#llx", PROBESTAT_CALLER_OFFSET(key)) :
			resolve_caller(&measurement->plan, probe, fd, key);
}

const struct stack *measure_describe_stack(void *context, const struct probestat_stack *copy)
{
	return resolver_describe_stack(&((struct measurement *)context)->resolver, copy);
}

static int get_rows(void *context, struct probestat_rows *request)
{
	const struct measurement *measurement = context;

	return session_ioctl(&measurement->session, PROBESTAT_GET_ROWS, request);
}

/* The module's rows take at most 1/8 of RAM, so a few passes with this limit cover them all. */
static size_t get_report_memory_limit(void)
{
	return MAX(get_physical_memory() / 256, MIN_REPORT_MEMORY);
}

static enum report_view choose_view(const struct options *options)
{
	if (options->balance)
		return VIEW_BALANCE;
	return options->lines ? VIEW_LINES : VIEW_TABLE;
}

static void add_coverage(struct measurement *measurement, bool ends_interval, struct report *report)
{
	__autofree double *coverage = overhead_limit_read_coverage(&measurement->overhead_limit,
								   &measurement->session,
								   ends_interval);

	report->max_overhead = measurement->options->max_overhead;
	for (size_t i = 0; i < report->probes.nr; i++)
		probe_set_coverage(report, &report->probes.items[i], coverage[i]);
}

void measure_build(struct measurement *measurement, struct interval *interval,
		   struct report *report)
{
	struct session *session = &measurement->session;
	struct interval before = interval ? *interval : (struct interval){};
	struct interval now = {
		.totals = session_read_totals(session),
		.overhead = session_get_overhead(session),
		.elapsed_ns = (session->stop_ns ?: get_time_ns()) - session->start_ns,
	};
	struct report_input input = {
		.run.view = choose_view(measurement->options),
		.run.target = measurement->title,
		.run.has_exit_status = session->child_ended ||
				       (!session->child && session->stop_ns),
		.run.exit_status = session->exit_status,
		.run.elapsed_ns = now.elapsed_ns,
		.run.interval_ns = interval ? now.elapsed_ns - before.elapsed_ns : 0,
		.run.has_overhead = true,
		.run.overhead_ns = now.overhead.ns - MIN(before.overhead.ns, now.overhead.ns),
		.run.attached = target_is_attached(session->target),
		.run.lost_threads = session_get_status(session).out_lost_threads,
		.run.detached_threads = session->detached_threads,
		.plan = &measurement->plan,
		.config = &session->config,
		.events = measurement->events,
		.nr_events = session->counters.nr,
		.memory_limit = get_report_memory_limit(),
		.get_rows = get_rows,
		.describe_caller = describe_caller,
		.get_file = get_file,
		.describe_stack = measure_describe_stack,
		.context = measurement,
	};

	if (interval)
		session_control(session, PROBESTAT_END_INTERVAL, "end the interval");
	for (size_t i = 0; i < session->counters.nr; i++) {
		u64 first = before.totals.out_values[i], last = now.totals.out_values[i];

		measurement->events[i].has_total = now.totals.out_valid & BIT(i);
		/* Subtracting the probes' cost can make a noisy counter decrease slightly. */
		measurement->events[i].total = last > first ? last - first : 0;
		event_set_bounds(&measurement->events[i], &session->calibration.uncertainties[i],
				 now.overhead.traps - before.overhead.traps,
				 now.overhead.insertions - before.overhead.insertions);
	}
	report_build(report, &input);
	if (measurement->options->max_overhead)
		add_coverage(measurement, interval, report);
	formulas_add_metrics(report, measurement->options);
	environment_read(&report->environment, &measurement->plan);
	if (interval)
		*interval = now;
}

void measure_report(struct measurement *measurement, struct interval *interval,
		    const struct report_style *style, FILE *file)
{
	struct report report;

	measure_build(measurement, interval, &report);
	report_print(file, &report, style);
	report_free(&report);
}
