// SPDX-License-Identifier: GPL-2.0
/*
 * A private session probes a generated routine that does nothing else.  Each group of costs.h is a
 * function with four consecutive sites: the outer span's entry, the inner span's entry, the inner
 * span's exit and the outer span's exit.  For kernel functions, the module has the routine.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/arch/native.h"
#include "runtime/kernel/sites.h"
#include "runtime/session/calibrate.h"
#include "runtime/session/core_types.h"
#include "runtime/session/counters.h"
#include "runtime/session/items.h"

/* Until then the module still allocates, and the CPU may be leaving an idle state. */
#define WARM_UP_NS NS_PER_MS
/* The trace of a batch fits in it. */
#define RING_SIZE (128 << 10)
/* Ample for a row of each span, without buckets. */
#define ROWS_SIZE (32 << 10)
/* Writing this much flushes the first-level cache and TLB. */
#define FLUSH_SIZE (256 << 10)
#define CACHE_LINE_SIZE 64
/* A hit searches the process's mappings from below, where a program has its own code. */
#define LOW_ADDRESS ((void *)0x200000)
/* Fewer sites make the kernel's tree of uprobes no deeper than the routine's own do. */
#define MIN_SITES_TO_RECALIBRATE 64

#define ROUTINE_NAME "probestat-calibration"

#define NR_SITES (2 * NR_SPANS + NR_UNREAD_HITS)
/* One for each group, and the last for the long span. */
#define NR_FUNCTIONS (NR_GROUPS + 1)

#define EMIT(routine, bytes) emit_bytes(routine, bytes, sizeof(bytes) - 1)

struct calibration_code {
	u8 code[8 * (NR_SITES + NR_FUNCTIONS) + 4 * LONG_SPAN_INSTRUCTIONS];
	size_t length;
	size_t function_offsets[NR_FUNCTIONS];
	struct plan_file file;
	u8 *mapping;
};

/* A span's cumulative statistics, and its mean since they were last read; both by counter. */
struct span_stats {
	bool is_probed;
	u64 measured;
	u64 sums[PROBESTAT_MAX_COUNTERS];
	double means[PROBESTAT_MAX_COUNTERS];
};

struct calibration_run {
	struct session session;
	struct calibration_code routine;
	struct probestat_calibration *request; /* for kernel functions, in place of @routine */
	u64 call_count; /* of each function so far */
	size_t added[PROBESTAT_MAX_COUNTERS]; /* indexes in the real session */
	size_t nr_added;
	double reread_ns; /* from sample_batches() */
	struct span_stats spans[NR_SPANS];
	double group_ns[NR_FUNCTIONS][NR_BATCHES];
	struct cost_samples samples[PROBESTAT_MAX_COUNTERS];
};

static void emit_bytes(struct calibration_code *routine, const char *bytes, size_t length)
{
	memcpy(routine->code + routine->length, bytes, length);
	routine->length += length;
}

static void emit_site(struct calibration_code *routine, enum probestat_step step, u8 kind, u32 span)
{
	*vec_add(&routine->file.sites) = (struct probestat_site){ .offset = routine->length,
								  .nr_actions = 1 };
	/* The spans share one frame, so the outer ones claim a higher one. */
	*vec_add(&routine->file.actions) = (struct probestat_action){
		.kind = kind,
		.flags = PROBESTAT_ACTION_RETURN_UNKNOWN,
		.frame_reg = DWARF_FRAME,
		.frame_offset = span < OUTER_SPAN(0) ? 16 : 32,
		.probe = span,
		.function = span,
	};
	if (step == PROBESTAT_STEP_KERNEL)
		EMIT(routine, CODE_KERNEL);
	else if (step == PROBESTAT_STEP_MODULE)
		EMIT(routine, CODE_MODULE);
	else
		EMIT(routine, CODE_SINGLE);
}

static void begin_function(struct calibration_code *routine, int function)
{
	routine->function_offsets[function] = routine->length;
	EMIT(routine, CODE_START);
}

