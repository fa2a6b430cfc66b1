// SPDX-License-Identifier: GPL-2.0
/*
 * usage: many-keys MIB THREADS
 *
 * Keeps MIB mebibytes resident.  For each number N on stdin, each of THREADS threads calls
 * acquire() with the keys 0 to N - 1, once more with every multiple of 1000, and release() with the
 * even keys.  The threads stay alive, and "done" is printed when all have finished.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static pthread_barrier_t barrier;
static long key_count;

__attribute__((noipa)) long acquire(long key)
{
	return key + 1;
}

__attribute__((noipa)) long release(long key)
{
	return key - 1;
}

static void *call_functions(void *unused)
{
	for (;;) {
		pthread_barrier_wait(&barrier);
		for (long key = 0; key < key_count; key++) {
			acquire(key);
			if (key % 1000 == 0)
				acquire(key);
			if (key % 2 == 0)
				release(key);
		}
		pthread_barrier_wait(&barrier);
	}
	return unused;
}

int main(int argc, char **argv)
{
	long thread_count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	pthread_t thread;
	char line[32];

	if (thread_count < 1 ||
	    mmap(NULL, strtol(argv[1], NULL, 10) << 20, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
		return 2;
	pthread_barrier_init(&barrier, NULL, thread_count + 1);
	while (thread_count--)
		if (pthread_create(&thread, NULL, call_functions, NULL))
			return 2;
	while (fgets(line, sizeof(line), stdin)) {
		key_count = strtol(line, NULL, 10);
		pthread_barrier_wait(&barrier);
		pthread_barrier_wait(&barrier);
		puts("done");
		fflush(stdout);
	}
	return 0;
}
