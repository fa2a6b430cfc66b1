// SPDX-License-Identifier: GPL-2.0
/* Functions that compilers copy, split and rename.  Each is called a known number of times. */
#include "flow.h"
#include "copies.h"

volatile int zero, sink;

static probed void twin(void)
{
	touch(1);
	no_tail_call();
}

probed void work(void)
{
	touch(1);
	sink++;
}

void work_alias(void) __attribute__((used, alias("work")));

/* GCC inlines the test and makes the rest guarded.part.0. */
int guarded(int n)
{
	if (__builtin_expect(n & 1, 1))
		return 0;
	touch(2);
	for (int i = 0; i < zero; i++)
		printf("%d %d %d\n", i, n, sink);
	for (int i = 0; i < zero; i++)
		fprintf(stderr, "%d %d %d\n", sink, i, n);
	return sink;
}

struct scale {
	int pages;
	int unused[8];
};

/* It gets a clone without the constant or the structure. */
static __attribute__((noinline)) void scaled(const struct scale *scale, int factor)
{
	touch(scale->pages * factor);
	sink++;
}

static void sum_small(void)
{
	touch(1);
	sink++;
}

static void sum_large(void)
{
	touch(2);
	sink--;
}

__attribute__((used)) static void (*choose_sum(void))(void)
{
	return zero ? sum_small : sum_large;
}

void sum(void) __attribute__((ifunc("choose_sum")));

static void (*volatile mix_pointer)(void) = mix;
static int (*volatile guarded_pointer)(int) = guarded;

static probed void passes(void)
{
#pragma omp parallel for num_threads(1)
	for (int i = 0; i < 10 + zero; i++) {
		sink = i;
		touch(2); /* pass */
		sink++; /* passed */
	}
}

#ifdef LIBRARY
int copies_run(void)
#else
int main(void)
#endif
{ /* main */
	struct scale scale = { .pages = 1 + zero };

	warm_up();
	for (int i = 0; i < 15 + zero; i++)
		mix();
	for (int i = 0; i < 10 + zero; i++) {
		mix_pointer();
		work();
		sink += guarded(i);
		sink += guarded(i + 1 + zero);
		sink += guarded_pointer(i);
		scaled(&scale, 3);
	}
	for (int i = 0; i < 500 + zero; i++)
		sum();
	for (int i = 0; i < 3 + zero; i++)
		twin();
	passes();
	other_file();
	puts("done");
	return 0;
}
