// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <unistd.h>

#include "cmd/isolate.h"
#include "runtime/report/bounds.h"
#include "runtime/report/coverage.h"
#include "runtime/report/tree.h"
#include "runtime/session/run.h"

#define SURVEY_NS NS_PER_SECOND
#define WINDOW_NS (100 * NS_PER_MS)
/* A window waits this long for the open spans of the previous one, and checks this often. */
#define MAX_DRAIN_NS NS_PER_SECOND
#define DRAIN_POLL_NS (10 * NS_PER_MS)

static bool is_attached(const struct isolation *isolation)
{
	return target_is_attached(isolation->measurement->session.target);
}

/* Returns @duration_ns, or less if -d has no time for @count of those. */
static u64 fit_in_duration(const struct isolation *isolation, u64 duration_ns, u32 count)
{
	double seconds = isolation->measurement->session.target->seconds;

	return seconds ? MIN(duration_ns, (u64)(seconds * NS_PER_SECOND / count)) : duration_ns;
}

/*
 * Enables the probes of isolation->set if @enable, and disables all others.  On a running target
 * the module ends a window by itself, so that a stopped helper leaves no probe armed.
 */
static void set_windows(struct isolation *isolation, bool enable, u64 duration_ns)
{
	struct measurement *measurement = isolation->measurement;
	size_t probe_count = measurement->plan.probes.nr;

	for (size_t i = 0; i < probe_count; i++) {
		bool in_set = !isolation->nestings || isolation->nestings[i].set == isolation->set;

		isolation->windows[i] = (struct probestat_window){ .probe = i,
								   .op = PROBESTAT_WINDOW_DISABLE };
		if (enable && in_set) {
			isolation->windows[i].op = PROBESTAT_WINDOW_ENABLE;
			isolation->windows[i].duration = is_attached(isolation) ? duration_ns : 0;
		}
	}
	session_set_windows(&measurement->session, isolation->windows, probe_count,
			    enable ? PROBESTAT_WINDOWS_SWEEP : 0);
}

static u64 start_windows(struct scheduler *scheduler, struct session *)
{
	struct isolation *isolation = (struct isolation *)scheduler;

	set_windows(isolation, true, isolation->nestings ? 2 * WINDOW_NS : 2 * SURVEY_NS);
	return fit_in_duration(isolation, WINDOW_NS, 4 * MAX(isolation->set_count, 1));
}

/* Disables the current set.  Returns whether its spans have ended, or have been given up on. */
static bool drain_set(struct isolation *isolation)
{
	u64 *endless_spans = &isolation->endless_spans[isolation->set];
	u64 now = get_time_ns(), open_spans = 0;

	set_windows(isolation, false, 0);
	for (size_t i = 0; i < isolation->measurement->plan.probes.nr; i++)
		if (isolation->nestings[i].set == isolation->set)
			open_spans += isolation->windows[i].out_open_spans;
	isolation->drain_deadline_ns = isolation->drain_deadline_ns ?: now + MAX_DRAIN_NS;
	if (open_spans > *endless_spans && now < isolation->drain_deadline_ns)
		return false;
	*endless_spans = open_spans;
	isolation->drain_deadline_ns = 0;
	return true;
}

static u64 update_windows(struct scheduler *scheduler, struct session *session)
{
	struct isolation *isolation = (struct isolation *)scheduler;

	if (!isolation->nestings || !is_attached(isolation))
		return SURVEY_NS;
	if (isolation->set_count > 1 && !drain_set(isolation))
		return DRAIN_POLL_NS;
	isolation->set = (isolation->set + 1) % isolation->set_count;
	isolation->is_complete |= !isolation->set;
	return start_windows(scheduler, session);
}

void isolation_prepare(struct isolation *isolation, struct measurement *measurement)
{
	isolation->scheduler = (struct scheduler){ .start = start_windows,
						   .update = update_windows };
	isolation->measurement = measurement;
	isolation->windows = xcalloc(measurement->plan.probes.nr, sizeof(*isolation->windows));
	measurement->session.scheduler = &isolation->scheduler;
}

static void print_progress(const struct isolation *isolation)
{
	if (!isatty(STDERR_FILENO))
		return;
	if (isolation->set == isolation->set_count)
		print_notice("--isolate: a last run, without probes");
	else
		print_notice("--isolate: set %u of %u of the probes", isolation->set + 1,
			     isolation->set_count);
}

static void start_second_session(void *context)
{
	struct isolation *isolation = context;
	struct measurement *measurement = isolation->measurement;

	if (!measurement->options->tree)
		measurement->session.config.flags &= ~PROBESTAT_CONFIG_TREE;
	measure_open_session(measurement);
	session_restart(&measurement->session);
}

/* Returns false if the session has ended, so that there is nothing more to measure. */
static bool wait_for_survey(struct isolation *isolation)
{
	struct session *session = &isolation->measurement->session;
	int timeout_ms = (int)(fit_in_duration(isolation, SURVEY_NS, 4) / NS_PER_MS);
	enum session_event event;

	do
		event = session_wait(session,
				     is_attached(isolation) && !session->delayed ? timeout_ms : -1);
	while (event == SESSION_STARTED);
	return is_attached(isolation) ? event != SESSION_ENDED : session_end_run(session);
}

