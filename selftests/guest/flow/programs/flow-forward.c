// SPDX-License-Identifier: GPL-2.0
/* A tail call through a pointer, for flow-longjmp.c. */

__attribute__((noipa)) void forward_call(void (*callback)(int), int value)
{
	callback(value);
}
