// SPDX-License-Identifier: GPL-2.0
/*
 * Performs known numbers of the test PMU's operations on chosen CPUs.
 *
 * usage: operations STEP...
 *
 * leaf:CPU	calls leaf() CALL_COUNT times on that CPU
 * outer:CPU	calls outer() once there
 * faults:CPU	calls touch_pages() CALL_COUNT times there
 * tour:CPUS	calls tour() once, which visits each of those one-digit CPUs in turn
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CALL_COUNT 100
#define NESTED_CALL_COUNT 1000
#define PAGE_COUNT 5
#define PAGE_SIZE 4096

static int device_fd;

static void perform_operations(size_t count)
{
	static const char unused_buffer[10000];

	if (write(device_fd, unused_buffer, count) != (ssize_t)count)
		err(1, "cannot perform %zu operations", count);
}

static void move_to_cpu(char digit)
{
	cpu_set_t cpus = {};

	CPU_SET(digit - '0', &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot move to CPU %c", digit);
}

/* 1,000 operations. */
[[gnu::noipa]] int leaf(void)
{
	perform_operations(1000);
	return 0;
}

[[gnu::noipa]] int empty(void)
{
	return 0;
}

/* 10,000 operations, and calls that have none. */
[[gnu::noipa]] int outer(void)
{
	perform_operations(10000);
	for (int i = 0; i < NESTED_CALL_COUNT; i++)
		empty();
	return 0;
}

/* 1,000 operations, and PAGE_COUNT page faults. */
[[gnu::noipa]] int touch_pages(volatile char *pages)
{
	perform_operations(1000);
	for (int i = 0; i < PAGE_COUNT; i++)
		pages[i * PAGE_SIZE] = 1;
	return 0;
}

/* 1,000 operations on each CPU of @digits.  The caller must be on the first. */
[[gnu::noipa]] int tour(const char *digits)
{
	for (; *digits; digits++) {
		move_to_cpu(*digits);
		perform_operations(1000);
	}
	return 0;
}

static void call_touch_pages(void)
{
	char *pages = mmap(NULL, PAGE_COUNT * PAGE_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "cannot map %d pages", PAGE_COUNT);
	touch_pages(pages);
	munmap(pages, PAGE_COUNT * PAGE_SIZE);
}

static void run_step(const char *name, const char *cpus)
{
	if (!cpus)
		errx(1, "the step '%s' has no CPU", name);
	move_to_cpu(*cpus);
	if (!strcmp(name, "leaf"))
		for (int i = 0; i < CALL_COUNT; i++)
			leaf();
	else if (!strcmp(name, "faults"))
		for (int i = 0; i < CALL_COUNT; i++)
			call_touch_pages();
	else if (!strcmp(name, "outer"))
		outer();
	else if (!strcmp(name, "tour"))
		tour(cpus);
	else
		errx(1, "unknown step '%s'", name);
}

int main(int argc, char **argv)
{
	device_fd = open("/dev/probestat_test_pmu", O_WRONLY);
	if (device_fd < 0)
		err(1, "cannot open /dev/probestat_test_pmu");
	for (int i = 1; i < argc; i++) {
		const char *name = strsep(&argv[i], ":");

		run_step(name, argv[i]);
	}
	return 0;
}
