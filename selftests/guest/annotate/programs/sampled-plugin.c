// SPDX-License-Identifier: GPL-2.0
/* Built twice with different names for its struct, so that both have their code at one address. */
#include <stddef.h>
#include <sys/mman.h>

struct NAME {
	long unused;
	long touched;
};

static __attribute__((noinline)) struct NAME *map_untouched(void)
{
	return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void touch(int count)
{
	for (int i = 0; i < count; i++) {
		struct NAME *object = map_untouched();

		object->touched = 1;
		munmap(object, 4096);
	}
}
