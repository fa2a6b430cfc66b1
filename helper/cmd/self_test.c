// SPDX-License-Identifier: GPL-2.0
/*
 * The code is a copy of this for each routine that is called:
 *
 *	leaf:	16 times { store at address; address += stride }
 *	outer(address, stride, count):	count times { leaf() }
 *
 * Its instructions, branches and page faults are known.  For another event, the truth is a share of
 * a much longer call, which divides the error of its one hit.
 */
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/measure.h"
#include "cmd/self_test.h"
#include "runtime/arch/native.h"
#include "runtime/session/core_types.h"
#include "runtime/session/counters.h"
#include "runtime/session/run.h"

#define STORES_PER_LEAF 16
#define CALL_COUNT 32
#define LEAF_CALLS 16
/* A bound does not cover every interrupt, or a change of the CPU's speed after the calibration. */
#define MAX_ATTEMPTS 5
/* A percentile comes from a histogram. */
#define PERCENTILE_ERROR (1.0 / 64)

#define LEAF_CODE CODE_LEAF_BODY CODE_LEAF_RETURN
#define OUTER_OFFSET (sizeof(LEAF_CODE) - 1)
#define COPY_SIZE 64

/* Each core type has probes of its own: the routines, and then these. */
enum {
	PROBE_FAULTING_LEAF = NR_ROUTINES,
	PROBE_REFERENCE,
	NR_PROBES
};

const char *const routine_names[NR_ROUTINES] = { "alone", "nested", "leaf", "faults",
						 "nested-faults" };

/* By probe.  A leaf is in the copy of the probe before it. */
static const struct routine {
	u16 leaf_calls; /* 0 for the leaf itself */
	bool has_faults;
} routines[NR_PROBES] = {
	[ROUTINE_ALONE] = { LEAF_CALLS, false },
	[ROUTINE_NESTED] = { LEAF_CALLS, false },
	[ROUTINE_FAULTS] = { 2, true },
	[ROUTINE_NESTED_FAULTS] = { 2, true },
	[PROBE_REFERENCE] = { 64 * LEAF_CALLS, false },
};

struct test_run {
	struct options options;
	struct measurement measurement;
	u8 *code;
	char *data;
	size_t data_size;
	size_t type_count;
	struct core_type {
		const struct pmu *pmu; /* NULL if sysfs names none */
		int cpu; /* on which it was measured */
	} types[PROBESTAT_MAX_PMUS];
};

static void add_site(struct plan_file *file, u32 probe, size_t offset, u8 kind)
{
	bool is_return = kind == PROBESTAT_ACTION_RETURN;

	*vec_add(&file->sites) = (struct probestat_site){ .offset = offset, .nr_actions = 1 };
	/* On Arm neither function has a frame, so the outer one claims a higher one. */
	*vec_add(&file->actions) = (struct probestat_action){
		.kind = kind,
		.flags = PROBESTAT_ACTION_RETURN_UNKNOWN |
			 (is_return ? PROBESTAT_ACTION_BRANCH : 0),
		.frame_reg = STACK_POINTER_REG,
		.frame_offset = routines[probe % NR_PROBES].leaf_calls ? 32 : 16,
		.probe = probe,
		.function = probe,
		.adjust = is_return,
	};
}

static void add_function(struct plan_file *file, u32 probe, size_t offset, size_t body_size)
{
	add_site(file, probe, offset, PROBESTAT_ACTION_ENTER);
	add_site(file, probe, offset + body_size, PROBESTAT_ACTION_RETURN);
}

static void *map_or_die(size_t size, int protection, int flags, int fd)
{
	/* NOLINTNEXTLINE(*.StdCLibraryFunctions): there is at least one core type, so size > 0 */
	void *address = mmap(NULL, size, protection, MAP_PRIVATE | flags, fd, 0);

	if (address == MAP_FAILED)
		die_errno("cannot map the routines of the self-test");
	return address;
}

