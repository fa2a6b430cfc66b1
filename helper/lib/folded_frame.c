// SPDX-License-Identifier: GPL-2.0
#include "lib/error.h"
#include "lib/folded_frame.h"

char *escape_folded_frame(const char *name)
{
	char *text = escape_controls(name);

	for (char *c = text; (c = strchr(c, ';'));)
		*c = ':';
	return text;
}
