// SPDX-License-Identifier: GPL-2.0
/* The line of progress, with a pseudo-terminal as stderr. */
#include <pty.h>
#include <unistd.h>

#include "lib/progress.h"
#include "tap.h"

static int terminal;
static char output[1 << 16];

/* Reads what the terminal shows next into output[], until that contains @text. */
static bool read_until(const char *text)
{
	size_t length = 0;

	memset(output, 0, sizeof(output));
	while (!strstr(output, text))
		if (length == sizeof(output) - 1 || read(terminal, output + length++, 1) != 1)
			return false;
	return true;
}

int main(void)
{
	int device, saved_stderr = dup(STDERR_FILENO);
	FILE *file = tmpfile();

	if (openpty(&terminal, &device, NULL, NULL, NULL) || !file || ftruncate(fileno(file), 1000))
		return 1;
	dup2(device, STDERR_FILENO);

	setenv("PROBESTAT_PROGRESS_DELAY", "100000", 1);
	progress_begin("quick");
	progress_end();
	print_notice("first");
	read_until("first");
	is_str(output, "probestat: first", "a phase shorter than the delay shows nothing");

	unsetenv("PROBESTAT_PROGRESS_DELAY");
	progress_begin("counting");
	progress_update(9, 20);
	check(read_until("\rprobestat: counting (45%, "),
	      "a phase shows its percentage while it blocks");
	check(read_until(" s)") && atoi(output) >= 1, "progress appears after a second by default");
	print_notice("second");
	check(read_until("second\r\n") && strstr(output, "   \rprobestat: second\r\n"),
	      "a notice erases the line of progress");

	lseek(fileno(file), 250, SEEK_SET);
	progress_begin_reading("reading", file);
	check(read_until("\rprobestat: reading (25%, "), "a file's offset gives the percentage");
	progress_end();
	fputs("result", stderr);
	check(read_until("result") && strstr(output, "   \rresult"), "the end erases the line");

	dup2(saved_stderr, STDERR_FILENO);
	return finish();
}
