// SPDX-License-Identifier: GPL-2.0
#include "cmd/formulas.h"
#include "cmd/isolate.h"
#include "cmd/repeat.h"
#include "cmd/stat.h"
#include "lib/output.h"
#include "runtime/session/counters.h"
#include "runtime/session/run.h"

/* Until the next multiple of @interval_ms, so that intervals do not drift; -1 for no timeout. */
static int get_report_timeout_ms(const struct session *session, u64 interval_ms)
{
	u64 elapsed_ms = (get_time_ns() - session->start_ns) / NS_PER_MS;

	return interval_ms && !session->delayed ? (int)(interval_ms - elapsed_ms % interval_ms) :
						  -1;
}

/* @end_output is output_flush() or output_commit().  Returns false if an --assert fails. */
static bool write_report(struct repetition *repetition, struct isolation *isolation,
			 struct interval *interval, struct report_style *style, struct output *out,
			 void (*end_output)(struct output *out))
{
	const struct options *options = repetition->measurement->options;
	struct report report;
	bool passed = true;

	if (options->isolate)
		isolation_build_report(isolation, &report);
	else
		measure_build(repetition->measurement, interval, &report);
	repetition_add_to_report(repetition, &report);
	do {
		if (assertions_replace_report(options))
			passed = formulas_check_assertions(out->file, &report, options);
		else
			report_print(out->file, &report, style);
		end_output(out);
		/* CSV needs its header again on stderr. */
		style->continued = false;
	} while (output_fall_back(out));
	style->continued = true;
	if (!assertions_replace_report(options))
		passed = formulas_check_beside_report(&report, options);
	report_free(&report);
	return passed;
}

int cmd_stat(const struct options *options)
{
	struct report_style style = measure_get_style(options);
	struct repetition repetition = {};
	static struct isolation isolation;
	struct interval interval = {};
	struct session *session;
	struct output *out;
	bool passed;
	int status;

	repetition.measurement = measure_prepare(options);
	session = &repetition.measurement->session;
	out = measure_open_output(options);
	out->live = options->interval_ms;
	out->poll_callback = session_stop_if_ended;
	out->poll_context = session;

	if (options->isolate)
		isolation_prepare(&isolation, repetition.measurement);
	repetition_start(&repetition);
	if (options->isolate)
		isolation_finish_survey(&isolation);
	while (!session->stop_ns && !out->abandoned) {
		enum session_event event =
			session_wait(session, get_report_timeout_ms(session, options->interval_ms));

		if (event == SESSION_ENDED && !isolation_start_next_run(&isolation) &&
		    !repetition_start_next_run(&repetition))
			break;
		if (event == SESSION_TIMEOUT)
			write_report(&repetition, &isolation, &interval, &style, out, output_flush);
	}
	session_stop_deferred(session);

	passed = write_report(&repetition, &isolation, options->interval_ms ? &interval : NULL,
			      &style, out, output_commit);
	session_print_losses(session);
	status = session_finish(session);
	if (out->failed)
		return EXIT_TOOL_FAILURE;
	return passed ? status : 1;
}
