// SPDX-License-Identifier: GPL-2.0
/*
 * Reads requests from its arguments, or else from stdin, and prints "done N" after the Nth.  The
 * request "CALLSxPAGES" makes CALLS calls of work() with PAGES page faults each.  With a CALLS of
 * 0, the calls continue until SIGUSR1.
 */
#include <signal.h>
#include <stdio.h>

#include "page-faults.h"

static volatile sig_atomic_t stop_requested;

static void request_stop(int signal)
{
	stop_requested = signal;
}

__attribute__((noipa)) void fill(const char *request)
{
	static int done;
	char *end;
	long calls = strtol(request, &end, 10), pages = atol(end + 1);

	do
		work_often(calls ?: 10, pages);
	while (!calls && !stop_requested);
	printf("done %d\n", ++done);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	char request[64];

	page_size = sysconf(_SC_PAGESIZE);
	signal(SIGUSR1, request_stop);
	for (int i = 1; i < argc; i++)
		fill(argv[i]);
	while (argc == 1 && fgets(request, sizeof(request), stdin))
		fill(request);
	return 0;
}
