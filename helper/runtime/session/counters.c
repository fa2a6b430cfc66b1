// SPDX-License-Identifier: GPL-2.0
/* Adds counters to a session, and explains failures. */
#include <errno.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include "runtime/events/host_events.h"
#include "runtime/session/core_types.h"
#include "runtime/session/counters.h"

#define DOMAINS (PROBESTAT_COUNTER_HOST | PROBESTAT_COUNTER_GUEST)
#define EXCLUDED_MODES                                                       \
	(PROBESTAT_COUNTER_EXCLUDE_USER | PROBESTAT_COUNTER_EXCLUDE_KERNEL | \
	 PROBESTAT_COUNTER_EXCLUDE_HV)

/* The symbolic name of an errno that creating a perf event can return. */
static const char *get_errno_name(u32 error)
{
	static const struct {
		u8 error;
		char name[11];
	} names[] = {
		{ EPERM, "EPERM" },	      { ENOENT, "ENOENT" }, { ESRCH, "ESRCH" },
		{ ENOMEM, "ENOMEM" },	      { EACCES, "EACCES" }, { EBUSY, "EBUSY" },
		{ ENODEV, "ENODEV" },	      { EINVAL, "EINVAL" }, { ENOSPC, "ENOSPC" },
		{ EOPNOTSUPP, "EOPNOTSUPP" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].error == error)
			return names[i].name;
	return "error";
}

static void print_field(const char *name, u64 value, bool hex)
{
	if (value)
		fprintf(stderr, hex ? "  %-16s%#llx\n" : "  %-16s%llu\n", name, value);
}

static void print_attr(const struct probestat_counter *def, const struct probestat_event *event)
{
	__autofree char *name = escape_controls(def->name);
	bool frequency = def->flags & PROBESTAT_COUNTER_FREQUENCY;

	fprintf(stderr, "perf_event_attr for %s:\n", name);
	print_field("type", event->type, false);
	print_field("config", event->config, true);
	print_field("config1", event->config1, true);
	print_field("config2", event->config2, true);
	print_field(frequency ? "sample_freq" : "sample_period", def->period, false);
	print_field("pinned", 1, false);
	print_field("exclude_user", !!(def->flags & PROBESTAT_COUNTER_EXCLUDE_USER), false);
	print_field("exclude_kernel", !!(def->flags & PROBESTAT_COUNTER_EXCLUDE_KERNEL), false);
	print_field("exclude_hv", !!(def->flags & PROBESTAT_COUNTER_EXCLUDE_HV), false);
	print_field("exclude_idle", !!(def->flags & PROBESTAT_COUNTER_EXCLUDE_IDLE), false);
	print_field("exclude_host", (def->flags & DOMAINS) == PROBESTAT_COUNTER_GUEST, false);
	print_field("exclude_guest", (def->flags & DOMAINS) == PROBESTAT_COUNTER_HOST, false);
	print_field("freq", frequency, false);
	print_field("precise_ip", def->precise, false);
}

static void print_result(pid_t pid, int cpu, u32 error)
{
	fprintf(stderr, "  pid %d  cpu %d  result ", pid, cpu);
	if (error)
		fprintf(stderr, "-%u (%s)\n", error, get_errno_name(error));
	else
		fputs("0 (ok)\n", stderr);
}

/* An empty list stands for all CPUs. */
static bool is_listed(const cpu_list *cpus, u32 cpu)
{
	return !cpus->nr || cpu_list_contains(cpus, cpu);
}

static void print_results(const struct session *session, size_t index, u32 error)
{
	const struct probestat_counter *def = &session->counters.defs[index];
	const cpu_list shared_cpus = { (u32 *)(uintptr_t)def->cpus.address, def->cpus.count, 0 };
	const struct target *target = session->target;

	if (def->flags & PROBESTAT_COUNTER_PER_CPU) {
		for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
			__autofree char *online =
				read_first_line("%s/devices/system/cpu/cpu%d/online", sysfs_root,
						cpu);

			if ((!online || *online == '1') &&
			    is_listed(shared_cpus.nr ? &shared_cpus : &target->cpus, cpu))
				print_result(-1, cpu, error);
		}
		return;
	}
	vec_for_each(pid, &target->pids)
		print_result(*pid, -1, error);
	vec_for_each(tid, &target->tids)
		print_result(*tid, -1, error);
	if (!target_get_pid(target))
		print_result(target->all ? -1 : session->child, -1, error);
}

static void print_counter_debug(const struct session *session, size_t index, u32 error)
{
	struct probestat_counter def = session->counters.defs[index];

	for (u32 i = 0; i < counter_count_events(&def) && session->debug; i++) {
		print_attr(&def, counter_get_event(&def, i));
		print_results(session, index, error);
	}
}

