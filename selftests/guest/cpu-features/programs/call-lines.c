// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: call-lines [FILE]
 *
 * Has a line whose only instruction is a call.  With FILE, it maps that and then waits for a line
 * of input.  It prints whether that call has a breakpoint.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

__attribute__((noipa)) void do_nothing(void)
{
}

__attribute__((noipa)) int make_calls(void)
{
	do_nothing();
	do_nothing(); /* only a call */
	do_nothing();
	return 0;
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		if (mmap(nullptr, 1, PROT_READ, MAP_PRIVATE, open(argv[1], O_RDONLY), 0) ==
		    MAP_FAILED)
			err(1, "cannot map %s", argv[1]);
		puts("mapped");
		fflush(stdout);
		getchar();
	}
	make_calls();
	/* The second call starts within these bytes. */
	for (int i = 0; i < 14; i++)
		if (((volatile unsigned char *)make_calls)[i] == 0xcc)
			return puts("breakpoint") < 0;
	return puts("no breakpoint") < 0;
}
