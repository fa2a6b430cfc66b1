// SPDX-License-Identifier: GPL-2.0
/*
 * A program that registers itself with the module and reads its own counters.  It needs only the
 * header:
 *
 *	cc -I uapi -o count-self count-self.c && sudo ./count-self
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <probestat.h>

#define PAGES 100

static void add_counter(int session, __u64 config, const char *name)
{
	struct probestat_counter counter = {
		.size = sizeof(counter),
		.nr_events = 1,
		.events = { { .type = PERF_TYPE_SOFTWARE, .config = config } },
	};

	snprintf(counter.name, sizeof(counter.name), "%s", name);
	if (ioctl(session, PROBESTAT_ADD_COUNTER, &counter))
		err(1, "cannot count %s", name);
}

static void read_counters(int session, struct probestat_reading *reading)
{
	*reading = (struct probestat_reading){ .size = sizeof(*reading),
					       .scope = PROBESTAT_SCOPE_THREAD };
	if (ioctl(session, PROBESTAT_READ_COUNTERS, reading))
		err(1, "cannot read the counters");
}

int main(void)
{
	struct probestat_target self = { .size = sizeof(self), .kind = PROBESTAT_TARGET_THREAD };
	struct probestat_control start = { .size = sizeof(start) };
	struct probestat_reading before, after;
	size_t page = getpagesize();
	int session;
	char *memory;

	session = open(PROBESTAT_DEVICE, O_RDWR | O_CLOEXEC);
	if (session < 0)
		err(1, "%s", PROBESTAT_DEVICE);
	add_counter(session, PERF_COUNT_SW_PAGE_FAULTS, "page-faults");
	add_counter(session, PERF_COUNT_SW_TASK_CLOCK, "task-clock");
	if (ioctl(session, PROBESTAT_ADD_TARGET, &self) || ioctl(session, PROBESTAT_START, &start))
		err(1, "cannot start");

	memory = mmap(NULL, PAGES * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		err(1, "mmap");

	read_counters(session, &before);
	for (size_t i = 0; i < PAGES; i++)
		memory[i * page] = 1;
	read_counters(session, &after);

	printf("touching %d pages took %llu page faults and %llu ns\n", PAGES,
	       after.out_values[0] - before.out_values[0],
	       after.out_values[1] - before.out_values[1]);
	return 0;
}
