// SPDX-License-Identifier: GPL-2.0
/*
 * kernel-calls read [ROUNDS]	each round reads 1001, 1002 and 1003 bytes of /dev/zero
 * kernel-calls tcp COUNT	sends COUNT messages to a child, over the loopback interface
 */
#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A page of its own, so the first read takes one fault in the kernel. */
static char buffer[4096] __attribute__((aligned(4096)));

__attribute__((noipa)) void read_block(int fd, ssize_t size)
{
	if (read(fd, buffer, size) != size)
		err(1, "read");
}

static void read_zeroes(long round_count)
{
	int fd = open("/dev/zero", O_RDONLY);

	while (round_count--)
		for (ssize_t size = 1001; size <= 1003; size++)
			read_block(fd, size);
}

static void send_messages(long count)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0), fd;
	socklen_t length = sizeof(address);

	if (bind(listener, (void *)&address, length) || listen(listener, 1) ||
	    getsockname(listener, (void *)&address, &length))
		err(1, "listen");
	if (!fork()) {
		fd = accept(listener, NULL, NULL);
		while (read(fd, buffer, sizeof(buffer)) > 0)
			;
		_exit(0);
	}
	fd = socket(AF_INET, SOCK_STREAM, 0);
	if (connect(fd, (void *)&address, length))
		err(1, "connect");
	while (count--)
		if (write(fd, buffer, 1000) != 1000)
			err(1, "write");
	close(fd);
	wait(NULL);
}

int main(int argc, char **argv)
{
	long count = argc > 2 ? atol(argv[2]) : 10;

	if (argc > 1 && !strcmp(argv[1], "tcp"))
		send_messages(count);
	else
		read_zeroes(count);
	return 0;
}