void isolation_finish_survey(struct isolation *isolation)
{
	struct measurement *measurement = isolation->measurement, *survey = &isolation->survey;
	struct session *session = &measurement->session;
	struct report *report = &isolation->survey_report;

	if (!wait_for_survey(isolation))
		return;
	session_control(session, PROBESTAT_STOP, "stop the session");
	*survey = *measurement;
	survey->session.stop_ns = get_time_ns();
	survey->resolver.session = &survey->session;
	measure_build(survey, NULL, report);
	isolation->nestings = xcalloc(report->probes.nr, sizeof(*isolation->nestings));
	isolation->set_count = partition_probes(report, &measurement->plan, is_attached(isolation),
						isolation->nestings);
	isolation->endless_spans = xcalloc(isolation->set_count, sizeof(u64));

	if (!try_call(start_second_session, isolation)) {
		print_notice("%s", die_message);
		*session = survey->session;
	} else if (!is_attached(isolation)) {
		print_progress(isolation);
		session_relaunch(session);
	}
}

static void record_unprobed_run(struct isolation *isolation)
{
	const struct session *session = &isolation->measurement->session;
	struct probestat_reading totals = session_read_totals(session);

	isolation->elapsed_ns += get_time_ns() - session->relaunch_ns;
	for (size_t i = 0; i < PROBESTAT_MAX_COUNTERS; i++)
		isolation->totals[i] += totals.out_values[i] - isolation->run_start.out_values[i];
	isolation->is_complete = true;
}

bool isolation_start_next_run(struct isolation *isolation)
{
	struct session *session = isolation->nestings ? &isolation->measurement->session : NULL;

	if (!session || is_attached(isolation) || !session_end_run(session))
		return false;
	if (isolation->set == isolation->set_count)
		record_unprobed_run(isolation);
	/* Set 0 is enabled again for the next repetition of -r, which the caller launches. */
	isolation->set = (isolation->set + 1) % (isolation->set_count + 1);
	set_windows(isolation, true, 0);
	if (!isolation->set)
		return false;
	isolation->run_start = session_read_totals(session);
	print_progress(isolation);
	return session_relaunch(session);
}

/* A span's self excludes the probed spans inside it, and only the survey has measured those. */
static void take_survey_self(struct report_probe *probe, const struct hit_stats *survey)
{
	struct hit_stats *stats = &probe->stats;

	probe->has_unknown_self = true;
	if (survey->measured != stats->measured) {
		stats_clear_self(stats);
		return;
	}
	for (size_t i = 0; i < stats->nr_events; i++) {
		stats->events[i].self = MIN(survey->events[i].self, stats->events[i].total);
		stats->events[i].self_error = survey->events[i].self_error;
	}
}

/* Each probe has had one run of the command, and so has the whole run, with no probe. */
static void merge_runs(const struct isolation *isolation, struct report *report)
{
	for (size_t i = 0; i < report->probes.nr; i++)
		if (isolation->nestings[i].has_children)
			take_survey_self(&report->probes.items[i],
					 &isolation->survey_report.probes.items[i].stats);
	report->run.elapsed_ns = isolation->elapsed_ns;
	for (size_t i = 0; i < report->nr_events; i++) {
		report->events[i].total = isolation->totals[i];
		event_set_bounds(&report->events[i], &report->events[i].uncertainty, 0, 0);
	}
}

static void set_coverage(struct isolation *isolation, struct report *report)
{
	u64 elapsed_ns;

	for (size_t i = 0; i < report->probes.nr; i++)
		isolation->windows[i].op = PROBESTAT_WINDOW_QUERY;
	elapsed_ns = session_set_windows(&isolation->measurement->session, isolation->windows,
					 report->probes.nr, 0)
			     .out_elapsed_ns;
	for (size_t i = 0; i < report->probes.nr; i++) {
		u64 disabled_ns = MIN(isolation->windows[i].out_disabled_ns, elapsed_ns);

		probe_set_coverage(report, &report->probes.items[i],
				   1 - (double)disabled_ns / (double)elapsed_ns);
	}
}

void isolation_build_report(struct isolation *isolation, struct report *report)
{
	struct measurement *measurement = isolation->measurement;
	bool is_complete = isolation->nestings && isolation->is_complete;

	if (isolation->nestings && !is_complete) {
		*report = isolation->survey_report;
		report->run.exit_status = measurement->session.exit_status;
	} else {
		measure_build(measurement, NULL, report);
	}
	if (is_complete || !measurement->options->tree) {
		tree_free(report->tree);
		report->tree = measurement->options->tree ? isolation->survey_report.tree : NULL;
	}
	report->isolated = is_complete;
	if (!is_complete)
		print_notice("--isolate did not get to measure every probe alone, "
			     "so this is the first measurement, with all probes armed");
	else if (is_attached(isolation))
		set_coverage(isolation, report);
	else
		merge_runs(isolation, report);
}
