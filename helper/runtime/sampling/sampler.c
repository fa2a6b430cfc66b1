// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>
#include <sys/param.h>
#include <unistd.h>

#include "runtime/sampling/maps.h"
#include "runtime/sampling/sampler.h"
#include "runtime/sampling/stack_counter.h"
#include "runtime/session/counters.h"
#include "runtime/session/items.h"
#include "runtime/session/run.h"

#define DEFAULT_FREQUENCY 4000
/* Each such sample has kilobytes of stack. */
#define DEFAULT_STACK_FREQUENCY 1000
#define MAX_PRECISE_IP 3
#define MAX_INSN_LENGTH 15
#define MIN_SIDEBAND_SIZE (64U << 10)
/* A file that is deleted sooner than this after its first sample may be missed. */
#define POLL_PERIOD_MS 50

struct sampler {
	struct samples *samples;
	struct sideband sideband;
	struct maps maps;
	struct stack_counter stacks;
	u64 processed_time; /* all samples before this time are counted */
	u64 last_cleanup_time;
	u32 own_pid; /* a counter for each CPU samples the recorder too */
	bool is_fault_event; /* the sampled instruction raises the event before it executes */
};

static bool is_fault(const struct probestat_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE &&
	       (event->config == PERF_COUNT_SW_PAGE_FAULTS ||
		event->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
		event->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ ||
		event->config == PERF_COUNT_SW_ALIGNMENT_FAULTS);
}

/* Adds the session's counter, as precise as the PMU allows unless a modifier said how precise. */
static bool try_counter(struct session *session, u64 period, u64 frequency)
{
	struct probestat_counter *def = &session->counters.defs[0];
	u32 type = def->events[0].type, min_precise = def->precise;

	def->period = period ?: frequency;
	def->flags |= period ? 0 : PROBESTAT_COUNTER_FREQUENCY;
	/* Only a counter for each CPU can sample every process. */
	def->flags |= session->target->all ? PROBESTAT_COUNTER_PER_CPU : 0;
	if (!min_precise && type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT)
		def->precise = MAX_PRECISE_IP;
	while (session_try_counter(session, def, session->counters.names[0])) {
		if (def->precise == min_precise)
			return false;
		def->precise--;
	}
	return true;
}

static void add_counter(struct session *session, const struct sampler_config *config)
{
	u64 period = config->period, frequency = config->frequency;
	u64 default_frequency = session->config.stack_size ? DEFAULT_STACK_FREQUENCY :
							     DEFAULT_FREQUENCY;
	struct counters *counters = &session->counters;
	__autofree char *limit = read_first_line("/proc/sys/kernel/perf_event_max_sample_rate");
	u64 max_rate;

	/* Faults come in bursts, in which the period that a frequency gives is far off. */
	if (config->for_profile && !session->config.stack_size && !period && !frequency &&
	    counters->nr && is_fault(&counters->defs[0].events[0]))
		period = 1;
	if (limit && parse_u64(limit, &max_rate)) {
		if (frequency > max_rate)
			die("-F %llu is above the kernel's limit of %s; lower it,\n"
			    "or raise the sysctl kernel.perf_event_max_sample_rate",
			    frequency, limit);
		default_frequency = MIN(default_frequency, max_rate);
	}
	frequency = frequency ?: default_frequency;
	if (!counters->nr) {
		events_parse(counters, "cycles", false);
		if (try_counter(session, period, frequency))
			return;
		free(counters->names[0]);
		*counters = (struct counters){};
		events_parse(counters, config->for_profile ? "cpu-clock" : "cpu-clock:u", false);
	}
	/* Adding it once more explains the failure. */
	if (!try_counter(session, period, frequency))
		session_add_counters(session);
}

static void apply_changes_until(struct sampler *sampler, u64 time)
{
	const struct sideband_event *change;

	sampler->processed_time = time;
	while ((change = sideband_take(&sampler->sideband, time)))
		maps_apply_change(&sampler->maps, change);
}

