// SPDX-License-Identifier: GPL-2.0
/*
 * Of 10 calls of forward_call(), 5 are left by longjmp().  main() then jumps to their return
 * address, with that address still under the stack pointer.
 */
#include <setjmp.h>

void forward_call(void (*callback)(int), int value);

static jmp_buf jump_buffer;
static volatile int call_index, return_count;

static void jump_if_odd(int value)
{
	if (value & 1)
		longjmp(jump_buffer, 1);
	return_count++;
}

int main(void)
{
	for (call_index = 0; call_index < 10; call_index++)
		if (__builtin_expect(!setjmp(jump_buffer), 1))
			forward_call(jump_if_odd, call_index);
	return return_count != 5;
}
