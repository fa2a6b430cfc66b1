// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "cmd/measure.h"
#include "cmd/trace.h"
#include "runtime/report/coverage.h"
#include "runtime/session/items.h"
#include "runtime/report/stats.h"
#include "runtime/report/stream.h"
#include "runtime/session/counters.h"
#include "runtime/session/run.h"

/* The longest that a record waits in a ring that is too empty to wake the reader. */
#define LATENCY_MS 50

struct trace_writer {
	struct measurement *measurement;
	struct output *out;
	struct stream *stream;
	u64 *record_counts; /* by probe */
};

static void open_stream(struct trace_writer *writer)
{
	struct measurement *measurement = writer->measurement;

	writer->stream = stream_open(writer->out, measurement->options->format, &measurement->plan,
				     measurement->events, measurement->session.counters.nr,
				     measurement->options->stack ? measure_describe_stack : NULL,
				     measurement);
}

static void write_batch(const void *items, size_t length, void *context)
{
	struct trace_writer *writer = context;

	stream_write(writer->stream, items, length);
	if (!writer->out->error || writer->out->abandoned)
		return;
	/* A new stream begins with the format's header.  The end of the old one is discarded. */
	stream_close(writer->stream);
	output_flush(writer->out);
	output_fall_back(writer->out);
	open_stream(writer);
	write_batch(items, length, writer);
}

static void count_and_write_batch(const void *items, size_t length, void *context)
{
	struct trace_writer *writer = context;
	const struct probestat_item *item;
	size_t offset = 0;

	/* This checks the items. */
	write_batch(items, length, writer);
	while ((item = item_next(items, length, &offset)))
		if (item->type == PROBESTAT_ITEM_HIT)
			writer->record_counts[((const struct probestat_hit *)item)->probe]++;
}

/* A hit that lacks only its counters still has a record, with null values. */
static bool has_record(enum probestat_reason reason)
{
	return reason == PROBESTAT_MIGRATED || reason == PROBESTAT_MULTIPLEXED ||
	       reason == PROBESTAT_NO_COUNTER || reason == PROBESTAT_SETUID;
}

static void print_missing_records(const struct report_probe *probe, u64 record_count)
{
	u64 missing[PROBESTAT_NR_REASONS], hit_count = record_count;

	for (size_t i = 0; i < PROBESTAT_NR_REASONS; i++) {
		missing[i] = has_record(i) ? 0 : probe->stats.unmeasured[i];
		hit_count += missing[i];
	}
	/* Where only a histogram could not grow, the record was written. */
	if (hit_count > probe->stats.hits)
		missing[PROBESTAT_NO_MEMORY] -= MIN(missing[PROBESTAT_NO_MEMORY],
						    hit_count - probe->stats.hits);
	else /* An exiting thread writes no record of a kernel function. */
		missing[PROBESTAT_NO_COUNTER] = MIN(probe->stats.unmeasured[PROBESTAT_NO_COUNTER],
						    probe->stats.hits - hit_count);
	for (size_t i = 0; i < PROBESTAT_NR_REASONS; i++)
		if (missing[i])
			print_notice("%s: %llu hits have no record (%s)", probe->name, missing[i],
				     get_reason_name(i));
}

/* Prints on stderr what the records do not show: refused probes, and filtered or lost hits. */
static void print_trace_summary(struct measurement *measurement, const u64 *record_counts)
{
	u64 lost = session_get_status(&measurement->session).out_lost_records;
	struct report report;

	measure_build(measurement, NULL, &report);
	vec_for_each(probe, &report.probes) {
		if (probe->state == PROBE_REFUSED)
			print_notice("%s was not traced: %s", probe->name, probe->reason);
		else if (probe->state == PROBE_INCOMPLETE)
			print_notice("the trace of %s is incomplete: %s", probe->name,
				     probe->reason);
		if (probe->is_sampled)
			print_notice("%s was traced for %s of the run", probe->name,
				     format_coverage(probe).text);
		if (probe->filtered)
			print_notice("%s: %llu hits were filtered by --if", probe->name,
				     probe->filtered);
		print_missing_records(probe, record_counts[probe - report.probes.items]);
	}
	report_free(&report);
	if (lost)
		print_notice("%llu records were lost, as the output was too slow; write to a file\n"
			     "with -o, narrow the trace with --if, or raise --ring-size",
			     lost);
	session_print_losses(&measurement->session);
}

int cmd_trace(const struct options *options)
{
	struct trace_writer writer = { .measurement = measure_prepare(options) };
	struct session *session = &writer.measurement->session;
	struct output *out = measure_open_output(options);
	int status;

	writer.out = out;
	writer.record_counts = xcalloc(writer.measurement->plan.probes.nr, sizeof(u64));
	out->poll_callback = session_stop_if_ended;
	out->poll_context = session;

	session_start(session);
	open_stream(&writer);
	while (!session->stop_ns && !out->abandoned &&
	       session_wait(session, LATENCY_MS) != SESSION_ENDED)
		session_read(session, count_and_write_batch, &writer);
	session_stop(session);
	session_read(session, count_and_write_batch, &writer);
	stream_close(writer.stream);
	output_commit(out);
	output_fall_back(out);

	print_trace_summary(writer.measurement, writer.record_counts);
	free(writer.record_counts);
	status = session_finish(session);
	return out->failed ? EXIT_TOOL_FAILURE : status;
}
