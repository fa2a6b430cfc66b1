// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/repeat.h"
#include "runtime/session/run.h"

/* The command shares the terminal, so progress is whole lines, and at most about this many. */
#define MAX_PROGRESS_LINES 20
#define REFERENCE_ITERATIONS 20000
#define REFERENCE_TRIALS 9

static u64 get_total_run_count(const struct options *options)
{
	return options->warmup_runs + (options->repeat_runs ?: 1);
}

/* "run 3 of 10", for the run that was started last.  The caller frees it. */
static char *describe_run(const struct repetition *repetition)
{
	const struct options *options = repetition->measurement->options;

	if (repetition->started_runs <= options->warmup_runs)
		return xasprintf("warm-up run %llu of %llu", repetition->started_runs,
				 options->warmup_runs);
	return xasprintf("run %llu of %llu", repetition->started_runs - options->warmup_runs,
			 options->repeat_runs ?: 1);
}

static void print_progress(struct repetition *repetition, u64 total_runs)
{
	u64 now = get_time_ns(), finished_runs = repetition->started_runs - 1;
	u64 step = repetition->started_runs - repetition->progress_runs;
	__autofree char *run = describe_run(repetition);

	if (!finished_runs) {
		repetition->first_start_ns = now;
		print_notice("%s", run);
	} else if (now - repetition->progress_ns >= NS_PER_SECOND &&
		   step >= total_runs / MAX_PROGRESS_LINES) {
		u64 run_ns = (now - repetition->first_start_ns) / finished_runs;

		print_notice("%s, about %llu s left", run,
			     run_ns * (total_runs - finished_runs) / NS_PER_SECOND + 1);
	} else {
		return;
	}
	repetition->progress_ns = now;
	repetition->progress_runs = repetition->started_runs;
}

static void count_started_run(struct repetition *repetition)
{
	u64 total_runs = get_total_run_count(repetition->measurement->options);

	repetition->started_runs++;
	if (total_runs > 1 && isatty(STDERR_FILENO))
		print_progress(repetition, total_runs);
}

static void print_first_failure(struct repetition *repetition)
{
	int status = repetition->measurement->session.exit_status;
	__autofree char *run = describe_run(repetition);

	if (status && !repetition->failure_printed)
		print_notice("%s ended with exit status %d", run, status);
	repetition->failure_printed = status;
}

void repetition_start(struct repetition *repetition)
{
	struct measurement *measurement = repetition->measurement;

	for (u64 i = 0; i < measurement->options->warmup_runs; i++) {
		count_started_run(repetition);
		session_run_unmeasured(&measurement->session);
		print_first_failure(repetition);
	}
	count_started_run(repetition);
	session_start(&measurement->session);
}

/* The time of a fixed loop, from which diff tells that the machine itself has become slower. */
static u64 measure_reference_ns(void)
{
	u64 times[REFERENCE_TRIALS];

	for (size_t trial = 0; trial < REFERENCE_TRIALS; trial++) {
		u64 start = get_time_ns();

		for (volatile unsigned int i = 0; i < REFERENCE_ITERATIONS; i++)
			;
		times[trial] = get_time_ns() - start;
	}
	qsort(times, REFERENCE_TRIALS, sizeof(*times), compare_leading_addresses);
	return times[REFERENCE_TRIALS / 2];
}

static int get_rows(void *context, struct probestat_rows *request)
{
	const struct session *session = context;

	return session_ioctl(session, PROBESTAT_GET_ROWS, request);
}

bool repetition_start_next_run(struct repetition *repetition)
{
	struct measurement *measurement = repetition->measurement;
	struct session *session = &measurement->session;
	const struct report_input input = {
		.plan = &measurement->plan,
		.nr_events = session->counters.nr,
		.get_rows = get_rows,
		.context = session,
	};

	if (!measurement->options->repeat_runs)
		return false;
	repetition->interrupted = !session_end_run(session);
	if (repetition->interrupted)
		return false;
	run_log_add(&repetition->log, &input);
	*vec_add(&repetition->reference_ns) = measure_reference_ns();
	print_first_failure(repetition);
	if (repetition->log.run_count == measurement->options->repeat_runs)
		return false;
	count_started_run(repetition);
	return session_relaunch(session);
}

void repetition_add_to_report(struct repetition *repetition, struct report *report)
{
	report->run.requested_runs = repetition->measurement->options->repeat_runs;
	report->run.finished_runs = repetition->log.run_count;
	report->run.interrupted = repetition->interrupted;
	report->run.reference_ns = repetition->reference_ns.items;
	repetition->reference_ns = (typeof(repetition->reference_ns)){};
	run_log_move_to_report(&repetition->log, report);
}