void session_debug_counters(const struct session *session)
{
	for (size_t i = 0; i < session->counters.nr && session->debug; i++)
		print_counter_debug(session, i, session_get_status(session).out_errors[i]);
}

/*
 * As in perf, a hardware event leaves out guests unless a modifier says otherwise.  Apple's PMU
 * requires that, and AMD's IBS and some Arm PMUs refuse it.
 */
static int add_counter(struct session *session, struct probestat_counter *def)
{
	if (!(def->flags & DOMAINS) && event_is_hardware(&def->events[0])) {
		int error;

		def->flags |= PROBESTAT_COUNTER_HOST;
		error = session_ioctl(session, PROBESTAT_ADD_COUNTER, def);
		if (error)
			def->flags &= ~PROBESTAT_COUNTER_HOST;
		if (error != EINVAL && error != EOPNOTSUPP)
			return error;
	}
	return session_ioctl(session, PROBESTAT_ADD_COUNTER, def);
}

/* Removes from @def the events that their core types lack, unless all do.  Returns if any did. */
static bool drop_missing_events(struct probestat_counter *def)
{
	u32 old_count = def->nr_events, count = 0;

	for (u32 i = 0; i < old_count; i++) {
		struct probestat_counter single = { .nr_events = 1, .events[0] = def->events[i] };
		struct session trial = { .fd = device_open() };
		int error = add_counter(&trial, &single);

		close(trial.fd);
		/* x86 gives EINVAL for a cache operation that makes no sense on a core type. */
		if (error != ENOENT && error != EINVAL)
			def->events[count++] = def->events[i];
	}
	def->nr_events = count ?: old_count;
	return def->nr_events < old_count;
}

int session_try_counter(struct session *session, struct probestat_counter *def, const char *name)
{
	int error;

	snprintf(def->name, sizeof(def->name), "%s", name);
	error = add_counter(session, def);
	if (error && def->nr_events > 1 && event_is_hardware(&def->events[0]) &&
	    drop_missing_events(def))
		error = add_counter(session, def);
	return error;
}

/* Whether @session takes @def with the flags in @toggled inverted.  It then has that counter. */
static bool accepts_variant(struct session *session, struct probestat_counter def, u32 toggled)
{
	def.flags ^= toggled;
	return !session_try_counter(session, &def, "variant");
}

/* Intel gives its top-down metrics the event 0 and a umask from 0x80, on a PMU that has slots. */
static bool is_topdown_metric(const struct probestat_event *event)
{
	const struct pmu *pmu = pmu_find_by_type(event->type);
	struct probestat_event slots = {};

	return pmu && (event->config & 0x80ff) == 0x8000 && pmu_set_alias(pmu, "slots", &slots);
}

/* PMUs give the same errno for many causes, so this tries variants of @def on @session. */
static const char *find_counter_hint(struct session *session, struct probestat_counter def,
				     int error)
{
	if (def.flags & WALL_CLOCK_FLAGS && def.period)
		return "only time on a CPU can be sampled; use cpu-clock, or count it with stat";
	if (error == ENOSPC)
		return "it does not fit on the PMU beside those before it; count it separately";
	if (event_is_hardware(&def.events[0]) && !count_core_pmus())
		return "this machine has no hardware PMU, as is usual in a virtual one; use\n"
		       "software events, such as -e task-clock,page-faults";
	if (error == EBUSY)
		return "another tool has exclusive use of the PMU; stop that first";
	if (is_topdown_metric(&def.events[0]))
		return "a top-down metric needs a perf event group, which a module cannot create";
	if (def.flags & PROBESTAT_COUNTER_EXCLUDE_IDLE &&
	    accepts_variant(session, def, PROBESTAT_COUNTER_EXCLUDE_IDLE))
		return "its PMU cannot leave out idle time; drop the modifier I";
	if (def.flags & DOMAINS && accepts_variant(session, def, def.flags & DOMAINS))
		return "its PMU cannot tell guests from the host; drop the modifiers G and H";
	if (def.flags & EXCLUDED_MODES && accepts_variant(session, def, def.flags & EXCLUDED_MODES))
		return "its PMU cannot tell user mode from the kernel; give the modifier :ukh";
	if (!(def.flags & PROBESTAT_COUNTER_PER_CPU) &&
	    accepts_variant(session, def, PROBESTAT_COUNTER_PER_CPU))
		return "its PMU does not count for each thread; give it to --cpu-event";
	if (def.precise) {
		def.precise = 0;
		if (accepts_variant(session, def, 0))
			return "its PMU cannot sample it so precisely; use the modifier P, not p";
	}
	return "this CPU or kernel does not have it; see `probestat list events`";
}

