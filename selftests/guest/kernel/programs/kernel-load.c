// SPDX-License-Identifier: GPL-2.0
/*
 * kernel-load ROUNDS: three processes each start a thread for each round.  The thread connects to
 * its process over the loopback interface, sends 10 messages, and creates and removes a file.
 */
#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROCESS_COUNT 3
#define MESSAGE_COUNT 10

static struct sockaddr_in address = { .sin_family = AF_INET };

__attribute__((noipa)) void send_message(int fd)
{
	static const char message[500];

	if (write(fd, message, sizeof(message)) != sizeof(message))
		err(1, "write");
}

static void *run_client(void *unused)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	char name[32];

	if (connect(fd, (void *)&address, sizeof(address)))
		err(1, "connect");
	for (int i = 0; i < MESSAGE_COUNT; i++)
		send_message(fd);
	close(fd);

	snprintf(name, sizeof(name), "load-%d", getpid());
	fd = open(name, O_WRONLY | O_CREAT, 0600);
	send_message(fd);
	close(fd);
	if (unlink(name))
		err(1, "%s", name);
	return unused;
}

static void run_server(long round_count)
{
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t length = sizeof(address);
	char buffer[256];

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	if (bind(listener, (void *)&address, length) || listen(listener, 1) ||
	    getsockname(listener, (void *)&address, &length))
		err(1, "listen");
	while (round_count--) {
		pthread_t client;
		int fd;

		if (pthread_create(&client, NULL, run_client, NULL))
			errx(1, "pthread_create");
		fd = accept(listener, NULL, NULL);
		while (read(fd, buffer, sizeof(buffer)) > 0)
			;
		close(fd);
		pthread_join(client, NULL);
	}
}

int main(int argc, char **argv)
{
	int status, failure_count = 0;

	for (int i = 0; i < PROCESS_COUNT; i++) {
		if (!fork()) {
			run_server(atol(argv[1]));
			return 0;
		}
	}
	while (wait(&status) > 0)
		failure_count += !!status;
	return failure_count;
}
