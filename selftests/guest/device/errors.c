// SPDX-License-Identifier: GPL-2.0
/* Each way of calling the device wrongly gives its own errno.  Every case has one invalid field. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define NOBODY 65534

/* The layouts are the same for every caller, and never change but by growing. */
static const struct {
	unsigned long number;
	__u32 size;
	__u32 built_size;
} commands[] = {
	{ PROBESTAT_GET_STATUS, 136, offsetof(struct probestat_status, out_overhead) },
	{ PROBESTAT_CONFIGURE, 40, offsetof(struct probestat_config, slowest) },
	{ PROBESTAT_ADD_COUNTER, 280, offsetof(struct probestat_counter, cpus) },
	{ PROBESTAT_ADD_PROBES, 40, sizeof(struct probestat_probes) },
	{ PROBESTAT_ADD_SITES, 64, sizeof(struct probestat_sites) },
	{ PROBESTAT_ADD_TARGET, 16, sizeof(struct probestat_target) },
	{ PROBESTAT_START, 8, sizeof(struct probestat_control) },
	{ PROBESTAT_STOP, 8, sizeof(struct probestat_control) },
	{ PROBESTAT_READ_COUNTERS, 144, sizeof(struct probestat_reading) },
	{ PROBESTAT_GET_STATS, 32, sizeof(struct probestat_stats) },
	{ PROBESTAT_GET_FILE, 8, sizeof(struct probestat_file) },
	{ PROBESTAT_GET_ROWS, 104, sizeof(struct probestat_rows) },
	{ PROBESTAT_END_INTERVAL, 8, sizeof(struct probestat_control) },
	{ PROBESTAT_RESTRICT, 32, sizeof(struct probestat_restriction) },
	{ PROBESTAT_SET_COSTS, 80, offsetof(struct probestat_costs, removal_traps) },
	{ PROBESTAT_SET_WINDOWS, 48, sizeof(struct probestat_windows) },
	{ PROBESTAT_CALIBRATE, 16, sizeof(struct probestat_calibration) },
};

#define NR_COMMANDS (sizeof(commands) / sizeof(*commands))

static int session;

static void reopen_session(void)
{
	close(session);
	session = open_session();
}

static void check_sizes(void)
{
	int wrong_layout = 0, took_short = 0, took_tail = 0, took_pointer = 0;
	__u32 argument[128] = {};

	for (size_t i = 0; i < NR_COMMANDS; i++) {
		wrong_layout += commands[i].built_size != commands[i].size;
		argument[0] = commands[i].size - 4;
		took_short += request(session, commands[i].number, argument) != -EINVAL;
		argument[0] = sizeof(argument);
		argument[127] = 1;
		took_tail += request(session, commands[i].number, argument) != -E2BIG;
		took_pointer += request(session, commands[i].number, nullptr) != -EFAULT;
	}
	is(wrong_layout, 0, "the structures have their published sizes");
	is(took_short, 0, "a short structure is EINVAL");
	is(took_tail, 0, "an unknown tail is E2BIG");
	is(took_pointer, 0, "a bad pointer is EFAULT");

	argument[127] = 0;
	is(request(session, PROBESTAT_GET_STATUS, argument), 0, "a tail of zeroes is taken");
	is(argument[1], PROBESTAT_ABI, "a request with a tail of zeroes gets its reply");
	is(request(session, PROBESTAT_IOC(NR_COMMANDS), argument), -ENOTTY,
	   "an unknown ioctl is ENOTTY");
}

