// SPDX-License-Identifier: GPL-2.0
#include "vars.h"

int shared_level = 1;

PROBED int read_level(void)
{
	return shared_level;
}
