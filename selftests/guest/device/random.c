// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded random ioctls from two threads at once, each a valid call with some fields mutated.  Sites
 * stay on real instructions, so the probed code must keep working.  SEED and IOCTLS set the run.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define NR_COMMANDS 16
#define CALLS_PER_SESSION 200
#define NR_FETCH 8

struct driver {
	__u64 seed;
	long succeeded[NR_COMMANDS];
	long invalid_results;
	long wrong_results;
	pthread_t thread;
};

static int session, program;
static long nr_ioctls;
static pthread_barrier_t barrier;

static int get_random_below(struct driver *driver, __u32 limit)
{
	return get_random(&driver->seed) % limit;
}

static __u32 get_boundary_value(struct driver *driver)
{
	switch (get_random_below(driver, 4)) {
	case 0:
		return 1U << get_random_below(driver, 32);
	case 1:
		return -get_random_below(driver, 3);
	default:
		return get_random_below(driver, 12);
	}
}

static void mutate_fields(struct driver *driver, void *data, size_t size)
{
	while (!get_random_below(driver, 3))
		((__u32 *)data)[get_random_below(driver, size / sizeof(__u32))] =
			get_boundary_value(driver);
}

static void make_fetch(struct driver *driver, struct probestat_fetch *fetch)
{
	static const __u16 ops[] = { PROBESTAT_FETCH_REG,     PROBESTAT_FETCH_STORE,
				     PROBESTAT_FETCH_IP,      PROBESTAT_FETCH_STRING,
				     PROBESTAT_FETCH_VAR,     PROBESTAT_FETCH_KEEP,
				     PROBESTAT_FETCH_COUNTER, PROBESTAT_FETCH_KEEP };

	for (int i = 0; i < NR_FETCH; i++)
		fetch[i] = (struct probestat_fetch){ .op = ops[i], .arg = i == 3 };
	mutate_fields(driver, fetch, NR_FETCH * sizeof(*fetch));
}

static int send_mutated(struct driver *driver, int command, void *argument, size_t size)
{
	*(__u32 *)argument = size;
	mutate_fields(driver, argument, size);
	return request(session, PROBESTAT_IOC(command), argument);
}

static int send_config(struct driver *driver, int command)
{
	struct probestat_config config = {
		.size = sizeof(config),
		.flags = get_random_below(driver, 16) |
			 get_random_below(driver, 2) * PROBESTAT_CONFIG_INTERVALS |
			 get_random_below(driver, 2) * PROBESTAT_CONFIG_TREE |
			 get_random_below(driver, 2) * PROBESTAT_CONFIG_WINDOWS,
		.max_calls = get_random_below(driver, 2) * get_random_below(driver, 5),
		.max_groups = get_random_below(driver, 4),
		.ring_size = 1 << 16,
		.keys = { get_random_below(driver, PROBESTAT_KEY_VAR + 1),
			  get_random_below(driver, 2) * PROBESTAT_KEY_VAR },
	};

	mutate_fields(driver, &config, offsetof(struct probestat_config, ring_size));
	return request(session, PROBESTAT_IOC(command), &config);
}

static int send_counter(struct driver *driver, int command)
{
	struct probestat_counter counter = {
		.flags = get_random_below(driver, 64),
		.nr_events = 1 + get_random_below(driver, 2),
		.events = { { .type = PERF_TYPE_SOFTWARE,
			      .config = 2 + get_random_below(driver, 4) },
			    { .type = PERF_TYPE_SOFTWARE, .config = 2 } },
		.period = !get_random_below(driver, 8),
	};

	return send_mutated(driver, command, &counter, sizeof(counter));
}

