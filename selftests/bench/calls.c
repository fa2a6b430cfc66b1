// SPDX-License-Identifier: GPL-2.0
/*
 * The program that every tool measures.  A FUNCTION is one of its own, or LIBRARY:NAME.
 *
 *	calls time FUNCTION...		print the nanoseconds that a call of each takes
 *	calls loop COUNT FUNCTION	only call it
 *	calls pick COUNT		print the first functions on stdin that can be timed
 *
 * Options: -m calls each of the 10,000 small functions first; -t N first leaves N threads asleep
 * that have made one call; -p times on two threads at once; -k prints the kernel's memory.
 */
#include <dlfcn.h>
#include <err.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "mark.h"

/* The median of short batches leaves out interrupts, and an emulator's own. */
#define BATCHES 51
#define BATCH 20

typedef long function(void *, void *, void *, void *, void *, void *);

static sem_t called;

/* For the probes in the kernel: ksys_read() fails at once, as the descriptor is not open. */
long read_nothing(void)
{
	return syscall(SYS_read, -1, NULL, 0);
}

static function *find(char *name)
{
	char *colon = strchr(name, ':'), *path = colon ? strndup(name, colon - name) : NULL;
	void *library = dlopen(path, RTLD_NOW);

	free(path);
	return library ? dlsym(library, colon ? colon + 1 : name) : NULL;
}

/* Every argument points to zeroes, which a library's function mostly takes for an empty object. */
static inline __attribute__((always_inline)) void call(function *callee, long count)
{
	static __thread long zeroes[512];

	memset(zeroes, 0, sizeof(zeroes));
	while (count--)
		callee(zeroes, zeroes, zeroes, zeroes, zeroes, zeroes);
}

/* As in most programs, each function has a call site of its own: a tool may probe behind one. */
#define EIGHT(macro, n)                                                                     \
	macro(n##0) macro(n##1) macro(n##2) macro(n##3) macro(n##4) macro(n##5) macro(n##6) \
		macro(n##7)
#define EACH_SITE(macro) \
	EIGHT(macro, 0)  \
	EIGHT(macro, 1)  \
	EIGHT(macro, 2) EIGHT(macro, 3) EIGHT(macro, 4) EIGHT(macro, 5) EIGHT(macro, 6)
#define DEFINE_SITE(n)                                               \
	static __attribute__((noipa)) void site##n(function *callee) \
	{                                                            \
		call(callee, BATCH);                                 \
	}
#define LIST_SITE(n) site##n,

EACH_SITE(DEFINE_SITE)
static void (*const sites[])(function *) = { EACH_SITE(LIST_SITE) };

static __attribute__((noipa, aligned(4096))) void mark(void)
{
	asm volatile(".rept %c0\n\tnop\n\t.endr" : : "i"(MARK_NOPS));
}

static void loop(function *callee, long count)
{
	mark();
	call(callee, count);
	mark();
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double time_calls(function *callee)
{
	static size_t timed;
	void (*batch)(function *) = sites[timed++ % (sizeof(sites) / sizeof(sites[0]))];
	double times[BATCHES];

	for (int i = 0; i < BATCHES; i++) {
		struct timespec start, end;

		clock_gettime(CLOCK_MONOTONIC, &start);
		batch(callee);
		clock_gettime(CLOCK_MONOTONIC, &end);
		times[i] = (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
	}
	qsort(times, BATCHES, sizeof(times[0]), by_value);
	return times[BATCHES / 2] / BATCH;
}

/* The trial runs in a child that can make no system call, so an unsuitable function is harmless. */
static bool can_be_timed(char *name)
{
	function *callee = find(name);
	int status;

	if (!callee)
		return false;
	if (!fork()) {
		close_range(0, ~0U, 0);
		alarm(1);
		if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT))
			_exit(1);
		for (int i = 0; i < 2 * BATCHES; i++)
			call(callee, BATCH);
		syscall(SYS_exit, 0);
	}
	return wait(&status) > 0 && !status;
}

static void pick(long count)
{
	char name[4096];

	while (count && scanf("%4095s", name) == 1) {
		if (can_be_timed(name)) {
			puts(name);
			count--;
		}
	}
}

static void call_many(void)
{
	function **next = dlsym(dlopen("libmany.so", RTLD_NOW), "many");

	for (; *next; next++)
		(*next)(NULL, NULL, NULL, NULL, NULL, NULL);
}

static void *call_and_sleep(void *callee)
{
	call(callee, 1);
	sem_post(&called);
	pause();
	return NULL;
}

static void *call_for_ever(void *callee)
{
	call(callee, 1);
	sem_post(&called);
	call(callee, LONG_MAX);
	return NULL;
}

static void start_thread(void *(*routine)(void *), function *callee)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	if (pthread_create(&thread, &small, routine, callee))
		errx(1, "cannot start a thread");
	sem_wait(&called);
}

static void print_kernel_memory(void)
{
	FILE *file = fopen("/proc/meminfo", "r");
	char line[128];
	long total = 0;

	while (file && fgets(line, sizeof(line), file))
		if (!strncmp(line, "Slab:", 5) || !strncmp(line, "VmallocUsed:", 12))
			total += atol(strchr(line, ':') + 1);
	printf("= kernel-KiB %ld\n", total);
}

static function *must_find(char *name)
{
	function *callee = find(name);

	if (!callee)
		errx(1, "no function %s", name);
	return callee;
}

int main(int argc, char **argv)
{
	int option;

	sem_init(&called, 0, 0);
	while ((option = getopt(argc, argv, "+mt:pk")) != -1) {
		if (option == 'm')
			call_many();
		for (int i = 0; option == 't' && i < atoi(optarg); i++)
			start_thread(call_and_sleep, must_find(argv[argc - 1]));
		if (option == 'p')
			start_thread(call_for_ever, must_find(argv[argc - 1]));
		if (option == 'k')
			print_kernel_memory();
	}
	argc -= optind;
	argv += optind;

	if (argc == 2 && !strcmp(argv[0], "pick"))
		pick(atol(argv[1]));
	else if (argc == 3 && !strcmp(argv[0], "loop"))
		loop(must_find(argv[2]), atol(argv[1]));
	else if (argc >= 2 && !strcmp(argv[0], "time"))
		while (*++argv)
			printf("= %s %.1f\n", basename(*argv), time_calls(must_find(*argv)));
	else
		errx(2, "see the head of calls.c for the usage");
	return 0;
}
