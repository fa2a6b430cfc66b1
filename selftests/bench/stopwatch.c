// SPDX-License-Identifier: GPL-2.0
/*
 * stopwatch COMMAND...: print the milliseconds from its start to the last of its output, which
 * is dropped, and to its end.
 */
#include <err.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
	double start = milliseconds(), result = start;
	static char output[1 << 16];
	int ends[2], status;

	if (argc < 2 || pipe(ends))
		errx(2, "usage: stopwatch COMMAND...");
	if (!fork()) {
		dup2(ends[1], STDOUT_FILENO);
		dup2(ends[1], STDERR_FILENO);
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	close(ends[1]);
	while (read(ends[0], output, sizeof(output) - 1) > 0)
		result = milliseconds();
	if (wait(&status) < 0 || status)
		errx(1, "%s failed: %.500s", argv[1], output);
	printf("= result %.3f\n= exit %.3f\n", result - start, milliseconds() - start);
	return 0;
}
