// SPDX-License-Identifier: GPL-2.0
/* Calls one function until it is killed. */
static __attribute__((noipa)) void count_down(volatile int count)
{
	while (count)
		count--;
}

int main(void)
{
	for (;;)
		count_down(1000);
}