static int send_probes(struct driver *driver, int command)
{
	struct probestat_fetch fetch[NR_FETCH];
	struct probestat_probe probes[3];
	struct probestat_probes batch = {
		.probes = { (uintptr_t)probes, 3, sizeof(*probes) },
		.fetch = { (uintptr_t)fetch, NR_FETCH, sizeof(*fetch) },
	};

	for (int i = 0; i < 3; i++)
		probes[i] = (struct probestat_probe){
			.kind = get_random_below(driver, 4) ? PROBESTAT_PROBE_SPAN :
							      get_random_below(driver, 4),
			.flags = get_random_below(driver, 2),
			.nr_vars = 2,
			.filter = { get_random_below(driver, 16) ? 4 : 0,
				    2 * get_random_below(driver, 3) },
			.retval = { 0, 2 * get_random_below(driver, 2) },
			.string_size = { 0, 16 },
		};
	make_fetch(driver, fetch);
	mutate_fields(driver, probes, sizeof(probes));
	return send_mutated(driver, command, &batch, sizeof(batch));
}

static int send_sites(struct driver *driver, int command)
{
	struct probestat_fetch fetch[NR_FETCH];
	struct test_sites test_sites;

	describe_test_sites(&test_sites, program);
	for (int i = 0; i < 4; i++) {
		struct probestat_action *action = &test_sites.actions[i];

		action->fetch.count = 2 * get_random_below(driver, 3);
		if (!get_random_below(driver, 3)) {
			action->kind = get_random_below(driver, PROBESTAT_NR_ACTIONS);
			action->flags ^= 1 << get_random_below(driver, 12);
			action->probe = get_random_below(driver, 2);
		}
	}
	make_fetch(driver, fetch);
	mutate_fields(driver, test_sites.actions, sizeof(test_sites.actions));
	test_sites.request.fetch = (struct probestat_array){ (uintptr_t)fetch, NR_FETCH,
							     sizeof(*fetch) };
	/* Not the array of sites, which could come to hold other offsets. */
	mutate_fields(driver, &test_sites.request.actions, 2 * sizeof(struct probestat_array));
	return request(session, PROBESTAT_IOC(command), &test_sites.request);
}

static int send_stats(struct driver *driver, int command)
{
	static thread_local char buffer[1 << 16];
	struct probestat_stats stats = { .size = sizeof(stats), .buffer = (uintptr_t)buffer };

	stats.length = get_random_below(driver, 2) ? (int)sizeof(buffer) :
						     get_random_below(driver, 512);
	if (read(session, buffer, stats.length) > (ssize_t)stats.length)
		driver->invalid_results++;
	return request(session, PROBESTAT_IOC(command), &stats);
}

static int send_rows(struct driver *driver, int command)
{
	static thread_local char buffer[1 << 16];
	struct probestat_row_id ids[2] = {
		{ .probe = get_random_below(driver, 4), .flags = get_random_below(driver, 4) },
		{ .flags = get_random_below(driver, 2) * PROBESTAT_ROW_NODE,
		  .keys = { get_random_below(driver, 4) } }
	};
	struct probestat_rows rows = {
		.size = sizeof(rows),
		.flags = get_random_below(driver, 2),
		.kind = get_random_below(driver, PROBESTAT_ROWS_NODES + 1),
		.buffer = (uintptr_t)buffer,
		.length = get_random_below(driver, 2) ? (int)sizeof(buffer) :
							get_random_below(driver, 512),
		.ids = { (uintptr_t)ids, 2, sizeof(*ids) },
	};

	mutate_fields(driver, ids, sizeof(ids));
	mutate_fields(driver, &rows.next, sizeof(rows.next));
	return request(session, PROBESTAT_IOC(command), &rows);
}

static int send_restriction(struct driver *driver, int command)
{
	__u32 cpu = get_random_below(driver, 3);
	struct probestat_restriction restriction = {
		.cgroup_fd = -1,
		.cpus = { (uintptr_t)&cpu, 1, sizeof(cpu) },
	};

	return send_mutated(driver, command, &restriction, sizeof(restriction));
}

static int send_windows(struct driver *driver, int command)
{
	struct probestat_window window = {
		.probe = get_random_below(driver, NR_TEST_PROBES),
		.op = get_random_below(driver, PROBESTAT_WINDOW_DISABLE + 1),
		.max_hits = get_random_below(driver, 4),
	};
	struct probestat_windows windows = {
		.size = sizeof(windows),
		.flags = get_random_below(driver, 2),
		.windows = { (uintptr_t)&window, 1, sizeof(window) },
	};

	/* Not the array itself, to which the module writes. */
	mutate_fields(driver, &window, sizeof(window));
	return request(session, PROBESTAT_IOC(command), &windows);
}

