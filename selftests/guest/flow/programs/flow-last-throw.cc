// SPDX-License-Identifier: GPL-2.0
/* The last hit of the run is the entry of a call that throws. */
#include <fcntl.h>

#include "flow.h"

static volatile int sink;

__attribute__((aligned(64))) probed void called_often(void)
{
	sink = 1;
}

__attribute__((aligned(64))) probed void throws_once(void)
{
	throw 1;
}

/* Whether the first instructions of @function differ from those in the file. */
static bool has_breakpoint(void (*function)(void))
{
	extern const char __executable_start[];
	const volatile char *code = (const volatile char *)function;
	int fd = open("/proc/self/exe", O_RDONLY);
	char original[16];
	bool differs = false;

	require(pread(fd, original, sizeof(original), code - __executable_start) ==
		sizeof(original));
	close(fd);
	for (size_t i = 0; i < sizeof(original); i++)
		differs |= code[i] != original[i];
	return differs;
}

/* Calls called_often() until --max-calls has removed its sites. */
int main()
{
	while (has_breakpoint(called_often)) {
		called_often();
		usleep(10000);
	}
	/* Sites are removed one by one. */
	sleep(1);
	try {
		throws_once();
	} catch (int) {
		puts("caught");
	}
}
