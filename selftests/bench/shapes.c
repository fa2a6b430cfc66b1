// SPDX-License-Identifier: GPL-2.0
/*
 * The three ways in which a function begins.  This is built twice: plain, and as NAME_cf with
 * the control-flow protection that puts endbr64, bti or paciasp first.
 */
#define PASTE(name, suffix) name##suffix
#define SHAPE(name, suffix) __attribute__((noipa)) long PASTE(name, suffix)(long x)

static __attribute__((noipa)) long callee(long x)
{
	return x + 1;
}

SHAPE(leaf, SUFFIX)
{
	return 3 * x + 1;
}

/* It saves a register first. */
SHAPE(push, SUFFIX)
{
	return callee(x) + x;
}

/* It allocates stack space first. */
SHAPE(frame, SUFFIX)
{
	long local = x;

	return callee((long)&local) + 1;
}