static int send_plain(struct driver *driver, int command)
{
	__u32 argument[64] = {};
	int result;

	/* All zeroes is a good call, and only the start of it is worth mutating. */
	argument[0] = sizeof(argument);
	mutate_fields(driver, argument, 16);
	if (argument[0] > sizeof(argument))
		argument[0] = UINT32_MAX;
	result = request(session, PROBESTAT_IOC(command), argument);
	if (result > 0)
		close(result);
	return result;
}

static void send_one(struct driver *driver, int position)
{
	static int (*const senders[NR_COMMANDS])(struct driver *, int) = {
		[1] = send_config, [2] = send_counter, [3] = send_probes,	[4] = send_sites,
		[9] = send_stats,  [11] = send_rows,   [13] = send_restriction, [15] = send_windows,
	};
	/* Mostly in the right order, or few sessions would get as far as running. */
	int command = position < 24 && get_random_below(driver, 16) ?
			      1 + position / 4 :
			      get_random_below(driver, NR_COMMANDS);
	int result;

	if (PROBESTAT_IOC(command) == PROBESTAT_STOP && get_random_below(driver, 32))
		command = 0;
	if (position == 3 && !get_random_below(driver, 3))
		command = PROBESTAT_RESTRICT - PROBESTAT_IOC(0);
	result = (senders[command] ?: send_plain)(driver, command);
	driver->succeeded[command] += result >= 0;
	/* Codes from 512 up are the kernel's own. */
	driver->invalid_results += result <= -512;
	driver->wrong_results += caller(touch, position & 1) + jumper(touch, 0) != (position & 1);
}

static void *run_driver(void *argument)
{
	struct driver *driver = argument;

	for (long sent = 0; sent < nr_ioctls; sent += 2 * CALLS_PER_SESSION) {
		if (pthread_barrier_wait(&barrier)) {
			close(session);
			session = open_session();
		}
		pthread_barrier_wait(&barrier);
		for (int i = 0; i < CALLS_PER_SESSION; i++)
			send_one(driver, i);
	}
	return nullptr;
}

int main(void)
{
	struct driver drivers[2] = { { .seed = get_setting("SEED", 1) },
				     { .seed = ~get_setting("SEED", 1) } };
	int keepalive_session = open_session(), never_succeeded = 0;

	/* These keep perf from patching the kernel for each session. */
	for (int config = 2; config < 6; config++)
		add_counter(keepalive_session, PERF_TYPE_SOFTWARE, config, 0);
	nr_ioctls = get_setting("IOCTLS", 6000);
	program = open("/proc/self/exe", O_RDONLY);
	session = open_session();
	pthread_barrier_init(&barrier, nullptr, 2);
	pthread_create(&drivers[1].thread, nullptr, run_driver, &drivers[1]);
	run_driver(&drivers[0]);
	pthread_join(drivers[1].thread, nullptr);
	close(session);

	/* Few of the sessions come to have a caller's file. */
	for (int i = 0; i < NR_COMMANDS; i++)
		never_succeeded += PROBESTAT_IOC(i) != PROBESTAT_GET_FILE &&
				   !drivers[0].succeeded[i] && !drivers[1].succeeded[i];
	note("%ld ioctls; %ld sessions ran", nr_ioctls,
	     drivers[0].succeeded[6] + drivers[1].succeeded[6]);
	is(never_succeeded, 0, "each ioctl succeeds at least once");
	is(drivers[0].invalid_results + drivers[1].invalid_results, 0,
	   "every result is one that users may see");
	is(drivers[0].wrong_results + drivers[1].wrong_results, 0, "the probed code kept working");
	check(is_test_code_unmodified(), "no breakpoint is left");
	return finish();
}
