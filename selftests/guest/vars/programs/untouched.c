// SPDX-License-Identifier: GPL-2.0
/* Each call of first_touch() takes two page faults, on the pages that its arguments point to. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "vars.h"

PROBED int first_touch(const volatile char *text, const volatile int *number)
{
	return *text + *number;
}

int main(void)
{
	char name[] = "untouchedXXXXXX";
	int fd = mkstemp(name), warm = 0;

	if (fd < 0 || unlink(name) || write(fd, "from the file", 13) != 13)
		return 1;
	first_touch("warm", &warm);
	for (int i = 0; i < 10; i++) {
		char *text = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
		int *number = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (text == MAP_FAILED || number == MAP_FAILED || first_touch(text, number) != 'f')
			return 1;
	}
	return 0;
}
