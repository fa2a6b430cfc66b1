// SPDX-License-Identifier: GPL-2.0
/* One function that takes a known number of page faults under each of several call paths. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

static long page_size;

static KEEP char *map_pages(long count)
{
	char *pages = mmap(NULL, count * page_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, count * page_size, MADV_NOHUGEPAGE);
	return pages;
}

static KEEP void touch_pages(volatile char *pages, long size, long step)
{
	for (long offset = 0; offset < size; offset += step)
		pages[offset] = 1;
}

static inline __attribute__((always_inline)) void fill_buffer(long count)
{
	touch_pages(map_pages(count), count * page_size, page_size);
}

static KEEP void parse_input(int depth)
{
	if (depth)
		parse_input(depth - 1);
	else
		fill_buffer(40);
}

static KEEP int compare_items(const void *left, const void *right)
{
	fill_buffer(30);
	return 0;
}

static KEEP void *run_worker(void *argument)
{
	fill_buffer(20);
	return NULL;
}

static KEEP void read_zeroes(long count)
{
	if (read(open("/dev/zero", O_RDONLY), map_pages(count), count * page_size) < 0)
		abort();
}

int main(void)
{
	int items[2] = {};
	pthread_t thread;

	page_size = sysconf(_SC_PAGESIZE);
	parse_input(2);
	qsort(items, 2, sizeof(*items), compare_items);
	pthread_create(&thread, NULL, run_worker, NULL);
	pthread_join(thread, NULL);
	read_zeroes(10);
	return 0;
}
