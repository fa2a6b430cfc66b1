// SPDX-License-Identifier: GPL-2.0
/* Calls functions that have 1,000 instructions each, and begin in different ways. */
void by_kernel(void), by_module(void), by_cpu(void), by_push(void), nesting(void);

int main(void)
{
	for (int i = 0; i < 100; i++) {
		by_kernel();
		by_module();
		by_cpu();
		by_push();
		nesting();
	}
	return 0;
}