/* Makes the plan, with a copy of the code for each probe, and maps the code and its data. */
static void create_routines(struct test_run *run)
{
	static const char copy[COPY_SIZE] = LEAF_CODE CODE_OUTER_BODY CODE_OUTER_RETURN;
	struct plan *plan = &run->measurement.plan;
	struct plan_file *file = vec_add(&plan->files);
	u32 probe_count = NR_PROBES * run->type_count;

	file->path = "probestat-self-test";
	file->fd = memfd_create(file->path, MFD_CLOEXEC);
	for (u32 probe = 0; probe < probe_count; probe++) {
		size_t offset = (size_t)probe * COPY_SIZE;

		if (file->fd < 0 || write(file->fd, copy, COPY_SIZE) != COPY_SIZE)
			die_errno("cannot write the routines of the self-test");
		vec_add(&plan->probes)->name = file->path;
		if (!routines[probe % NR_PROBES].leaf_calls)
			continue;
		if (!routines[(probe + 1) % NR_PROBES].leaf_calls)
			add_function(file, probe + 1, offset, sizeof(CODE_LEAF_BODY) - 1);
		add_function(file, probe, offset + OUTER_OFFSET, sizeof(CODE_OUTER_BODY) - 1);
	}
	run->code = map_or_die((size_t)probe_count * COPY_SIZE, PROT_READ | PROT_EXEC, 0, file->fd);
	run->data_size = (size_t)getpagesize() * routines[ROUTINE_FAULTS].leaf_calls *
			 STORES_PER_LEAF;
	run->data = map_or_die(run->data_size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS, -1);
	/* Without transparent huge pages in the kernel, this fails and is not needed. */
	madvise(run->data, run->data_size, MADV_NOHUGEPAGE);
}

static void call_routines(const struct test_run *run, size_t type)
{
	u8 *code = run->code + type * NR_PROBES * COPY_SIZE;

	for (size_t probe = 0; probe < NR_PROBES; probe++) {
		const struct routine *routine = &routines[probe];
		void (*outer)(char *address, size_t stride,
			      size_t count) = (void *)(code + probe * COPY_SIZE + OUTER_OFFSET);

		for (int call = 0; call < CALL_COUNT && routine->leaf_calls; call++) {
			*(volatile char *)run->data = 0;
			if (routine->has_faults)
				madvise(run->data, run->data_size, MADV_DONTNEED);
			outer(run->data, routine->has_faults ? getpagesize() : 0,
			      routine->leaf_calls);
		}
	}
}

/* What a routine counts: once in the leaf, for each call of the leaf, and once in the caller. */
struct known_counts {
	u8 leaf, per_call, outer;
};

static const struct known_counts instructions = { 4 * STORES_PER_LEAF + 2, 3, 2 };

static double get_count(struct known_counts counts, u32 probe)
{
	u32 calls = routines[probe].leaf_calls;

	return calls ? calls * (counts.leaf + counts.per_call) + counts.outer : counts.leaf;
}

/* Returns the true count of @def in @probe, or NAN.  @reference is its mean in PROBE_REFERENCE. */
static double get_known_count(const struct probestat_counter *def, u32 probe, double reference)
{
	const struct known_counts branches = { STORES_PER_LEAF + 1, 2, 1 };
	/* Some Arm PMUs count only the branches that are taken. */
	const struct known_counts taken_branches = { STORES_PER_LEAF, 2, 0 };
	const struct known_counts faults = { routines[probe].has_faults ? STORES_PER_LEAF : 0, 0,
					     0 };

	if (def->flags & PROBESTAT_COUNTER_INSTRUCTIONS)
		return get_count(instructions, probe);
	if (def->flags & PROBESTAT_COUNTER_BRANCHES) {
		bool counts_all = get_count(branches, PROBE_REFERENCE) - reference <
				  reference - get_count(taken_branches, PROBE_REFERENCE);

		return get_count(counts_all ? branches : taken_branches, probe);
	}
	if (def->events[0].type == PERF_TYPE_SOFTWARE &&
	    def->events[0].config == PERF_COUNT_SW_PAGE_FAULTS)
		return get_count(faults, probe);
	return NAN;
}

/* NULL if most calls of @probe were not measured. */
static const struct summary *get_summary(const struct report_probe *probe, size_t event)
{
	const struct hit_stats *stats = &probe->stats;

	return 2 * stats->measured > stats->hits ? &stats->events[event] : NULL;
}

/* @probes are those of one core type. */
static struct routine_result evaluate_routine(const struct measurement *measurement, size_t event,
					      const struct report_probe *probes, u32 probe)
{
	const struct probestat_counter *def = &measurement->session.counters.defs[event];
	const struct summary *reference = get_summary(&probes[PROBE_REFERENCE], event);
	const struct summary *summary = get_summary(&probes[probe], event);
	struct routine_result result = { .value = NAN };
	double share;

	if (!summary || !reference)
		return result;
	result = (struct routine_result){ get_known_count(def, probe, reference->mean),
					  summary->mean, summary->error, summary->stddev };
	if (measurement->events[event].exact) {
		/* Every call must be right. */
		result.value = (double)summary->min != result.expected ? summary->min :
									 summary->max;
	} else if (routines[probe].has_faults) {
		/* What a fault adds to any other event is not known. */
		result.expected = NAN;
	} else if (isnan(result.expected)) {
		/* Medians, which a preemption does not move. */
		share = get_count(instructions, probe) / get_count(instructions, PROBE_REFERENCE);
		result.expected = share * (double)reference->p50;
		result.value = (double)summary->p50;
		result.bound = summary->call_error + share * reference->call_error +
			       PERCENTILE_ERROR * (result.value + result.expected);
	}
	return result;
}

