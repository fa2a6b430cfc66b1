// SPDX-License-Identifier: GPL-2.0
/* Calls whose return address is not in their caller.  The test finds the lines by comments. */
#include "flow.h"

void forward_call(void (*callback)(int), int value);

static volatile int sink;

inlined void inlined_leaf(void)
{
	sink++;
}

inlined void inlined_middle(void)
{
	sink += 2;
	inlined_leaf(); /* from inlined_middle */
}

probed void call_inlined(void)
{
	inlined_leaf(); /* from call_inlined */
	inlined_middle();
	no_tail_call();
}

probed void do_work(int value)
{
	sink = value;
}

probed void jump_to_work(int value)
{
	do_work(value + 1); /* from jump_to_work */
}

probed void jump_twice(int value)
{
	jump_to_work(value + 1);
}

probed void jump_indirectly(void (*function)(int))
{
	function(0); /* from jump_indirectly */
}

int main(void)
{
	call_inlined();
	do_work(0); /* from main */
	jump_to_work(0);
	jump_twice(0);
	jump_indirectly(do_work);
	forward_call(do_work, 0);
	return 0;
}
