// SPDX-License-Identifier: GPL-2.0
/*
 * serve(i) runs for i from 0 to 99, with a length of 100 * i, and takes i % 4 page faults.  Even
 * ones are reads of "index", odd ones writes of "journal".  Every tenth fails, and has no owner.
 */
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#include "vars.h"

enum kind {
	READ,
	WRITE
};

struct owner {
	int id;
};

static char *next_page;
static long page;

PROBED void dirty(int pages)
{
	for (; pages; pages--, next_page += page)
		*(volatile char *)next_page = 1;
}

PROBED int serve(int i, size_t len, enum kind kind, const char *name, struct owner *owner)
{
	dirty(i % 4);
	USE(len + kind);
	USE(name);
	return owner ? 0 : -5;
}

int main(void)
{
	struct owner owner = { 7 };

	page = sysconf(_SC_PAGESIZE);
	next_page = mmap(NULL, 200 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			 0);
	if (next_page == MAP_FAILED)
		return 1;
	madvise(next_page, 200 * page, MADV_NOHUGEPAGE);
	dirty(1);
	for (int i = 0; i < 100; i++)
		serve(i, 100 * i, i % 2, i % 2 ? "journal" : "index", i % 10 ? &owner : NULL);
	return 0;
}
