// SPDX-License-Identifier: GPL-2.0
/*
 * On Arm, perf's branch event is BR_RETIRED, which counts every branch, or PC_WRITE_RETIRED, which
 * counts those that are taken.  The choice depends on the kernel and the CPU, and sysfs does not
 * show it, so it is measured.
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/arch/native.h"
#include "runtime/events/branch_events.h"

#ifdef ASM_UNTAKEN_BRANCH

/* Each iteration has eight branches that are not taken, and one that is. */
#define ITERATION_COUNT 256

/* Returns the count of @event over those iterations, or -1 if it did not count all the time. */
static s64 count_branches(const struct probestat_event *event)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = event->type,
		.config = event->config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = 1,
		.exclude_guest = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	struct {
		u64 count;
		u64 time_enabled;
		u64 time_running;
	} reading;
	bool is_valid;

	if (fd < 0)
		return -1;
	for (int i = 0; i < ITERATION_COUNT; i++)
		asm volatile(".rept 8\n" ASM_UNTAKEN_BRANCH "\n.endr\n1:" : : : "cc");
	is_valid = read(fd, &reading, sizeof(reading)) == sizeof(reading) &&
		   reading.time_running == reading.time_enabled;
	close(fd);
	return is_valid ? (s64)reading.count : -1;
}

bool counts_only_taken_branches(const struct probestat_counter *def)
{
	/* Only the event of the current core type counts, and the thread can migrate. */
	for (u32 attempt = 0; attempt < 4 * def->nr_events; attempt++) {
		s64 count = count_branches(&def->events[attempt % def->nr_events]);

		if (count >= 0)
			return count < 4 * ITERATION_COUNT;
	}
	return false;
}

#else

bool counts_only_taken_branches(const struct probestat_counter *)
{
	return false;
}

#endif
