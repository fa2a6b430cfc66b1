// SPDX-License-Identifier: GPL-2.0
/* peak-rss COMMAND...: prints the most bytes that COMMAND, or a child of it, had resident. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct rusage usage;
	int status;

	if (argc > 1 && !fork())
		execvp(argv[1], argv + 1);
	if (wait3(&status, 0, &usage) < 0 || status)
		return 1;
	printf("%ld\n", usage.ru_maxrss * 1024);
	return 0;
}
