// SPDX-License-Identifier: GPL-2.0
/*
 * Calls a function from 128 call sites in turn.  With its tail call through a pointer, it has 1,000
 * instructions, give or take a few.
 */
#define ROUND_COUNT 20
#define RUN_NOPS(count) asm volatile(".rept " #count "\n\tnop\n\t.endr")
#define REPEAT_2(expression) ((expression), (expression))
#define REPEAT_8(expression) REPEAT_2(REPEAT_2(REPEAT_2(expression)))

static __attribute__((noipa)) void finish_call(void)
{
	RUN_NOPS(500);
}

static void (*volatile jump_target)(void) = finish_call;

/* The condition gives the jump a site of its own. */
static __attribute__((noipa)) void jump_if_enabled(bool is_enabled)
{
	RUN_NOPS(500);
	if (is_enabled)
		jump_target();
}

int main(void)
{
	for (int round = 0; round < ROUND_COUNT; round++)
		REPEAT_2(REPEAT_8(REPEAT_8(jump_if_enabled(true))));
	return 0;
}
