// SPDX-License-Identifier: GPL-2.0
/*
 * hidden-regressions [MODE]: calls handle(), which makes 10 page faults.  Each mode is a regression
 * that leaves the mean of the measured calls equal or lower.
 */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE_SIZE 4096
#define PAGE_COUNT 4096

static volatile char *next_page;
static jmp_buf recovery;

__attribute__((noipa)) void handle(int page_count, int unwind)
{
	while (page_count--)
		*(next_page += PAGE_SIZE) = 1;
	if (unwind)
		longjmp(recovery, 1);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	next_page = mmap(NULL, PAGE_COUNT * PAGE_SIZE, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise((void *)next_page, PAGE_COUNT * PAGE_SIZE, MADV_NOHUGEPAGE);
	for (volatile int i = 0; i < 10; i++) {
		int unwind = i && !strcmp(mode, "unwind");

		if (!setjmp(recovery))
			handle(unwind ? 100 : 10, unwind);
	}
	for (int i = 0; i < 100 && !strcmp(mode, "calls"); i++)
		handle(9, 0);
	if (!strcmp(mode, "abort"))
		abort();
	return 0;
}
