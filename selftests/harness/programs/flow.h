/* SPDX-License-Identifier: GPL-2.0 */
/* touch(k) costs exactly k page faults, and after warm_up() nothing else costs any. */
#ifndef FLOW_H
#define FLOW_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __clang__
#define probed __attribute__((noinline))
#else
#define probed __attribute__((noipa))
#endif
#define inlined static inline __attribute__((always_inline))

/* Keeps the call before it from becoming a jump. */
#define no_tail_call() __asm__ volatile("")

#define require(condition)                                                      \
	do {                                                                    \
		if (!(condition)) {                                             \
			fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
			_exit(1);                                               \
		}                                                               \
	} while (0)

#define PAGE 4096
#define UNTOUCHED_PAGES 16384

static volatile char *next_page;

#ifdef __cplusplus
extern "C"
#endif
	probed void touch(int pages)
{
	while (pages--) {
		*next_page = 1;
		next_page += PAGE;
	}
}

static probed void grow_stack(void)
{
	volatile char buffer[1 << 20];

	for (size_t i = 0; i < sizeof(buffer); i += PAGE)
		buffer[i] = 0;
}

static void warm_up(void)
{
	size_t size = (size_t)UNTOUCHED_PAGES * PAGE;

	grow_stack();
	require(!mlockall(MCL_CURRENT));
	next_page = (char *)mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				 -1, 0);
	require(next_page != MAP_FAILED);
	madvise((void *)next_page, size, MADV_NOHUGEPAGE);
}

#endif
