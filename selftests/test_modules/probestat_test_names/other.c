// SPDX-License-Identifier: GPL-2.0
#include <linux/compiler.h>

#include "other.h"

static int other_total;

/* main.c has a function of this name too. */
static __probed void names_duplicate(int amount)
{
	WRITE_ONCE(other_total, other_total + amount);
}

void names_call_other_file(void)
{
	names_duplicate(2);
	names_duplicate(2);
}