static void emit_trial(struct calibration_code *routine, bool is_nop)
{
	begin_function(routine, is_nop);
	*vec_add(&routine->file.sites) = (struct probestat_site){
		.offset = routine->length,
		.flags = PROBESTAT_SITE_TRIAL | (is_nop ? PROBESTAT_SITE_NO_EMULATE : 0),
	};
	if (is_nop)
		EMIT(routine, CODE_NOP);
	else
		EMIT(routine, CODE_IDLE);
	EMIT(routine, CODE_RETURN);
}

static void emit_group(struct calibration_code *routine, int group, enum probestat_step step,
		       u8 begin_kind, u8 end_kind)
{
	begin_function(routine, group);
	emit_site(routine, PROBESTAT_STEP_KERNEL, PROBESTAT_ACTION_ENTER, OUTER_SPAN(group));
	emit_site(routine, step, begin_kind, INNER_SPAN(group));
	emit_site(routine, step, end_kind, INNER_SPAN(group));
	emit_site(routine, PROBESTAT_STEP_KERNEL, PROBESTAT_ACTION_RETURN, OUTER_SPAN(group));
	EMIT(routine, CODE_RETURN);
}

/* A TAIL action for the inner span of GROUP_UNREAD, which finds its return address as usual. */
static void emit_tail_site(struct calibration_code *routine)
{
	struct probestat_action *action;

	emit_site(routine, PROBESTAT_STEP_KERNEL, PROBESTAT_ACTION_TAIL, INNER_SPAN(GROUP_UNREAD));
	action = &routine->file.actions.items[routine->file.actions.nr - 1];
	action->flags = RETURN_ADDRESS_FLAGS;
	action->return_offset = -(s32)sizeof(long);
}

/* The first TAIL action has no effect, since its span is not open yet. */
static void emit_unread_group(struct calibration_code *routine)
{
	const enum probestat_step step = PROBESTAT_STEP_KERNEL;

	begin_function(routine, GROUP_UNREAD);
	emit_site(routine, step, PROBESTAT_ACTION_ENTER, OUTER_SPAN(GROUP_UNREAD));
	emit_tail_site(routine);
	emit_site(routine, step, PROBESTAT_ACTION_ENTER, INNER_SPAN(GROUP_UNREAD));
	emit_tail_site(routine);
	emit_site(routine, step, PROBESTAT_ACTION_RETURN, INNER_SPAN(GROUP_UNREAD));
	emit_site(routine, step, PROBESTAT_ACTION_RETURN, OUTER_SPAN(GROUP_UNREAD));
	EMIT(routine, CODE_RETURN);
}

static void emit_spans(struct calibration_code *routine)
{
	for (int step = 0; step < PROBESTAT_NR_STEPS; step++)
		emit_group(routine, step, step, PROBESTAT_ACTION_ENTER, PROBESTAT_ACTION_RETURN);
	emit_group(routine, GROUP_SLOW, PROBESTAT_STEP_KERNEL, PROBESTAT_ACTION_BEGIN,
		   PROBESTAT_ACTION_END);
	emit_group(routine, GROUP_REREAD, PROBESTAT_STEP_KERNEL, PROBESTAT_ACTION_ENTER,
		   PROBESTAT_ACTION_RETURN);
	emit_unread_group(routine);
	begin_function(routine, NR_GROUPS);
	emit_site(routine, PROBESTAT_STEP_KERNEL, PROBESTAT_ACTION_ENTER, LONG_SPAN);
	for (int i = 0; i < LONG_SPAN_INSTRUCTIONS; i++)
		EMIT(routine, CODE_IDLE);
	emit_site(routine, PROBESTAT_STEP_KERNEL, PROBESTAT_ACTION_RETURN, LONG_SPAN);
	EMIT(routine, CODE_RETURN);
}

static void check_success(bool succeeded)
{
	if (!succeeded)
		die_errno("cannot measure the cost of a probe");
}

/* Every counter is added, since reading one costs time that another counts. */
static void add_counters(struct calibration_run *run, const struct counters *counters)
{
	for (size_t i = 0; i < counters->nr; i++) {
		struct probestat_counter def = counters->defs[i];

		if (!session_try_counter(&run->session, &def, counters->names[i]))
			run->added[run->nr_added++] = i;
	}
}

