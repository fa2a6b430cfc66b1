// SPDX-License-Identifier: GPL-2.0
/* A function without a size or unwind data, and a marker that fires only when it is enabled. */
#define _SDT_HAS_SEMAPHORES 1
#include <stdio.h>
#include <sys/sdt.h>

__attribute__((section(".probes"))) volatile unsigned short shop_sale_semaphore;

int sizeless(int n);

__asm__(".text\n"
	".globl sizeless\n"
	".type sizeless, @function\n"
	"sizeless:\n"
	"	lea 1(%rdi), %eax\n"
	"halfway:\n"
	"	add %eax, %eax\n"
	"	ret\n");

int main(void)
{
	int total = 0;

	for (int i = 0; i < 10; i++) {
		total += sizeless(i);
		if (shop_sale_semaphore)
			DTRACE_PROBE1(shop, sale, i);
	}
	printf("%d\n", total);
	return 0;
}