static void count_sample(struct sampler *sampler, const struct probestat_sample *sample)
{
	struct weight weight = { 1, sample->period };
	struct samples *samples = sampler->samples;
	bool exact = sampler->is_fault_event || sample->flags & PROBESTAT_SAMPLE_EXACT;
	enum unattributed_reason reason;
	struct sample_key key;

	apply_changes_until(sampler, sample->time);
	if (sample->pid == sampler->own_pid)
		return;
	samples->imprecise += !exact;
	if (sample->flags & PROBESTAT_SAMPLE_KERNEL)
		reason = UNATTRIBUTED_KERNEL;
	else if (sampler->is_fault_event && sample->address - sample->ip < MAX_INSN_LENGTH)
		reason = UNATTRIBUTED_FETCH;
	else
		reason = maps_find(&sampler->maps, sample, &key);
	weight_add(reason == NR_UNATTRIBUTED ? &table_get(&samples->sites, key)->weight :
					       &samples->unattributed[reason],
		   weight);
	if (samples->has_stacks)
		count_stack(&sampler->stacks, sample, reason);
}

/* Whatever changed before these samples were taken is in the rings by now. */
static void count_batch(const void *items, size_t length, void *context)
{
	struct sampler *sampler = context;
	const struct probestat_item *item;

	sideband_collect(&sampler->sideband);
	for (size_t offset = 0; (item = item_next(items, length, &offset));)
		if (item->type == PROBESTAT_ITEM_SAMPLE)
			count_sample(sampler, (const void *)item);
}

static void poll_samples(struct sampler *sampler, struct session *session)
{
	u64 now = get_time_ns(), before = sampler->processed_time;

	session_read(session, count_batch, sampler);
	/* Apply changes even without samples, so that the queue stays bounded. */
	if (sampler->processed_time == before) {
		sideband_collect(&sampler->sideband);
		apply_changes_until(sampler, now - POLL_PERIOD_MS * NS_PER_MS);
	}
	if (now - sampler->last_cleanup_time > NS_PER_SECOND) {
		maps_remove_exited(&sampler->maps, sampler->processed_time);
		sampler->last_cleanup_time = now;
	}
}

/* The changes are watched before the mappings are read, so that none falls between. */
static void track_mappings(struct sampler *sampler, const struct session *session)
{
	const struct target *target = session->target;
	bool all = session->counters.defs[0].flags & PROBESTAT_COUNTER_PER_CPU;
	bool attached = all || target_get_pid(target);

	if (attached)
		target_require_proc();
	/* Any thread of a running process may map code, and threads come and go. */
	sideband_open(&sampler->sideband, attached ? -1 : session->child,
		      MAX(session->config.ring_size / 4, MIN_SIDEBAND_SIZE));
	if (all)
		maps_read_all(&sampler->maps);
	if (session->child)
		maps_read(&sampler->maps, session->child);
	vec_for_each(pid, &target->pids)
		maps_read(&sampler->maps, *pid);
	vec_for_each(tid, &target->tids)
		maps_read(&sampler->maps, *tid);
}

void sampler_run(struct samples *samples, struct session *session,
		 const struct sampler_config *config)
{
	struct sampler sampler = { .samples = samples,
				   .maps.samples = samples,
				   .stacks = { .maps = &sampler.maps,
					       .step = config->unwind_frame },
				   .own_pid = getpid() };
	struct probestat_status status;

	session_open(session);
	add_counter(session, config);
	samples->event = xstrdup(session->counters.names[0]);
	samples->has_stacks = session->config.stack_size;
	sampler.is_fault_event = is_fault(&session->counters.defs[0].events[0]);
	track_mappings(&sampler, session);
	session_start(session);
	while (session_wait(session, POLL_PERIOD_MS) != SESSION_ENDED)
		poll_samples(&sampler, session);
	session_stop(session);
	session_read(session, count_batch, &sampler);

	status = session_get_status(session);
	samples->lost = status.out_lost_records;
	samples->throttled = status.out_throttled;
	samples->lost_maps = sampler.sideband.lost ?: sampler.sideband.overflowed;
	session_print_losses(session);
	sideband_close(&sampler.sideband);
	maps_free(&sampler.maps);
	free(sampler.stacks.backtrace.locations.items);
}
