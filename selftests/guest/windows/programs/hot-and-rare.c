// SPDX-License-Identifier: GPL-2.0
/*
 * hot-and-rare ROUNDS CALLS SLEEP_MS: each round calls rare() once, which sleeps for SLEEP_MS and
 * calls hot() CALLS times, then sleeps four times as long.  Prints the nanoseconds of all rounds.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile int sink;

[[gnu::noipa]] void hot(void)
{
	for (int i = 0; i < 100; i++)
		sink = i;
}

[[gnu::noipa]] void rare(int call_count, int sleep_ms)
{
	usleep(sleep_ms * 1000);
	for (int i = 0; i < call_count; i++)
		hot();
	sink = 0;
}

static long long get_time_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv)
{
	long long start = get_time_ns();

	if (argc != 4)
		return 2;
	for (int round = 0; round < atoi(argv[1]); round++) {
		rare(atoi(argv[2]), atoi(argv[3]));
		usleep(atoi(argv[3]) * 4000);
	}
	printf("%lld\n", get_time_ns() - start);
	return 0;
}
