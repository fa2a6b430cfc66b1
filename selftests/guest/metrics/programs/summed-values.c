// SPDX-License-Identifier: GPL-2.0
/* Functions with known arguments and page faults.  The exit status is the first argument. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define PAGE_BYTES 4096
#define THREAD_COUNT 4

struct request {
	int size;
	int max;
};

enum state {
	STATE_IDLE,
	STATE_BUSY
};

static volatile long sink;

/* One page fault for every PAGE_BYTES of @len. */
__attribute__((noipa)) void fill_buffer(char *buffer, size_t len, bool is_odd)
{
	for (size_t offset = 0; offset < len; offset += PAGE_BYTES)
		buffer[offset] = is_odd;
}

__attribute__((noipa)) void fill_nothing(void)
{
	sink++;
}

__attribute__((noipa)) int negate_delta(int delta)
{
	return -delta;
}

__attribute__((noipa)) void read_request(const struct request *request)
{
	sink += request ? request->size + request->max : 0;
}

__attribute__((noipa)) void take_extremes(uint64_t largest, int64_t smallest, int64_t mixed)
{
	sink += largest == (uint64_t)smallest + mixed;
}

__attribute__((noipa)) void take_others(const char *name, enum state state, const double *weight)
{
	sink += *name + state + (*weight > 0);
}

__attribute__((noipa)) void handle_error(void)
{
	sink--;
}

/* The threads together pass each delta from -50 to 49 once. */
static void *run_thread(void *first_delta)
{
	for (int delta = (intptr_t)first_delta; delta < 50; delta += THREAD_COUNT)
		sink = negate_delta(delta);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREAD_COUNT];
	const double weight = 1.5;

	for (size_t pages = 1; pages <= 10; pages++) {
		const struct request request = { .size = pages, .max = 100 };
		char *buffer = mmap(NULL, pages * PAGE_BYTES, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (buffer == MAP_FAILED)
			abort();
		fill_buffer(buffer, pages * PAGE_BYTES, pages % 2);
		read_request(pages <= 7 ? &request : NULL);
	}
	fill_nothing();
	for (intptr_t i = 0; i < THREAD_COUNT; i++)
		if (pthread_create(&threads[i], NULL, run_thread, (void *)(i - 50)))
			abort();
	for (int i = 0; i < THREAD_COUNT; i++)
		pthread_join(threads[i], NULL);
	take_extremes(UINT64_MAX, INT64_MIN, INT64_MIN);
	take_extremes(UINT64_MAX, INT64_MIN, INT64_MAX);
	take_others("name", STATE_BUSY, &weight);
	if (argc > 2)
		handle_error();
	return argc > 1 ? atoi(argv[1]) : 0;
}
