// SPDX-License-Identifier: GPL-2.0
/* Two threads that each run argv[1] rounds of eight stores to one member. */
#include <pthread.h>
#include <stdlib.h>

struct wheel {
	long rounds;
	volatile long turns;
};

#define TWICE(statement) statement, statement

static __attribute__((noinline)) void *spin(void *argument)
{
	struct wheel *wheel = argument;

	for (long left = wheel->rounds; left; left--)
		TWICE(TWICE(TWICE(wheel->turns = left)));
	return NULL;
}

int main(int argc, char **argv)
{
	struct wheel wheel = { .rounds = atol(argv[1]) };
	pthread_t thread;

	pthread_create(&thread, NULL, spin, &wheel);
	spin(&wheel);
	return pthread_join(thread, NULL);
}