/* Sends a copy of @valid with one field changed. */
#define refuses(number, valid, field, value, error)          \
	do {                                                 \
		typeof(valid) bad = (valid);                 \
		bad.field = (value);                         \
		is(request(session, number, &bad), -(error), \
		   #number " with " #field " = " #value);    \
	} while (0)

static void check_configurations(void)
{
	struct probestat_config valid = { .size = sizeof(valid) };

	refuses(PROBESTAT_CONFIGURE, valid, flags, 1U << 31, EOPNOTSUPP);
	refuses(PROBESTAT_CONFIGURE, valid, flags, PROBESTAT_CONFIG_TRACE, EINVAL);
	refuses(PROBESTAT_CONFIGURE, valid, ring_size, 4096, EINVAL);
	refuses(PROBESTAT_CONFIGURE, valid, ring_size, 3 << 16, EINVAL);
	refuses(PROBESTAT_CONFIGURE, valid, ring_size, 1U << 31, ENOSPC);
	refuses(PROBESTAT_CONFIGURE, valid, max_groups, PROBESTAT_MAX_GROUPS + 1, ENOSPC);
	refuses(PROBESTAT_CONFIGURE, valid, keys[0], PROBESTAT_KEY_VAR + 1, EINVAL);
	refuses(PROBESTAT_CONFIGURE, valid, keys[1], PROBESTAT_KEY_TID, EINVAL);
	is(configure(session, valid), 0, "a good configuration is accepted after invalid ones");
	is(configure(session, valid), -EBUSY, "a second configuration is EBUSY");
}

static void check_counters(void)
{
	struct probestat_counter valid = {
		.size = sizeof(valid),
		.nr_events = 1,
		.events = { { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK } },
	};
	int added = 0;

	refuses(PROBESTAT_ADD_COUNTER, valid, flags, 1U << 31, EOPNOTSUPP);
	refuses(PROBESTAT_ADD_COUNTER, valid, flags, PROBESTAT_COUNTER_FREQUENCY, EINVAL);
	refuses(PROBESTAT_ADD_COUNTER, valid, nr_events, 0, EINVAL);
	refuses(PROBESTAT_ADD_COUNTER, valid, nr_events, PROBESTAT_MAX_PMUS + 1, EINVAL);
	refuses(PROBESTAT_ADD_COUNTER, valid, precise, 1, EINVAL);
	refuses(PROBESTAT_ADD_COUNTER, valid, period, 100000, EINVAL);
	refuses(PROBESTAT_ADD_COUNTER, valid, events[0].reserved, 1, EINVAL);
	refuses(PROBESTAT_ADD_COUNTER, valid, events[0].type, PERF_TYPE_BREAKPOINT, EOPNOTSUPP);
	refuses(PROBESTAT_ADD_COUNTER, valid, events[0].config, 1000, ENOENT);

	memset(valid.name, 'x', sizeof(valid.name) - 1);
	refuses(PROBESTAT_ADD_COUNTER, valid, name[PROBESTAT_NAME_LEN - 1], 'x', EINVAL);
	while (!request(session, PROBESTAT_ADD_COUNTER, &valid))
		added++;
	is(added, PROBESTAT_MAX_COUNTERS, "counters are taken up to the limit");
	is(request(session, PROBESTAT_ADD_COUNTER, &valid), -ENOSPC,
	   "a counter beyond the limit is ENOSPC");
}

static void check_cpu_lists(void)
{
	static const __u32 cpus[] = { 0, 1 << 20 };
	struct probestat_event events[2] = { { .type = PERF_TYPE_SOFTWARE },
					     { .type = PERF_TYPE_BREAKPOINT } };
	struct probestat_counter shared = {
		.size = sizeof(shared),
		.flags = PROBESTAT_COUNTER_PER_CPU,
		.nr_events = PROBESTAT_MAX_PMUS,
		.events = { events[0], events[0], events[0], events[0] },
		.cpus = { (uintptr_t)cpus, 1, sizeof(*cpus) },
		.more_events = { (uintptr_t)events, 1, sizeof(*events) },
	};
	struct probestat_costs costs = { .size = sizeof(costs), .cpus = shared.cpus };

	reopen_session();
	refuses(PROBESTAT_ADD_COUNTER, shared, cpus.count, 0, EINVAL);
	refuses(PROBESTAT_ADD_COUNTER, shared, nr_events, PROBESTAT_MAX_PMUS - 1, EINVAL);
	refuses(PROBESTAT_ADD_COUNTER, shared, more_events.address, 1, EFAULT);
	refuses(PROBESTAT_ADD_COUNTER, shared, more_events.count, 2, EOPNOTSUPP);
	refuses(PROBESTAT_ADD_COUNTER, shared, more_events.count, PROBESTAT_MAX_MORE_EVENTS + 1,
		ENOSPC);
	is(request(session, PROBESTAT_ADD_COUNTER, &shared), 0, "ADD_COUNTER takes more_events");

	refuses(PROBESTAT_SET_COSTS, costs, cpus.address, 1, EFAULT);
	refuses(PROBESTAT_SET_COSTS, costs, cpus.count, 2, ENODEV);
	is(request(session, PROBESTAT_SET_COSTS, &costs), 0, "SET_COSTS takes a list of CPUs");
}

/* Changes one field of an element of the array that @batch refers to. */
#define refuses_element(number, batch, field, value, error)      \
	do {                                                     \
		typeof(field) saved = (field);                   \
		(field) = (value);                               \
		is(request(session, number, &(batch)), -(error), \
		   #number " with " #field " = " #value);        \
		(field) = saved;                                 \
	} while (0)

static void check_probes(void)
{
	struct probestat_fetch fetch = { .op = PROBESTAT_FETCH_DROP };
	struct probestat_probe two[2] = {};
	struct probestat_probes valid = {
		.size = sizeof(valid),
		.probes = { (uintptr_t)two, 2, sizeof(*two) },
		.fetch = { (uintptr_t)&fetch, 1, sizeof(fetch) },
	};
	struct probestat_stats stats = { .size = sizeof(stats) };

	refuses(PROBESTAT_ADD_PROBES, valid, reserved, 1, EINVAL);
	refuses(PROBESTAT_ADD_PROBES, valid, probes.address, 8, EFAULT);
	refuses(PROBESTAT_ADD_PROBES, valid, probes.stride, 8, EINVAL);
	refuses(PROBESTAT_ADD_PROBES, valid, probes.count, PROBESTAT_MAX_PROBES + 1, ENOSPC);
	refuses(PROBESTAT_ADD_PROBES, valid, fetch.address, 8, EFAULT);
	refuses_element(PROBESTAT_ADD_PROBES, valid, two[1].kind, PROBESTAT_PROBE_END + 1, EINVAL);
	refuses_element(PROBESTAT_ADD_PROBES, valid, two[1].flags, 1U << 31, EOPNOTSUPP);
	refuses_element(PROBESTAT_ADD_PROBES, valid, two[1].nr_vars, PROBESTAT_MAX_VARS + 1,
			EINVAL);
	refuses_element(PROBESTAT_ADD_PROBES, valid, two[1].string_size[0], 8, EINVAL);
	refuses_element(PROBESTAT_ADD_PROBES, valid, two[1].summed_vars, 1, EINVAL);
	refuses_element(PROBESTAT_ADD_PROBES, valid, two[1].signed_vars, 1, EINVAL);
	refuses_element(PROBESTAT_ADD_PROBES, valid, two[1].filter.first, 2, EINVAL);
	refuses_element(PROBESTAT_ADD_PROBES, valid, two[1].retval.count, 1, EINVAL);

	is(request(session, PROBESTAT_GET_STATS, &stats), 0, "a refused batch adds no probe");
	is(add_probes(session), 0, "a valid batch of probes is accepted");
	is(request(session, PROBESTAT_GET_STATS, &stats), -EMSGSIZE,
	   "a buffer too small for the statistics is EMSGSIZE");
	is(stats.out_length, 2 * sizeof(struct probestat_probe_status),
	   "EMSGSIZE comes with the required length");
	stats.length = stats.out_length;
	refuses(PROBESTAT_GET_STATS, stats, buffer, 8, EFAULT);
	refuses(PROBESTAT_GET_STATS, stats, flags, 1, EOPNOTSUPP);
}

static void check_sites(void)
{
	int program = open("/proc/self/exe", O_RDONLY), directory = open("/", O_RDONLY);
	int unreadable = open("/proc/self/exe", O_PATH);
	struct test_sites all;

	describe_test_sites(&all, program);
	refuses(PROBESTAT_ADD_SITES, all.request, flags, 1U << 31, EOPNOTSUPP);
	refuses(PROBESTAT_ADD_SITES, all.request, flags, PROBESTAT_SITES_KERNEL, EINVAL);
	refuses(PROBESTAT_ADD_SITES, all.request, reserved, 1, EINVAL);
	refuses(PROBESTAT_ADD_SITES, all.request, fd, -1, EBADF);
	refuses(PROBESTAT_ADD_SITES, all.request, fd, unreadable, EBADF);
	refuses(PROBESTAT_ADD_SITES, all.request, fd, directory, EINVAL);
	refuses(PROBESTAT_ADD_SITES, all.request, fd, session, EINVAL);
	refuses(PROBESTAT_ADD_SITES, all.request, actions.count, 3, EINVAL);
	refuses(PROBESTAT_ADD_SITES, all.request, sites.count, 3, EINVAL);
	refuses(PROBESTAT_ADD_SITES, all.request, sites.count, PROBESTAT_MAX_SITES + 1, ENOSPC);

#define refuses_site(field, value, error) \
	refuses_element(PROBESTAT_ADD_SITES, all.request, all.field, value, error)
	refuses_site(sites[3].offset, 1ULL << 40, EINVAL);
	refuses_site(sites[3].offset, all.sites[0].offset, EEXIST);
	refuses_site(sites[3].semaphore, 1, EINVAL);
	refuses_site(sites[3].flags, 1U << 31, EOPNOTSUPP);
	refuses_site(actions[3].kind, PROBESTAT_NR_ACTIONS, EINVAL);
	refuses_site(actions[3].kind, PROBESTAT_ACTION_POINT, EINVAL);
	refuses_site(actions[3].flags, 1 << 15, EOPNOTSUPP);
	refuses_site(actions[3].flags, PROBESTAT_ACTION_THREAD, EINVAL);
	refuses_site(actions[3].probe, NR_TEST_PROBES, EINVAL);
	refuses_site(actions[3].frame_reg, 200, EINVAL);
	refuses_site(actions[3].frame_reg, PROBESTAT_NO_FRAME, EINVAL);
	refuses_site(actions[3].fetch.count, 1, EINVAL);

	is(request(session, PROBESTAT_ADD_SITES, &all.request), 0, "good sites are taken");
	is(request(session, PROBESTAT_ADD_SITES, &all.request), -EEXIST,
	   "adding the same sites again is EEXIST");
}

static void check_order(void)
{
	struct probestat_target target = { .size = sizeof(target) };
	struct probestat_reading reading = { .size = sizeof(reading),
					     .scope = PROBESTAT_SCOPE_CPU };
	struct probestat_file file = { .size = sizeof(file) };
	char buffer[64];

	refuses(PROBESTAT_ADD_TARGET, target, kind, PROBESTAT_TARGET_ALL + 1, EINVAL);
	refuses(PROBESTAT_ADD_TARGET, target, flags, 1U << 31, EOPNOTSUPP);
	refuses(PROBESTAT_ADD_TARGET, target, pid, -1, EINVAL);
	refuses(PROBESTAT_ADD_TARGET, target, pid, INT32_MAX, ESRCH);
	refuses(PROBESTAT_ADD_TARGET, target, pid, 2, EINVAL); /* kthreadd */
	refuses(PROBESTAT_READ_COUNTERS, reading, scope, PROBESTAT_SCOPE_CPU + 1, EINVAL);
	refuses(PROBESTAT_READ_COUNTERS, reading, scope, PROBESTAT_SCOPE_THREAD, ESRCH);
	refuses(PROBESTAT_READ_COUNTERS, reading, id, INT32_MAX, ENODEV);
	refuses(PROBESTAT_GET_FILE, file, file, 0, ENOENT);
	check(read(session, buffer, sizeof(buffer)) < 0 && errno == EINVAL, "read() needs a ring");

	is(add_target(session, PROBESTAT_TARGET_PROCESS, 0), 0, "a good target is taken");
	is(add_counter(session, PERF_TYPE_SOFTWARE, 0, 0), -EBUSY, "no counter after a target");
	is(control(session, PROBESTAT_START), 0, "START succeeds");
	is(control(session, PROBESTAT_START), -EBUSY, "no second start");
	is(add_probes(session), -EBUSY, "no probe after the start");
	is(control(session, PROBESTAT_STOP), 0, "STOP succeeds");
	is(control(session, PROBESTAT_STOP), -EBUSY, "no second stop");
	is(control(session, PROBESTAT_START), -EBUSY, "no start after the stop");
	is(add_target(session, PROBESTAT_TARGET_PROCESS, 0), -EBUSY, "no target after the stop");
}

static void check_sessions(void)
{
	int more[PROBESTAT_MAX_SESSIONS], count = 0;

	while (count < PROBESTAT_MAX_SESSIONS - 1 && (more[count] = open_session()) >= 0)
		count++;
	is(count + 1, PROBESTAT_MAX_SESSIONS, "sessions open up to the limit");
	is(open_session(), -ENOSPC, "a session beyond the limit is ENOSPC");
	while (count--)
		close(more[count]);
}

static int count_allowed_as_nobody(void)
{
	struct pollfd waiting = { session, POLLIN, 0 };
	__u32 argument[128] = { sizeof(argument) };
	int allowed = 0;

	if (setuid(NOBODY))
		return 100;
	for (size_t i = 0; i < NR_COMMANDS; i++)
		allowed += request(session, commands[i].number, argument) != -EPERM;
	allowed += read(session, argument, sizeof(argument)) >= 0 || errno != EPERM;
	allowed += poll(&waiting, 1, 0) != 1 || waiting.revents != POLLERR;
	return allowed + (open_session() != -EACCES);
}

static void check_privilege(void)
{
	int status = -1;

	if (!fork())
		_exit(count_allowed_as_nobody());
	wait(&status);
	is(status, 0, "an inherited descriptor is of no use without CAP_SYS_ADMIN");
}

int main(void)
{
	session = open_session();
	check_sizes();
	check_configurations();
	check_counters();
	check_cpu_lists();
	reopen_session();
	check_probes();
	check_sites();
	check_order();
	reopen_session();
	check_sessions();
	check_privilege();
	return finish();
}