/* Starts @session on the calling thread, and frees the sites and actions of @file. */
static void start_probes(struct session *session, struct plan_file *file)
{
	struct probestat_fetch keep_all[] = { { .op = PROBESTAT_FETCH_CONST, .imm = 1 },
					      { .op = PROBESTAT_FETCH_KEEP } };
	struct plan plan = { .files = { file, 1, 1 },
			     .fetch = { keep_all, ARRAY_SIZE(keep_all), ARRAY_SIZE(keep_all) } };
	struct probestat_target self = { .kind = PROBESTAT_TARGET_THREAD };

	while (plan.probes.nr < NR_SPANS)
		vec_add(&plan.probes)->name = file->path;
	plan.probes.items[INNER_SPAN(GROUP_REREAD)].def.filter.count = ARRAY_SIZE(keep_all);
	session_add_plan(session, &plan);
	check_success(!session_ioctl(session, PROBESTAT_ADD_TARGET, &self));
	session_control(session, PROBESTAT_START, "measure the cost of a probe");

	session->plan = NULL;
	free(file->sites.items);
	free(file->actions.items);
	free(plan.probes.items);
}

static void add_kernel_site(struct plan_file *file, u64 function, u32 span)
{
	*vec_add(&file->sites) = (struct probestat_site){ .offset = function,
							  .flags = PROBESTAT_SITE_CALIBRATION,
							  .nr_actions = 1 };
	*vec_add(&file->actions) = (struct probestat_action){ .kind = PROBESTAT_ACTION_ENTER,
							      .probe = span };
}

static void probe_kernel_routine(struct session *session, enum probestat_kprobe kprobe)
{
	struct plan_file file = { .path = ROUTINE_NAME, .kernel = true, .by_address = true };

	add_kernel_site(&file, PROBESTAT_CALIBRATION_CALLER(kprobe), KERNEL_CALLER_SPAN);
	add_kernel_site(&file, PROBESTAT_CALIBRATION_BASELINE, KERNEL_BASELINE_SPAN);
	/* The last one is the first in its chain of the kernel's hash table, as most probes are. */
	add_kernel_site(&file, PROBESTAT_CALIBRATION_LEAF(kprobe), KERNEL_LEAF_SPAN);
	start_probes(session, &file);
}

/* The routine is in a file of its own, so that no other process has it mapped. */
static void probe_routine(struct session *session, struct calibration_code *routine)
{
	struct plan_file *file = &routine->file;

	file->path = ROUTINE_NAME;
	file->fd = memfd_create(file->path, MFD_CLOEXEC);
	check_success(file->fd >= 0 && write(file->fd, routine->code, routine->length) > 0);
	routine->mapping = mmap(LOW_ADDRESS, routine->length, PROT_READ | PROT_EXEC, MAP_PRIVATE,
				file->fd, 0);
	check_success(routine->mapping != MAP_FAILED);
	start_probes(session, file);
	close(file->fd);
}

static void call_repeatedly(void *code, int count)
{
	while (count--)
		((void (*)(void))code)();
}

/* Calls each function @count times, and records the mean time of a call under @batch. */
static void run_batch(struct calibration_run *run, int batch, int count)
{
	for (int function = 0; function < (run->request ? 1 : NR_FUNCTIONS); function++) {
		u64 start = get_time_ns();

		if (run->request) {
			run->request->count = count;
			check_success(
				!session_ioctl(&run->session, PROBESTAT_CALIBRATE, run->request));
		} else {
			call_repeatedly(run->routine.mapping +
						run->routine.function_offsets[function],
					count);
		}
		run->group_ns[function][batch] = (double)(get_time_ns() - start) / count;
	}
	run->call_count += count;
}

static void read_row(struct calibration_run *run, const struct probestat_row *row)
{
	struct span_stats *span = &run->spans[row->probe];
	u64 calls = row->measured - span->measured;

	span->is_probed = true;
	span->measured = row->measured;
	/* If none was measured, as after a migration, the previous mean stays. */
	for (size_t i = 0; i < run->nr_added && calls; i++) {
		u64 sum = get_row_summary(row, i)->sum;

		span->means[i] = (double)(s64)(sum - span->sums[i]) / (double)calls;
		span->sums[i] = sum;
	}
}

