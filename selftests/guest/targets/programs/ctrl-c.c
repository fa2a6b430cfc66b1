// SPDX-License-Identifier: GPL-2.0
/*
 * ctrl-c TEXT COMMAND...: runs COMMAND on a terminal of its own, and types Ctrl-C once it has shown
 * TEXT.  Prints all that it showed, and exits as it does.
 */
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static char output[1 << 16];
	const char *expected = argv[1];
	size_t length = 0;
	int terminal, status;
	ssize_t read_size;

	if (argc < 3)
		return 2;
	if (!forkpty(&terminal, NULL, NULL, NULL)) {
		signal(SIGINT, SIG_DFL);
		execvp(argv[2], argv + 2);
		return 2;
	}
	while ((read_size = read(terminal, output + length, sizeof(output) - 1 - length)) > 0) {
		length += read_size;
		if (expected && strstr(output, expected) && write(terminal, "\003", 1) == 1)
			expected = NULL;
	}
	fputs(output, stdout);
	return wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 2;
}
