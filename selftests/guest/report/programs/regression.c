// SPDX-License-Identifier: GPL-2.0
/* Built twice: in the second build, work() has 101 instructions instead of 100. */
void work(void);
void steady(void);

int main(void)
{
	for (int i = 0; i < 20; i++) {
		work();
		steady();
	}
	return 0;
}
