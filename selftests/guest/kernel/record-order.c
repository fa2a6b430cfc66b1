// SPDX-License-Identifier: GPL-2.0
/*
 * The trace records of kernel calls are in order of time, also those that a worker writes.
 * needs: per-arch
 */
#include <pthread.h>
#include <sched.h>
#include <sys/sysinfo.h>

#include "functions.h"
#include "tap.h"

#define THREAD_COUNT 4
#define CALL_COUNT 200
#define RING_SIZE (1 << 16)

static int session = -1;
static pthread_barrier_t barrier;

struct stream_summary {
	__u64 record_count;
	__u64 lost_count;
	__u64 inversion_count;
	/* The records whose probe is that of the previous record. */
	__u64 repetition_count;
};

/* A worker writes the record of each point.  A handler writes those of most spans. */
static void open_tracing_session(void)
{
	struct probestat_probe probes[] = {
		{},
		{ .kind = PROBESTAT_PROBE_POINT },
		{ .kind = PROBESTAT_PROBE_POINT },
	};
	struct probestat_probes batch = {
		.size = sizeof(batch),
		.probes = { (uintptr_t)probes, 3, sizeof(*probes) },
	};
	const struct probestat_site sites[] = {
		{ .symbol = (uintptr_t)"vfs_read", .nr_actions = 1 },
		{ .symbol = (uintptr_t)"vfs_write", .nr_actions = 1 },
	};
	const struct probestat_action actions[] = {
		{ PROBESTAT_ACTION_ENTER, .probe = 0 },
		{ PROBESTAT_ACTION_POINT, .probe = 1 },
	};

	close(session);
	session = require(open_session(), "open");
	require(configure(session, (struct probestat_config){ .flags = PROBESTAT_CONFIG_TRACE,
							      .ring_size = RING_SIZE }),
		"CONFIGURE");
	require(request(session, PROBESTAT_ADD_PROBES, &batch), "ADD_PROBES");
	require(add_function_sites(session, sites, actions, 2, (struct probestat_array){}),
		"ADD_SITES");
}

static void start_tracing(void)
{
	open_tracing_session();
	start_on_self(session);
}

static void call_vfs(bool is_write, int count)
{
	int fd = open("/dev/zero", O_RDWR);
	char byte = 0;

	while (count--)
		if ((is_write ? write(fd, &byte, 1) : read(fd, &byte, 1)) != 1)
			err(1, "/dev/zero");
	close(fd);
}

static void *run_thread(void *index)
{
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < CALL_COUNT; i++) {
		call_vfs((uintptr_t)index % 2, 1);
		sched_yield();
	}
	return nullptr;
}

/* Stops the session, and reads its records in small parts. */
static struct stream_summary read_stream(void)
{
	struct stream_summary summary = {};
	__u64 buffer[128], last_time = 0;
	__u32 last_probe = UINT32_MAX;
	ssize_t length;

	require(control(session, PROBESTAT_STOP), "STOP");
	while ((length = read(session, buffer, sizeof(buffer))) > 0) {
		for (const struct probestat_hit *hit = (void *)buffer;
		     (char *)hit < (char *)buffer + length; hit = get_next_item(hit)) {
			if (hit->item.type == PROBESTAT_ITEM_LOST) {
				summary.lost_count += ((const struct probestat_lost *)hit)->count;
				continue;
			}
			summary.record_count++;
			summary.inversion_count += hit->time < last_time;
			summary.repetition_count += hit->probe == last_probe;
			last_probe = hit->probe;
			last_time = hit->time;
		}
	}
	return summary;
}

static void test_order(void)
{
	pthread_t threads[THREAD_COUNT];
	struct stream_summary summary;

	/* The threads exist before the session, so that they have their counters. */
	pthread_barrier_init(&barrier, nullptr, THREAD_COUNT + 1);
	for (uintptr_t i = 0; i < THREAD_COUNT; i++)
		if (pthread_create(&threads[i], nullptr, run_thread, (void *)i))
			errx(1, "cannot create thread %zu", (size_t)i);
	start_tracing();
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < THREAD_COUNT; i++)
		pthread_join(threads[i], nullptr);
	summary = read_stream();
	is(summary.record_count, THREAD_COUNT * CALL_COUNT,
	   "each kernel call of several threads has a record");
	is(summary.inversion_count, 0, "the kernel calls of several threads are in order of time");
}

/* A kprobe outside the function sites writes its record at once, while the log has earlier ones. */
static void test_order_with_kprobe(void)
{
	const struct probestat_site site = {
		.offset = find_kernel_symbol("ksys_setsid") - find_kernel_symbol("_stext"),
		.nr_actions = 1,
	};
	const struct probestat_action action = { .probe = 2, .frame_reg = PROBESTAT_NO_FRAME };
	struct probestat_sites batch = {
		.size = sizeof(batch),
		.flags = PROBESTAT_SITES_KERNEL,
		.fd = -1,
		.sites = { (uintptr_t)&site, 1, sizeof(site) },
		.actions = { (uintptr_t)&action, 1, sizeof(action) },
	};
	struct stream_summary summary;

	open_tracing_session();
	require(request(session, PROBESTAT_ADD_SITES, &batch), "ADD_SITES");
	start_on_self(session);
	for (int i = 0; i < CALL_COUNT; i++) {
		call_vfs(true, 1);
		setsid();
	}
	summary = read_stream();
	is(summary.record_count, 2 * CALL_COUNT, "each kernel call and kprobe hit has a record");
	is(summary.repetition_count, 0, "alternating kernel calls and kprobe hits stay in order");
}

static void test_overflow(void)
{
	const int capacity = RING_SIZE / sizeof(struct probestat_hit);
	const int cpu_count = get_nprocs();
	struct stream_summary summary;
	struct totals totals;

	start_tracing();
	for (int i = 0; i < cpu_count; i++) {
		call_vfs(true, capacity + 1);
		/* This empties the thread's log. */
		require(get_totals(session, 1, &totals), "GET_STATS");
	}
	summary = read_stream();
	check(summary.lost_count, "kernel points are lost if they exceed the size of all rings");
	is(summary.record_count + summary.lost_count, cpu_count * (capacity + 1),
	   "each kernel point has a record or is counted as lost");

	/* Closing the session must free this record. */
	start_tracing();
	call_vfs(true, 1);
}

int main(void)
{
	test_order();
	test_order_with_kprobe();
	test_overflow();
	close(session);
	return finish();
}
