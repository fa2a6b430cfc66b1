// SPDX-License-Identifier: GPL-2.0
/* Passes pointers with a tag in their top byte, which arm64 ignores. */
#include <stdint.h>

#include "flow.h"

#define TAGGED(pointer) ((void *)((uintptr_t)(pointer) | 0x5aUL << 56))

probed long read_tagged(const long *number, const char *text, const long *untouched)
{
	return *number + *text + *untouched;
}

int main(void)
{
	long number = 42, *page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(page != MAP_FAILED);
	return read_tagged(TAGGED(&number), TAGGED("tagged"), TAGGED(page)) != 42 + 't';
}
