// SPDX-License-Identifier: GPL-2.0
/* Threads, processes, stacks and libraries that come and go in mid-call.  Arguments name cases. */
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "flow.h"

#define FIBRE_STACK (1 << 16)

int library_next_number(void);

probed void *exits_thread(void *unused)
{
	pthread_exit(unused);
}

probed void *is_cancelled(void *barrier)
{
	pthread_barrier_wait(barrier);
	for (;;)
		pause();
}

probed void cleans_up(void *count)
{
	++*(int *)count;
}

static int cleanups;

static void *with_cleanup(void *barrier)
{
	pthread_cleanup_push(cleans_up, &cleanups);
	barrier ? is_cancelled(barrier) : exits_thread(NULL);
	pthread_cleanup_pop(0);
	return NULL;
}

static void threads(void)
{
	pthread_barrier_t barrier;
	pthread_t thread;
	void *result;

	pthread_barrier_init(&barrier, NULL, 2);
	for (int i = 0; i < 3; i++) {
		require(!pthread_create(&thread, NULL, with_cleanup, NULL));
		require(!pthread_join(thread, NULL));
		require(!pthread_create(&thread, NULL, with_cleanup, &barrier));
		pthread_barrier_wait(&barrier);
		require(!pthread_cancel(thread));
		require(!pthread_join(thread, &result) && result == PTHREAD_CANCELED);
	}
	require(cleanups == 6);
}

static ucontext_t scheduler, fibres[2];
static int steps;

probed void step(int fibre)
{
	touch(1);
	swapcontext(&fibres[fibre], &scheduler);
	touch(1);
	steps++;
}

static void *resume(void *fibre)
{
	swapcontext(&scheduler, fibre);
	return NULL;
}

static void run_fibres(void)
{
	static char stacks[2][FIBRE_STACK];
	pthread_t thread;

	/* First in, first out, with either stack first; then the same on another thread. */
	for (int round = 0; round < 4; round++) {
		for (int i = 0; i < 2; i++) {
			getcontext(&fibres[i]);
			fibres[i].uc_stack.ss_sp = stacks[(i + round) % 2];
			fibres[i].uc_stack.ss_size = FIBRE_STACK;
			fibres[i].uc_link = &scheduler;
			makecontext(&fibres[i], (void (*)(void))step, 1, i);
			resume(&fibres[i]);
		}
		for (int i = 0; i < 2; i++) {
			if (round < 2)
				resume(&fibres[i]);
			else
				require(!pthread_create(&thread, NULL, resume, &fibres[i]) &&
					!pthread_join(thread, NULL));
		}
	}
	require(steps == 8);
}

static void reap(pid_t child, int expected)
{
	int status;

	require(waitpid(child, &status, 0) == child && WIFEXITED(status));
	require(WEXITSTATUS(status) == expected);
}

probed pid_t forks(void)
{
	pid_t child = fork();

	no_tail_call();
	return child;
}

probed void in_child(void)
{
	no_tail_call();
}

probed void execs(void)
{
	execl("/proc/self/exe", "flow-tasks", "child", NULL);
	_exit(1);
}

probed void vforks(void)
{
	pid_t child = vfork();

	if (!child)
		execs();
	reap(child, 5);
}

static void processes(void)
{
	for (int i = 0; i < 3; i++) {
		pid_t child = forks();

		if (!child) {
			in_child();
			_exit(4);
		}
		reap(child, 4);
		vforks();
	}
}

static void child(void)
{
	in_child();
	_exit(5);
}

static void libraries(void)
{
	require(library_next_number() == 2);
	for (int i = 0; i < 3; i++) {
		/* $ORIGIN is that of the caller. */
		void *library = dlopen("$ORIGIN/libflow-3.so", RTLD_NOW);
		int (*number)(void);

		require(library);
		number = dlsym(library, "library_number");
		require(number() == 3 && number() == 3);
		require(!dlclose(library));
	}
}

probed int traces_back(void **frames)
{
	int depth = backtrace(frames, 16);

	no_tail_call();
	return depth;
}

probed void calls_tracer(void)
{
	void *frames[16];

	require(traces_back(frames) >= 3);
	require(frames[2] == __builtin_return_address(0));
}

probed void work(void)
{
	touch(1);
}

static void sandbox(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(rules) / sizeof(*rules), rules };

	warm_up();
	require(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	require(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
	for (int i = 0; i < 10; i++)
		work();
	require(write(STDOUT_FILENO, "sandboxed\n", 10) == 10);
	_exit(0);
}

/* Says that it is in the call, by making a file, and stays until it is given a line. */
probed int waits(int number)
{
	char name[16], byte;

	snprintf(name, sizeof(name), "in-%d", number);
	require(!close(creat(name, 0600)));
	return read(STDIN_FILENO, &byte, 1) == 1;
}

static void serve(void)
{
	int calls = 0;

	while (waits(calls))
		calls++;
	printf("%d calls\n", calls);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "warm", warm_up },	       { "threads", threads }, { "fibres", run_fibres },
		{ "processes", processes },    { "child", child },     { "libraries", libraries },
		{ "backtrace", calls_tracer }, { "sandbox", sandbox }, { "serve", serve },
	};

	for (int i = 1; i < argc; i++)
		for (size_t j = 0; j < sizeof(cases) / sizeof(*cases); j++)
			if (!strcmp(argv[i], cases[j].name))
				cases[j].run();
	return 0;
}
