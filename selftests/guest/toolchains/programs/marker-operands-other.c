// SPDX-License-Identifier: GPL-2.0
#include <sys/sdt.h>

static volatile int level = 9;

void fire_other_marker(void)
{
	STAP_PROBE1(operands, second, level);
}
