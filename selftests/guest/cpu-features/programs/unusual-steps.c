// SPDX-License-Identifier: GPL-2.0
/* Calls two arm64 functions of known cost, and prints the file offset of the NOP in one. */
#include <stdio.h>

#define CALL_COUNT 5

#define FUNCTION(name, code)                                                                 \
	asm(".pushsection .text\n .balign 4\n .type " #name ", %function\n" #name ":\n" code \
	    "\n .size " #name ", . - " #name "\n .popsection");                              \
	void name(void)

/* 4 instructions. */
FUNCTION(run_nop, "add x0, x0, 1; nop; add x0, x0, 1; ret");
/* 5 instructions, of which the cbz and the ret are taken branches. */
FUNCTION(run_branches, "add x0, x0, 1; cbnz xzr, 1f; cbnz xzr, 1f; cbz xzr, 1f; nop; 1: ret");

extern const char image[] asm("__executable_start");

int main(void)
{
	for (int i = 0; i < CALL_COUNT; i++) {
		run_nop();
		run_branches();
	}
	printf("%#tx\n", (const char *)run_nop + 4 - image);
	return 0;
}
