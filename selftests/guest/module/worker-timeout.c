// SPDX-License-Identifier: GPL-2.0
/*
 * A hit that waits too long for the worker of its task is counted as a timeout.
 * needs: once long
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

static atomic_bool spinning;

static void set_cpu(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

/* Starves the workers on CPU 1. */
static void *spin(void *unused)
{
	set_cpu(1);
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	for (spinning = true; spinning;)
		;
	return unused;
}

static long stop_spinning(long unused)
{
	spinning = false;
	return unused;
}

static void *make_call(void *unused)
{
	caller(stop_spinning, 0);
	return unused;
}

/* Confines the unbound workers to CPU 1, where a real-time task may take all of the time. */
static bool confine_workers(bool confined)
{
	write_file("/sys/kernel/debug/sched/fair_server/cpu1/runtime", confined ? "0" : "50000000");
	return write_file("/proc/sys/kernel/sched_rt_runtime_us", confined ? "-1" : "950000") &&
	       write_file("/sys/devices/virtual/workqueue/cpumask", confined ? "2" : "f");
}

int main(void)
{
	int session = start_fault_session(PROBESTAT_TARGET_PROCESS, 0);
	pthread_t spinner, thread;
	struct totals totals;

	set_cpu(0);
	is(confine_workers(true), true, "the workers can be confined to one CPU");
	pthread_create(&spinner, nullptr, spin, nullptr);
	while (!spinning)
		usleep(1000);
	pthread_create(&thread, nullptr, make_call, nullptr);
	pthread_join(thread, nullptr);
	pthread_join(spinner, nullptr);
	confine_workers(false);

	get_totals(session, CALLER, &totals);
	is(totals.hits, 1, "a call whose worker is starved is a hit");
	is(totals.unmeasured[PROBESTAT_TIMEOUT], 1, "a call whose worker is starved is a timeout");
	return finish();
}