static void read_rows(struct calibration_run *run)
{
	__autofree void *buffer = xrealloc(NULL, ROWS_SIZE, 1);
	struct probestat_rows request = {
		.kind = PROBESTAT_ROWS_TOTALS,
		.flags = PROBESTAT_ROWS_NO_BUCKETS,
		.buffer = (uintptr_t)buffer,
		.length = ROWS_SIZE,
	};
	const struct probestat_row *row;
	size_t offset = 0, nr_rows = 0;

	check_success(!session_ioctl(&run->session, PROBESTAT_GET_ROWS, &request));
	while ((row = (const void *)item_next(buffer, request.out_length, &offset))) {
		if (row->item.type == PROBESTAT_ITEM_ROW && row->hits == run->call_count) {
			read_row(run, row);
			nr_rows++;
		}
	}
	if (nr_rows != (run->request ? NR_KERNEL_SPANS : NR_SPANS))
		die("probes on probestat's own code gave wrong hit counts: this kernel's %cprobes "
		    "do not work with the module; see dmesg",
		    run->request ? 'k' : 'u');
}

/* Discards the trace, so that records keep fitting in the ring. */
static void discard_records(const void *, size_t, void *)
{
}

static void end_batch(struct calibration_run *run)
{
	read_rows(run);
	if (run->session.config.ring_size)
		session_read(&run->session, discard_records, NULL);
}

static void warm_up(struct calibration_run *run, u64 duration_ns)
{
	u64 end = get_time_ns() + duration_ns;

	do
		run_batch(run, 0, 2);
	while (get_time_ns() < end);
	end_batch(run);
}

static void sample_cold_calls(struct calibration_run *run)
{
	__autofree char *buffer = xrealloc(NULL, FLUSH_SIZE, 1);

	for (int call = 0; call < NR_COLD_CALLS; call++) {
		for (size_t offset = 0; offset < FLUSH_SIZE; offset += CACHE_LINE_SIZE)
			((volatile char *)buffer)[offset] = 0;
		run_batch(run, 0, 1);
		end_batch(run);
		for (size_t i = 0; i < run->nr_added; i++)
			run->samples[i].cold_values[call] = run->spans[OUTER_SPAN(0)].means[i];
	}
}

/* Returns the mean time that the module measures itself of a hit in GROUP_REREAD. */
static double sample_batches(struct calibration_run *run, int calls_per_batch)
{
	u64 start_ns = session_get_status(&run->session).out_overhead.reread_ns;

	for (int batch = 0; batch < NR_BATCHES; batch++) {
		run_batch(run, batch, calls_per_batch);
		end_batch(run);
		for (size_t i = 0; i < run->nr_added; i++)
			for (int span = 0; span < NR_SPANS; span++)
				run->samples[i].means[span][batch] = run->spans[span].means[i];
	}
	return (double)(session_get_status(&run->session).out_overhead.reread_ns - start_ns) /
	       (NR_BATCHES * calls_per_batch);
}

static bool has_measured_spans(const struct calibration_run *run)
{
	for (int span = 0; span < NR_SPANS; span++)
		if (run->spans[span].is_probed && run->spans[span].measured < run->call_count / 2)
			return false;
	return true;
}

static size_t count_sites(const struct plan *plan)
{
	size_t count = 0;

	if (plan)
		vec_for_each(file, &plan->files)
			count += file->kernel ? 0 : file->sites.nr;
	return count;
}

static bool removes_costs(const struct session *session)
{
	for (size_t i = 0; i < session->counters.nr; i++)
		if (counter_has_cost(&session->counters.defs[i]))
			return !(session->config.flags & PROBESTAT_CONFIG_RAW);
	return false;
}

static struct calibration_run *open_run(const struct session *session)
{
	/* The flags that change the work of a hit. */
	u32 flags = session->config.flags &
		    (PROBESTAT_CONFIG_RAW | PROBESTAT_CONFIG_DIRECT_READ | PROBESTAT_CONFIG_TRACE |
		     PROBESTAT_CONFIG_TREE | PROBESTAT_CONFIG_WINDOWS |
		     PROBESTAT_CONFIG_SKIP_READS);
	struct calibration_run *run = xcalloc(1, sizeof(*run));

