/* SPDX-License-Identifier: GPL-2.0 */
/* An exact oracle: writing to k untouched pages costs k page faults. */
#ifndef PROGRAMS_PAGE_FAULTS_H
#define PROGRAMS_PAGE_FAULTS_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static long page_size;

__attribute__((noipa)) void work(char *region, long pages)
{
	for (long i = 0; i < pages; i++)
		region[i * page_size] = 1;
}

/* Calls work() @calls times, each with @pages page faults. */
static inline __attribute__((always_inline)) void work_often(long calls, long pages)
{
	size_t size = pages * page_size;
	char *region = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (region == MAP_FAILED)
		abort();
	madvise(region, size, MADV_NOHUGEPAGE);
	for (long i = 0; i < calls; i++) {
		work(region, pages);
		madvise(region, size, MADV_DONTNEED);
	}
	munmap(region, size);
}

#endif
