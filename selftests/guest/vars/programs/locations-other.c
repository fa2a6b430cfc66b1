// SPDX-License-Identifier: GPL-2.0
/* What locations.c only declares, or does not know at all. */

struct secret {
	int code;
} secret;

int declared, undeclared;
static volatile short private;

void touch_others(void)
{
	secret.code = 41;
	declared = 42;
	undeclared = 43;
	private = -44;
}
