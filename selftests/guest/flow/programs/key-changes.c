// SPDX-License-Identifier: GPL-2.0
/*
 * Calls do_work() so that a key changes while what the module finds it from does not.
 *
 * "remap" maps the page of first_caller(), and then that of second_caller(), at one address.
 * "exec" makes 3 calls in a second thread, which then calls exec(), becomes the leader and makes 5.
 */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* At least the size of a page. */
#define ALIGNMENT 65536

typedef int caller_function(void (*callee)(void));

extern const char __executable_start[];

static __attribute__((noipa)) void do_work(void)
{
	asm volatile("nop");
}

static __attribute__((noipa, aligned(ALIGNMENT))) int first_caller(void (*callee)(void))
{
	callee();
	return 1;
}

static __attribute__((noipa, aligned(ALIGNMENT))) int second_caller(void (*callee)(void))
{
	callee();
	return 2;
}

static void call_through_mapping(void *address, caller_function *caller, int call_count)
{
	int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);

	if (mmap(address, getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fd,
		 (const char *)caller - __executable_start) != address)
		_exit(1);
	close(fd);
	while (call_count--)
		((caller_function *)address)(do_work);
}

static void call_repeatedly(int call_count)
{
	while (call_count--)
		do_work();
}

static void *call_and_exec(void *program)
{
	call_repeatedly(3);
	execl(program, program, "after-exec", NULL);
	_exit(1);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (!strcmp(argv[1], "remap")) {
		void *address = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		call_through_mapping(address, first_caller, 10);
		call_through_mapping(address, second_caller, 20);
	} else if (!strcmp(argv[1], "exec")) {
		pthread_create(&thread, NULL, call_and_exec, argv[0]);
		pthread_join(thread, NULL);
	} else {
		call_repeatedly(5);
	}
	return 0;
}
