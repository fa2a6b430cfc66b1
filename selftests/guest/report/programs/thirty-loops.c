// SPDX-License-Identifier: GPL-2.0
/*
 * thirty-loops [NUMBER]: calls loop10() to loop39() in turn, for several rounds.  loopN() has
 * iterations in proportion to N, and 20% more if N is NUMBER.
 */
#include <stdlib.h>

#define ROUND_COUNT 10
#define ITERATIONS_PER_STEP 1000

static int slower_number;

#define DEFINE_LOOP(number)                                                                       \
	__attribute__((noipa)) void loop##number(void)                                            \
	{                                                                                         \
		int count = (number) * ITERATIONS_PER_STEP;                                       \
		for (volatile int i = (number) == slower_number ? -count / 5 : 0; i < count; i++) \
			;                                                                         \
	}
#define LIST_LOOP(number) loop##number,

#define FOR_TEN(macro, tens)                                                                      \
	macro(tens##0) macro(tens##1) macro(tens##2) macro(tens##3) macro(tens##4) macro(tens##5) \
		macro(tens##6) macro(tens##7) macro(tens##8) macro(tens##9)
#define FOR_THIRTY(macro) FOR_TEN(macro, 1) FOR_TEN(macro, 2) FOR_TEN(macro, 3)

FOR_THIRTY(DEFINE_LOOP)

static void (*const loops[])(void) = { FOR_THIRTY(LIST_LOOP) };

int main(int argc, char **argv)
{
	slower_number = argc > 1 ? atoi(argv[1]) : 0;
	for (int round = 0; round < ROUND_COUNT; round++)
		for (size_t i = 0; i < sizeof(loops) / sizeof(*loops); i++)
			loops[i]();
	return 0;
}
