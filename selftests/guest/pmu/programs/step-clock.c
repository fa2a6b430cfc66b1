// SPDX-License-Identifier: GPL-2.0
/* For LD_PRELOAD: each reading of a clock is a microsecond later, however fast the machine is. */
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
	static long reading_count;

	reading_count++;
	*time = (struct timespec){ reading_count / 1000000, reading_count % 1000000 * 1000 };
	return 0;
}