static double get_hit_cost(const struct session *session, size_t event, int cpu)
{
	vec_for_each(type, &session->core_type_costs) {
		const struct probestat_costs *costs = &type->costs[event];

		if (!type->cpus.nr || cpu_list_contains(&type->cpus, cpu))
			return (double)(costs->open_cost[PROBESTAT_STEP_MODULE] +
					costs->close_cost[PROBESTAT_STEP_MODULE]) /
			       (2 << PROBESTAT_COST_FRACTION_BITS);
	}
	return NAN;
}

static void check_hit_counts(const struct report *report)
{
	for (size_t probe = 0; probe < report->probes.nr; probe++) {
		const struct routine *routine = &routines[probe % NR_PROBES];
		u64 hits = report->probes.items[probe].stats.hits, expected = CALL_COUNT;

		if (!routine->leaf_calls)
			expected *= routine[-1].leaf_calls;
		if (hits != expected)
			die("probe %zu has %llu hits for %llu calls", probe, hits, expected);
	}
}

/* Whether @result needs no further attempt.  An exact event gets only one. */
static bool is_final(const struct event_result *result)
{
	return result->passed || result->exact || result->attempts == MAX_ATTEMPTS;
}

static void update_result(struct event_result *result, const struct test_run *run,
			  const struct report *report, size_t event, size_t type)
{
	const struct pmu *pmu = run->types[type].pmu;

	snprintf(result->core_type, sizeof(result->core_type), "%s", pmu ? pmu->name : "");
	snprintf(result->name, sizeof(result->name), "%s", report->events[event].name);
	result->nanoseconds = report->events[event].nanoseconds;
	result->exact = report->events[event].exact;
	result->hit_cost = get_hit_cost(&run->measurement.session, event, run->types[type].cpu);
	result->attempts++;
	result->passed = true;
	for (u32 probe = 0; probe < NR_ROUTINES; probe++) {
		result->routines[probe] = evaluate_routine(&run->measurement, event,
							   &report->probes.items[type * NR_PROBES],
							   probe);
		result->passed &= is_within_bound(&result->routines[probe]);
	}
}

/*
 * Runs one session, whose first counter is event @first_event of each core type in @test.  Returns
 * whether all its results are final.
 */
static bool run_attempt(struct test_run *run, struct self_test *test, size_t first_event)
{
	struct session *session = &run->measurement.session;
	size_t events_per_type = test->event_count / run->type_count, type = 0;
	bool are_all_final = true;
	struct report report;

	measure_prepare_plan(&run->measurement);
	session->stop_ns = 0;
	session_restart(session);
	for_each_core_type(iterator, NULL) {
		if (type == run->type_count)
			break;
		run->types[type] = (struct core_type){ iterator.pmu, sched_getcpu() };
		call_routines(run, type++);
	}
	session_stop(session);
	measure_build(&run->measurement, NULL, &report);
	check_hit_counts(&report);

	for (type = 0; type < run->type_count; type++) {
		struct event_result *result = &test->events[type * events_per_type + first_event];

		for (size_t event = 0; event < report.nr_events; event++, result++) {
			if (!is_final(result))
				update_result(result, run, &report, event, type);
			are_all_final &= is_final(result);
		}
	}
	test->hit_ns = test->hit_ns ?: session->calibration.times.hit[PROBESTAT_STEP_KERNEL];
	test->can_emulate = session_get_status(session).out_features & PROBESTAT_FEATURE_EMULATE;
	report_free(&report);
	session_finish(session);
	return are_all_final;
}

void run_self_test(void *context)
{
	/* The default events have a session to themselves, as in stat. */
	static struct counters sets[2];
	static struct test_run run;
	struct self_test *test = context;
	size_t first_event = 0;

	run.options.command = CMD_STAT;
	*vec_add(&run.options.target.tids) = getpid();
	run.measurement.options = &run.options;
	session_set_target(&run.measurement.session, &run.options.target);
	for_each_core_type(iterator, NULL)
		run.type_count += run.type_count < ARRAY_SIZE(run.types);
	create_routines(&run);
	run_site_trial();

	counters_choose_defaults(&sets[0], false);
	if (event_is_hardware(&sets[0].defs[0].events[0]))
		counters_add_available(&sets[1], "branches,page-faults");
	test->event_count = run.type_count * (sets[0].nr + sets[1].nr);
	for (size_t i = 0; i < ARRAY_SIZE(sets) && sets[i].nr; i++) {
		run.measurement.session.counters = sets[i];
		while (!run_attempt(&run, test, first_event))
			;
		first_event += sets[i].nr;
	}
}
