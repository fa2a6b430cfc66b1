// SPDX-License-Identifier: GPL-2.0
/* Calls whose costs are known numbers of page faults, on call paths of several kinds. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOINLINE __attribute__((noipa))
#define INLINE static inline __attribute__((always_inline))
/* Keeps the call before it from becoming a tail call. */
#define BARRIER() asm volatile("" ::: "memory")

#define PAGE_COUNT 4096
#define THREAD_COUNT 4

static volatile char *pages;
static long page_size;
static _Thread_local long next_page;

NOINLINE int touch(int count, const char *name)
{
	for (int i = 0; i < count; i++)
		pages[next_page++ * page_size] = 1;
	return count + !name;
}

/* Takes the faults of the stack that its caller's callees use. */
NOINLINE void map_stack(void)
{
	volatile char array[16384];

	for (size_t i = 0; i < sizeof(array); i += 512)
		array[i] = 0;
}

INLINE void inner_inlined(int count, const char *name)
{
	touch(count, name);
	BARRIER();
}

INLINE void outer_inlined(int count, const char *name)
{
	inner_inlined(count, name);
	BARRIER();
}

NOINLINE void serve(int count, const char *name)
{
	outer_inlined(count, name);
	BARRIER();
}

/* It is called from the C library, which has no frame pointers. */
static int compare_elements(const void *, const void *)
{
	serve(20, "sorted");
	return 0;
}

/* The pages of its array are not present, and lie between its callee's frame and its caller's. */
NOINLINE void skip_pages(int size)
{
	char array[size];

	asm volatile("" : : "r"(array) : "memory");
	map_stack();
	touch(0, "empty");
	serve(30, "sparse");
	BARRIER();
}

NOINLINE void recurse(int depth)
{
	volatile char array[256];

	array[0] = 0;
	if (depth)
		recurse(depth - 1);
	else
		serve(10, "deep");
	(void)array[0];
}

NOINLINE int jump_to_touch(int count, const char *name)
{
	return touch(count + 1, name);
}

NOINLINE int jump_twice(int count, const char *name)
{
	return jump_to_touch(count + 1, name);
}

static int (*volatile callback)(int count, const char *name) = touch;

NOINLINE int jump_indirectly(int count)
{
	return callback(count, "indirect");
}

static void handle_signal(int)
{
	serve(15, "signal");
	BARRIER();
}

/* Thread i has calls of 40 + i and 50 + i faults, among many of none. */
static void *run_thread(void *argument)
{
	long index = (long)argument;

	next_page = 1024 + 256 * index;
	for (int i = 0; i < 100; i++)
		serve(i == 10 ? 40 + index : i == 90 ? 50 + index : 0, "thread");
	return NULL;
}

static void run_threads(void)
{
	pthread_t threads[THREAD_COUNT];

	for (long i = 0; i < THREAD_COUNT; i++)
		pthread_create(&threads[i], NULL, run_thread, (void *)i);
	for (long i = 0; i < THREAD_COUNT; i++)
		pthread_join(threads[i], NULL);
}

NOINLINE void run_paths(void)
{
	int elements[2] = {};

	serve(5, "direct");
	qsort(elements, 2, sizeof(*elements), compare_elements);
	skip_pages(100000);
	recurse(20);
	jump_twice(1, "tail");
	BARRIER();
}

/* Call i has 7i mod 11 faults, but for three larger ones. */
NOINLINE void run_mixed(void)
{
	for (int i = 0; i < 200; i++)
		serve(i == 0   ? 25 :
		      i == 77  ? 31 :
		      i == 199 ? 19 :
				 7 * i % 11,
		      i == 77 ? "a\"b\033[2J" :
		      i % 2   ? "odd" :
				"even");
}

int main(int, char **argv)
{
	page_size = sysconf(_SC_PAGESIZE);
	pages = mmap(NULL, PAGE_COUNT * page_size, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise((void *)pages, PAGE_COUNT * page_size, MADV_NOHUGEPAGE);
	map_stack();
	next_page = 0;

	if (!strcmp(argv[1], "paths")) {
		run_paths();
	} else if (!strcmp(argv[1], "mixed")) {
		run_mixed();
	} else if (!strcmp(argv[1], "threads")) {
		run_threads();
	} else if (!strcmp(argv[1], "signal")) {
		signal(SIGUSR1, handle_signal);
		raise(SIGUSR1);
	} else if (!strcmp(argv[1], "indirect")) {
		jump_indirectly(6);
	} else if (!strcmp(argv[1], "phases")) {
		serve(9, "first");
		/* Waits for the end of its input. */
		while (read(0, &argv, 1) > 0)
			;
		serve(4, "second");
	}
	return 0;
}