	/* The module implements max_calls with windows. */
	run->session.config.flags = flags |
				    (session->config.max_calls ? PROBESTAT_CONFIG_WINDOWS : 0);
	run->session.config.ring_size = flags & PROBESTAT_CONFIG_TRACE ? RING_SIZE : 0;
	session_open(&run->session);
	add_counters(run, &session->counters);
	return run;
}

/* Takes the samples and closes the session of @run.  Returns false if the counters did not run. */
static bool finish_run(struct calibration_run *run, const struct session *session)
{
	/* Otherwise only the time of a hit is needed, and less precisely. */
	bool is_precise = removes_costs(session);

	warm_up(run, 0);
	if (is_precise) {
		sample_cold_calls(run);
		warm_up(run, WARM_UP_NS);
	}
	run->reread_ns = sample_batches(run, is_precise ? CALLS_PER_BATCH : 2);
	if (run->routine.mapping)
		munmap(run->routine.mapping, run->routine.length);
	close(run->session.fd);
	return has_measured_spans(run);
}

static bool calibrate_uprobes(const struct session *session, const struct plan *plan,
			      struct calibration *calibration)
{
	__autofree struct calibration_run *run = open_run(session);
	const struct counters *counters = &session->counters;

	emit_spans(&run->routine);
	probe_routine(&run->session, &run->routine);
	if (!finish_run(run, session))
		return false;
	calibration->times = derive_hit_times(run->group_ns, run->reread_ns);
	for (size_t i = 0; i < run->nr_added && !(session->config.flags & PROBESTAT_CONFIG_RAW);
	     i++) {
		size_t index = run->added[i];

		derive_costs(calibration, index, &counters->defs[index], counters->names[index],
			     &run->samples[i], count_sites(plan));
	}
	return true;
}

static bool calibrate_kprobe(const struct session *session, enum probestat_kprobe kprobe,
			     struct calibration *calibration)
{
	__autofree struct calibration_run *run = open_run(session);
	struct probestat_calibration request = { .kprobe = kprobe };
	struct hit_times *times = &calibration->times;

	run->request = &request;
	probe_kernel_routine(&run->session, kprobe);
	/* The real session has its per-CPU counters by now, and a second set may not fit. */
	if (!finish_run(run, session) || run->nr_added != session->counters.nr)
		return false;
	times->kernel_call[kprobe] = derive_kernel_call_ns(run->group_ns[0]);
	/* Without probes in user space, this is the ordinary hit. */
	if (!times->hit[PROBESTAT_STEP_KERNEL])
		times->hit[PROBESTAT_STEP_KERNEL] = times->kernel_call[kprobe] / 2;
	for (size_t i = 0; i < run->nr_added && !(session->config.flags & PROBESTAT_CONFIG_RAW);
	     i++)
		derive_kernel_costs(calibration, i, &session->counters.defs[i], &run->samples[i],
				    &request, plan_find_kernel_functions(session->plan)->sites.nr);
	return true;
}

/* Sets @calibration for the thread's core type.  Returns false if the counters do not run there. */
static bool calibrate_core_type(const struct session *session, const struct plan *plan,
				struct calibration *calibration)
{
	if (!(plan && plan_is_all_in_kernel(plan)) &&
	    !calibrate_uprobes(session, plan, calibration))
		return false;
	for (enum probestat_kprobe kprobe = 0; kprobe < PROBESTAT_NR_KPROBES; kprobe++)
		if (session->kprobes & BIT(kprobe) &&
		    !calibrate_kprobe(session, kprobe, calibration))
			return false;
	return true;
}

void calibrate_session(struct session *session, const struct plan *plan)
{
	session->core_type_costs.nr = 0;
	for_each_core_type(iterator, session->target) {
		struct calibration calibration = {};
		struct core_type_costs *type;

		if (!calibrate_core_type(session, plan, &calibration))
			continue;
		if (session->core_type_costs.nr)
			merge_calibration(&session->calibration, &calibration);
		else
			session->calibration = calibration;
		type = vec_add(&session->core_type_costs);
		type->cpus = iterator.pmu && count_core_pmus() > 1 ? iterator.pmu->cpus :
								     (cpu_list){};
		memcpy(type->costs, calibration.costs, sizeof(type->costs));
	}
	if (!session->core_type_costs.nr)
		die("cannot measure the cost of a probe: %s; give -e fewer events, or stop other "
		    "users of the PMU",
		    count_core_pmus() > 1 ? "no core type counts all the events at once" :
					    "the counters are multiplexed");
}