void session_add_counters(struct session *session)
{
	struct counters *counters = &session->counters;

	for (size_t i = 0; i < counters->nr; i++) {
		int error = session_try_counter(session, &counters->defs[i], counters->names[i]);

		if (!error)
			continue;
		print_counter_debug(session, i, error);
		die("cannot count '%s': %s (%s)\n%s", counters->names[i], get_errno_name(error),
		    strerror(error), find_counter_hint(session, counters->defs[i], error));
	}
}

static void select_serving_cpus(struct probestat_counter *def, const cpu_list *target_cpus)
{
	cpu_list cpus = pmu_find_serving_cpus(pmu_find_by_type(def->events[0].type), target_cpus);

	def->cpus.address = (uintptr_t)cpus.items;
	def->cpus.count = cpus.nr;
}

void session_prepare_counters(struct session *session)
{
	const struct target *target = session->target;
	struct counters *counters = &session->counters;

	for (size_t i = 0; i < counters->nr; i++)
		if (counters->defs[i].cpus.count > 1 && target && target->cpus.nr)
			select_serving_cpus(&counters->defs[i], &target->cpus);
	if (count_core_pmus() < 2)
		return;
	for_each_core_type(iterator, target) {
		struct session trial = *session;

		trial.config = (struct probestat_config){};
		session_open(&trial);
		session_add_counters(&trial);
		close(trial.fd);
	}
}

/* Returns a bit for each of @candidates that some core type lacks, or has no room for. */
static u32 find_uncountable(const struct counters *candidates)
{
	u32 uncountable_mask = 0;

	for_each_core_type(iterator, NULL) {
		struct session trial = { .fd = device_open() };

		for (size_t i = 0; i < candidates->nr; i++) {
			struct probestat_counter def = candidates->defs[i];

			if (!(uncountable_mask & BIT(i)) && add_counter(&trial, &def))
				uncountable_mask |= BIT(i);
		}
		close(trial.fd);
	}
	return uncountable_mask;
}

void counters_add_available(struct counters *counters, const char *list)
{
	struct counters candidates = *counters;
	u32 uncountable_mask;

	events_parse(&candidates, list, false);
	uncountable_mask = find_uncountable(&candidates);
	for (size_t i = 0; i < candidates.nr; i++) {
		if (!(uncountable_mask & BIT(i)))
			events_parse(counters, candidates.names[i], false);
		free(candidates.names[i]);
	}
}

void counters_choose_defaults(struct counters *counters, bool count_both_modes)
{
	if (count_core_pmus())
		counters_add_available(counters, count_both_modes ? "{" DEFAULT_HARDWARE_EVENTS
								    "}:uk" :
								    DEFAULT_HARDWARE_EVENTS);
	if (!counters->nr)
		events_parse(counters, DEFAULT_SOFTWARE_EVENTS, false);
	events_parse(counters, DEFAULT_LAST_EVENT, false);
}

void session_print_losses(const struct session *session)
{
	struct probestat_status status = session_get_status(session);

	if (status.out_lost_threads)
		print_notice(
			"%llu threads were not followed, and their calls are missing: memory ran\n"
			"out, or more than %d were alive at once; name fewer with -p or -t",
			status.out_lost_threads, PROBESTAT_MAX_THREADS);
	if (session->detached_threads)
		print_notice(
			"the command exited before %llu thread%s of its descendants, whose later\n"
			"events are not counted; make it wait for them, or attach to them with -p",
			session->detached_threads, session->detached_threads == 1 ? "" : "s");
	for (size_t i = 0; i < session->counters.nr; i++) {
		const struct probestat_counter *def = &session->counters.defs[i];
		const char *name = session->counters.names[i];

		if (status.out_errors[i])
			print_notice("'%s' could not be counted for some threads: %s (%s)\n"
				     "their hits are unmeasured, under no_counter",
				     name, get_errno_name(status.out_errors[i]),
				     strerror(status.out_errors[i]));
		if (def->nr_events < count_core_pmus() && event_is_hardware(&def->events[0]) &&
		    !strchr(name, '/'))
			print_notice(
				"'%s' exists on only %u of the %zu core types; nothing is measured\n"
				"on the others",
				name, def->nr_events, count_core_pmus());
		if (session->kprobes && def->flags & PROBESTAT_COUNTER_EXCLUDE_KERNEL &&
		    !strpbrk(name, ":/"))
			print_notice(
				"'%s' counted only user mode, so it is 0 in kernel functions;\n"
				"write '%s:uk' to count both modes",
				name, name);
	}
}
