// SPDX-License-Identifier: GPL-2.0
/* flood HITS: each of four threads calls hit() HITS times, counting up.  Then it makes a file. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>

#include "vars.h"

static long hits;

PROBED void hit(long thread, long sequence, long check)
{
	USE(thread + sequence + check);
}

static void *run(void *thread)
{
	for (long i = 0; i < hits; i++)
		hit((long)thread, i, 4 * i + (long)thread);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[4];

	hits = argc > 1 ? atol(argv[1]) : 0;
	for (long i = 0; i < 4; i++)
		if (pthread_create(&threads[i], NULL, run, (void *)i))
			return 1;
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	return creat("flooded", 0600) < 0;
}
