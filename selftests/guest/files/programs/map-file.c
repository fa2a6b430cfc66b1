// SPDX-License-Identifier: GPL-2.0
/*
 * map-file FILE [wait]: maps FILE privately for reading, as git does, and prints the number of
 * bytes that differ from what read() returns.  Calls count_call() before and after the mmap().
 * With "wait", creates the file "ready" and reads a line from stdin before the second call.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile int call_count;

__attribute__((noipa)) void count_call(void)
{
	call_count++;
}

int main(int argc, char **argv)
{
	int fd = open(argv[1], O_RDONLY);
	off_t size = lseek(fd, 0, SEEK_END);
	char *contents = malloc(size), *mapping;
	long difference_count = 0;

	count_call();
	mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (mapping == MAP_FAILED)
		err(1, "cannot map %s", argv[1]);
	if (argc > 2) {
		close(creat("ready", 0600));
		getchar();
	}
	count_call();
	size = pread(fd, contents, size, 0);
	for (off_t offset = 0; offset < size; offset++)
		difference_count += mapping[offset] != contents[offset];
	printf("%ld\n", difference_count);
	return 0;
}
