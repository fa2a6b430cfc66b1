// SPDX-License-Identifier: GPL-2.0
#include "copies.h"

static __attribute__((noinline)) void twin(void)
{
	touch(2);
	sink++;
}

void other_file(void)
{
	for (int i = 0; i < 15 + zero; i++)
		mix();
	for (int i = 0; i < 5 + zero; i++)
		twin();
	for (int i = 0; i < 10 + zero; i++)
		sink += guarded(i);
}
