// SPDX-License-Identifier: GPL-2.0
/* Lines and inlined bodies of known length. */
#define nops(count) __asm__ volatile(".rept " #count "\n nop\n .endr")
#define inlined static inline __attribute__((always_inline))

inlined void padded(void)
{
	nops(3);
	nops(4);
}

inlined void nested(void)
{
	nops(1);
	padded();
	nops(2);
}

__attribute__((noipa)) void counted(void)
{
	nops(2);
	padded();
	nops(5);
	nested();
}

int main(void)
{
	for (int i = 0; i < 10; i++)
		counted();
	return 0;
}
