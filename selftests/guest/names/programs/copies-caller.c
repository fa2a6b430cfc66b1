// SPDX-License-Identifier: GPL-2.0
/* Runs copies.c as a library, then calls the C library's IFUNCs.  With an argument, it waits. */
#include <stdio.h>
#include <string.h>

int copies_run(void);

static char text[64] = "text";

__attribute__((noipa)) int before_library(void)
{
	return 0;
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		fclose(fopen(argv[1], "w"));
		getchar();
	}
	before_library();
	copies_run();
	for (int i = 0; i < 500; i++)
		memcpy(text + 32, text, strlen(text));
	return 0;
}
