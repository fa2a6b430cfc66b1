// SPDX-License-Identifier: GPL-2.0
/* Runs a command under SCHED_FIFO, since busybox has no chrt. */
#include <err.h>
#include <sched.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const struct sched_param parameters = { .sched_priority = 1 };

	if (argc < 2 || sched_setscheduler(0, SCHED_FIFO, &parameters))
		err(1, "cannot run a command under SCHED_FIFO");
	execvp(argv[1], argv + 1);
	err(1, "%s", argv[1]);
}
