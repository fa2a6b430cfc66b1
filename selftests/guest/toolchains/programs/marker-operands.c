// SPDX-License-Identifier: GPL-2.0
/* Markers whose operands name symbols.  marker-operands-other.c has a static of the same name. */
#include <sys/sdt.h>

void fire_other_marker(void);

static volatile int level = 5;
__thread volatile long per_thread[2] = { 6, 7 };
static __thread volatile short own_per_thread = 8;

__attribute__((noinline)) void fire_marker(void)
{
	STAP_PROBE3(operands, first, level, per_thread[1], own_per_thread);
}

int main(void)
{
	fire_marker();
	fire_other_marker();
	return 0;
}
