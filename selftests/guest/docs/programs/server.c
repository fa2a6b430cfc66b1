// SPDX-License-Identifier: GPL-2.0
/* The program of Documentation/migrating.rst, which gives some of its line numbers. */
#include <pthread.h>
#include <sys/sdt.h>

#include "flow.h"

struct request {
	int pages;
	const char *method;
};

probed int parse(struct request *request)
{
	touch(request->pages);
	DTRACE_PROBE1(server, parsed, request->pages);
	return 2 * request->pages;
}

static void *run_worker(void *request)
{
	for (int i = 0; i < 10; i++)
		parse(request);
	return NULL;
}

int main(int argc, char **argv)
{
	struct request get = { 1, "get" }, put = { 3, "put" };
	pthread_t thread;

	warm_up();
	run_worker(&get);
	require(!pthread_create(&thread, NULL, run_worker, &put));
	pthread_join(thread, NULL);
	touch(5);
	puts("done");
	while (argc > 1 && !sleep(1))
		parse(&get);
	return 0;
}
