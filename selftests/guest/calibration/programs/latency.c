// SPDX-License-Identifier: GPL-2.0
/* Calls serve_request() ten times.  One call sleeps for 50 ms, and then moves to the last CPU. */
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static void move_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

static long long get_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long long inner_ns;

__attribute__((noipa)) void serve_request(int is_slow)
{
	long long start;

	if (!is_slow)
		return;
	start = get_time_ns();
	usleep(50000);
	move_to_cpu(sysconf(_SC_NPROCESSORS_ONLN) - 1);
	inner_ns = get_time_ns() - start;
}

/* Prints the time of the slow call as measured inside it, and around it. */
int main(void)
{
	move_to_cpu(0);
	for (int i = 0; i < 10; i++) {
		long long start = get_time_ns();

		serve_request(i == 5);
		if (i == 5)
			printf("%lld %lld\n", inner_ns, get_time_ns() - start);
	}
	return 0;
}
