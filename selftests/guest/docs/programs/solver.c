// SPDX-License-Identifier: GPL-2.0
/* The program with a marked region in Documentation/migrating.rst. */
#include <sys/sdt.h>

#include "flow.h"

static probed void finish_step(int size)
{
	touch(1);
	DTRACE_PROBE(solver, step_end);
	touch(size);
}

int main(void)
{
	warm_up();
	/* So that each marker has several sites. */
#pragma GCC unroll 2
	for (int i = 0; i < 6; i++) {
		int size = 1 + i % 2;

		DTRACE_PROBE1(solver, step_begin, size);
		touch(size);
		finish_step(size);
	}
	return 0;
}
