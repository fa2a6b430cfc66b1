// SPDX-License-Identifier: GPL-2.0
/* Markers whose arguments are in registers, in memory and constant. */
#include <sys/sdt.h>

#include "vars.h"

int counter = 1000;
short table[4] = { 10, -20, 30, -40 };

PROBED void marks(int small, unsigned char byte, const char *text, long index)
{
	DTRACE_PROBE5(marked, plain, small, byte, text, -7, counter);
	DTRACE_PROBE1(marked, indexed, table[index]);
}

int main(void)
{
	counter++;
	marks(-3, 200, "marker", 3);
	return 0;
}
