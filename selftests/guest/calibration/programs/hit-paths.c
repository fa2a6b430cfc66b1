// SPDX-License-Identifier: GPL-2.0
/*
 * Calls functions of 1,000 instructions, give or take a few, with a page fault before each call.
 * run_outer() has as many of its own, and calls the three others with a key of 0.
 */
#include <sys/mman.h>
#include <unistd.h>

#define ROUND_COUNT 100
#define RUN_NOPS(count) asm volatile(".rept " #count "\n\tnop\n\t.endr" : : "r"(key))

static __attribute__((noipa)) void finish_call(long key)
{
	RUN_NOPS(500);
}

static void (*volatile jump_target)(long) = finish_call;

static __attribute__((noipa)) void run_leaf(long key)
{
	RUN_NOPS(1000);
}

static __attribute__((noipa)) void run_direct_jump(long key)
{
	RUN_NOPS(500);
	finish_call(key);
}

static __attribute__((noipa)) void run_indirect_jump(long key)
{
	RUN_NOPS(500);
	jump_target(key);
}

static __attribute__((noipa)) void run_outer(long key)
{
	run_leaf(0);
	run_direct_jump(0);
	run_indirect_jump(0);
	RUN_NOPS(1000);
}

static __attribute__((noipa)) void touch_page(long key, char *page)
{
	*page = key;
}

int main(void)
{
	static void (*const functions[])(long) = { run_leaf, run_direct_jump, run_indirect_jump,
						   run_outer };
	const size_t page_size = getpagesize(), size = 5 * ROUND_COUNT * page_size;
	char *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return 1;
	madvise(page, size, MADV_NOHUGEPAGE);
	for (int round = 0; round < ROUND_COUNT; round++) {
		for (int i = 0; i < 4; i++, page += page_size) {
			*(volatile char *)page = 1;
			functions[i](1);
		}
		touch_page(1, page);
		page += page_size;
	}
	return 0;
}