static void set_costs(const struct session *session, const struct core_type_costs *type,
		      cpu_list cpus)
{
	for (size_t i = 0; i < session->counters.nr; i++) {
		struct probestat_costs costs = type->costs[i];
		int error;

		costs.counter = i;
		costs.cpus = (struct probestat_array){ (uintptr_t)cpus.items, cpus.nr,
						       sizeof(*cpus.items) };
		error = session_ioctl(session, PROBESTAT_SET_COSTS, &costs);
		if (error)
			die("cannot set the cost of a probe: %s", strerror(error));
	}
}

void session_set_costs(const struct session *session)
{
	/* A core type that the helper's cpuset excludes gets the costs of the first. */
	set_costs(session, session->core_type_costs.items, (cpu_list){});
	if (session->core_type_costs.nr > 1)
		vec_for_each(type, &session->core_type_costs)
			set_costs(session, type, type->cpus);
}

void recalibrate_session(struct session *session)
{
	/* With -a the routine's hits would serve two sessions, and so take another path. */
	if (count_sites(session->plan) < MIN_SITES_TO_RECALIBRATE || session->target->all)
		return;
	/* A second set of per-CPU counters may not fit on the PMU. */
	for (size_t i = 0; i < session->counters.nr; i++)
		if (session->counters.defs[i].flags & PROBESTAT_COUNTER_PER_CPU)
			return;
	calibrate_session(session, session->plan);
	/* The target may be running, so no CPU may have the costs of another type in between. */
	vec_for_each(type, &session->core_type_costs)
		set_costs(session, type, type->cpus);
}

struct overhead session_get_overhead(const struct session *session)
{
	struct probestat_overhead counts = session_get_status(session).out_overhead;
	const struct hit_times *times = &session->calibration.times;
	struct overhead overhead = { .insertions = counts.insertions + counts.removals };
	double ns = (double)counts.slow_hits * times->slow_hit +
		    (double)counts.reread_hits * times->reread_hit +
		    (double)counts.unread_hits * times->unread_hit;

	for (int step = 0; step < PROBESTAT_NR_STEPS; step++) {
		overhead.hits += counts.hits[step];
		ns += (double)counts.hits[step] * times->hit[step];
	}
	for (int kprobe = 0; kprobe < PROBESTAT_NR_KPROBES; kprobe++) {
		overhead.hits += 2 * counts.kernel_calls[kprobe];
		ns += (double)counts.kernel_calls[kprobe] * times->kernel_call[kprobe];
	}
	overhead.traps = overhead.hits + counts.hits[PROBESTAT_STEP_SINGLE];
	overhead.ns = llround(ns) + counts.reread_ns;
	return overhead;
}

double session_get_hit_ns(const struct session *session, const struct overhead *overhead)
{
	return overhead->hits ? (double)overhead->ns / (double)overhead->hits :
				session->calibration.times.hit[PROBESTAT_STEP_KERNEL];
}

/*
 * perf's scheduler hooks stay enabled for a second after its last event is closed.  If this fails,
 * the first counter waits for them.
 */
static void *wake_perf(void *unused)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
	};

	close(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
	return unused;
}

/* The system's first counter and its first uprobe each wait for a grace period.  They share one. */
void run_site_trial(void)
{
	struct session session = { .fd = device_open() };
	struct calibration_code routine = {};
	pthread_attr_t attributes;
	pthread_t thread;

	/* A stack of the usual size can be given a huge page, which doubles our memory. */
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 256 << 10);
	errno = pthread_create(&thread, &attributes, wake_perf, NULL);
	pthread_attr_destroy(&attributes);
	check_success(!errno);
	emit_trial(&routine, false);
	emit_trial(&routine, true);
	probe_routine(&session, &routine);
	call_repeatedly(routine.mapping, 2);
	call_repeatedly(routine.mapping + routine.function_offsets[1], 2);
	munmap(routine.mapping, routine.length);
	close(session.fd);
	pthread_join(thread, NULL);
}
