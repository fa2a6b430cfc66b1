// SPDX-License-Identifier: GPL-2.0
/* Of four calls of run_on_cpu(), one changes the CPU.  A call of exit_in_call() never returns. */
#include <sched.h>

#include "flow.h"

static void set_cpu(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	require(!sched_setaffinity(0, sizeof(cpus), &cpus));
}

probed void run_on_cpu(int cpu)
{
	set_cpu(cpu);
	no_tail_call();
}

probed void exit_in_call(void)
{
	_exit(0);
}

int main(void)
{
	set_cpu(0);
	for (int i = 0; i < 4; i++)
		run_on_cpu(i / 2);
	exit_in_call();
}
