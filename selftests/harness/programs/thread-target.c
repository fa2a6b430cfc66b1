// SPDX-License-Identifier: GPL-2.0
/*
 * Thread t of four calls work() 100 times, at 10t faults a call.  Two threads start at once, and
 * their ids are printed.  The other two start, and all four go to work, on a line of input.
 */
#include <pthread.h>
#include <stdio.h>

#include "page-faults.h"

static pthread_barrier_t early, all;
static pid_t tids[4];

static void *run_thread(void *argument)
{
	long index = (long)argument;

	tids[index] = gettid();
	if (index < 2)
		pthread_barrier_wait(&early);
	pthread_barrier_wait(&all);
	work_often(100, 10 * (index + 1));
	return NULL;
}

int main(void)
{
	pthread_t threads[4];

	page_size = sysconf(_SC_PAGESIZE);
	pthread_barrier_init(&early, NULL, 3);
	pthread_barrier_init(&all, NULL, 4);
	for (long i = 0; i < 4; i++) {
		if (i == 2) {
			pthread_barrier_wait(&early);
			printf("%d %d\n", tids[0], tids[1]);
			fflush(stdout);
			getchar();
		}
		if (pthread_create(&threads[i], NULL, run_thread, (void *)i))
			return 1;
	}
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	printf("%d %d %d %d\n", tids[0], tids[1], tids[2], tids[3]);
	return 0;
}
