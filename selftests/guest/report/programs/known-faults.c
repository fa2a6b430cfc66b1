// SPDX-License-Identifier: GPL-2.0
/* Functions with a known cost in page faults, and a reference that is never put. */
#include <stddef.h>
#include <sys/mman.h>

#define KEEP __attribute__((noipa))
#define PAGE 4096
#define ROUNDS 10

static volatile char *next_page;
static volatile int balance;

KEEP void touch(int pages)
{
	while (pages--)
		*(next_page += PAGE) = 1;
}

KEEP void fill(void)
{
	next_page[1 * PAGE] = 1;
	next_page[2 * PAGE] = next_page[3 * PAGE];
	/* A line without code. */
	next_page += 3 * PAGE;
}

KEEP void get(int id)
{
	balance += id;
}

KEEP void put(int id)
{
	balance -= id;
}

KEEP void step(int id)
{
	get(id);
	touch(2);
	fill();
	if (id != 7)
		put(id);
	balance++;
}

KEEP void unused(void)
{
	balance = 0;
}

int main(void)
{
	next_page = mmap(NULL, 256 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			 0);
	balance = 0;
	for (int id = 0; id < ROUNDS; id++) {
		step(id);
		touch(1);
	}
	return 0;
}
