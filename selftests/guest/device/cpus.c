// SPDX-License-Identifier: GPL-2.0
/*
 * Per-CPU counters: a span that changes CPU, and a CPU that goes away and comes back.
 * needs: x86_64|arm64
 */
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define PAGES 50
#define ONLINE "/sys/devices/system/cpu/cpu1/online"

static int session;

static long migrate_and_return(long cpu)
{
	return move_to_cpu(!cpu) + move_to_cpu(cpu);
}

static __u64 read_cpu_count(int cpu)
{
	struct probestat_reading reading = {
		.size = sizeof(reading),
		.scope = PROBESTAT_SCOPE_CPU,
		.id = cpu,
	};

	request(session, PROBESTAT_READ_COUNTERS, &reading);
	return reading.out_valid == 1 ? reading.out_values[0] : 0;
}

int main(void)
{
	struct totals totals, before;
	__u64 count;

	touch(1);
	session = open_session();
	add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS,
		    PROBESTAT_COUNTER_PER_CPU);
	add_test_probes(session);
	add_target(session, PROBESTAT_TARGET_THREAD, 0);
	control(session, PROBESTAT_START);

	move_to_cpu(1);
	for (int i = 0; i < 5; i++)
		caller(touch, PAGES);
	get_totals(session, CALLER, &totals);
	is(totals.measured, 5, "spans that stay on a CPU are measured");
	is(totals.min, PAGES, "spans are exact on a CPU where nothing else runs");

	caller(move_to_cpu, 0);
	caller(migrate_and_return, 0);
	get_totals(session, CALLER, &before);
	is(before.unmeasured[PROBESTAT_MIGRATED], 2,
	   "spans that change CPU are unmeasured, even if they change back");

	count = read_cpu_count(1);
	check(write_file(ONLINE, "0"), "a CPU goes offline");
	check(count >= 5 * PAGES && read_cpu_count(1) >= count, "an offline CPU keeps its count");
	check(write_file(ONLINE, "1") && !move_to_cpu(1), "the offline CPU comes online again");

	/* A worker opens its counter again; until then, calls are unmeasured. */
	for (int i = 0; i < 1000 && totals.measured == before.measured; i++) {
		usleep(10000);
		caller(touch, 2 * PAGES);
		get_totals(session, CALLER, &totals);
	}
	check(totals.sum - before.sum >= 2 * PAGES,
	      "spans are measured on a CPU that is online again");
	is(totals.min, PAGES, "no span is measured as zero while a CPU's counter reopens");
	is(totals.hits, totals.measured + totals.all_unmeasured, "every hit is accounted for");
	check(read_cpu_count(1) >= count + 2 * PAGES,
	      "the count of a CPU that is online again continues");
	return finish();
}
