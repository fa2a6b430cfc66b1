// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client.h"
#include "faults.h"

#define UNBOUND_WORKER "kworker/u"

static int fail_nth;

void allow_faults(void)
{
	write_file(FAILSLAB "ignore-gfp-wait", "N");
	write_file("/sys/kernel/debug/fail_page_alloc/ignore-gfp-wait", "N");
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
}

/* Clears the fail-nth file @fd, and returns the count that was left in it. */
static int disarm_fault(int fd)
{
	char left[16] = "";

	/* A pending fault can hit the pread() or the first write(). */
	if (pread(fd, left, sizeof(left) - 1, 0) < 0)
		strcpy(left, "1");
	for (int tries = 0; tries < 2 && write(fd, "0", 1) != 1; tries++)
		;
	return atoi(left);
}

int run_failing(int (*run)(void), int nth, int *result)
{
	dprintf(fail_nth, "%d", nth);
	*result = run();
	return disarm_fault(fail_nth);
}

void for_each_kernel_thread(void (*visit)(const char *directory))
{
	char program[64];
	glob_t found;

	glob("/proc/[0-9]*", 0, nullptr, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		snprintf(program, sizeof(program), "%s/exe", found.gl_pathv[i]);
		if (access(program, F_OK))
			visit(found.gl_pathv[i]);
	}
	globfree(&found);
}

static int workers[64];
static size_t nr_workers;

static void add_if_unbound(const char *directory)
{
	int thread = open(directory, O_PATH), comm = openat(thread, "comm", O_RDONLY);
	char name[sizeof(UNBOUND_WORKER)] = "";

	if (read(comm, name, sizeof(name) - 1) > 0 && !strcmp(name, UNBOUND_WORKER) &&
	    nr_workers < sizeof(workers) / sizeof(*workers))
		workers[nr_workers++] = openat(thread, "fail-nth", O_RDWR);
	close(comm);
	close(thread);
}

/* Any unbound worker may run the work item, so all of them are armed. */
int run_failing_in_workers(int (*run)(void), int nth, int *result)
{
	int least = nth;

	for_each_kernel_thread(add_if_unbound);
	for (size_t i = 0; i < nr_workers; i++)
		dprintf(workers[i], "%d", nth);
	*result = run();
	while (nr_workers) {
		int worker = workers[--nr_workers], left = disarm_fault(worker);

		least = left < least ? left : least;
		close(worker);
	}
	return least;
}
