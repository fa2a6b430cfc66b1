// SPDX-License-Identifier: GPL-2.0
/*
 * For an aligned local beside a variable-length array, GCC realigns the stack through a dynamic
 * realign argument pointer (DRAP).  The function's CFA is then a word in its own frame.
 */
#include "flow.h"

inlined void touch_inlined(int pages)
{
	touch(pages);
	touch(1);
}

/* The caller passes @seventh on the stack, where only the CFA locates it. */
probed void use_realigned(int depth, long second, long third, long fourth, long fifth, long sixth,
			  long seventh)
{
	alignas(64) volatile int aligned = 10 * depth;
	int variable_length[depth + 1];

	__asm__ volatile("" : : "r"(&aligned), "r"(variable_length) : "memory");
	touch(2); /* first */
	touch_inlined(depth + 1); /* second */
	if (depth)
		use_realigned(depth - 1, second, third, fourth, fifth, sixth, seventh + 1);
	no_tail_call();
}

int main(void)
{
	warm_up();
	use_realigned(2, 2, 3, 4, 5, 6, 70);
	return 0;
}
