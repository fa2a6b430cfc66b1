/* SPDX-License-Identifier: GPL-2.0 */
/* What the generated call graphs share with their driver.  This is C++. */
#include <setjmp.h>

#ifdef __clang__
#define PROBED extern "C" __attribute__((noinline))
#else
#define PROBED extern "C" __attribute__((noipa))
#endif

typedef unsigned int (*root)(int fuel, unsigned int x);

extern volatile unsigned int sink;
extern jmp_buf *catcher;

__attribute__((cold)) void rarely(void);

struct guard {
	__attribute__((always_inline)) ~guard()
	{
		sink = 0;
	}
};

struct driver {
	driver(root first, root second);
};
