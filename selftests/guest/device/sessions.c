// SPDX-License-Identifier: GPL-2.0
/* Sessions through the ioctls alone: whom they follow, how they share, and what they leave. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define CALLS 20
#define PAGES 3
#define NOBODY 65534

static void *make_calls(void *unused)
{
	for (int i = 0; i < CALLS; i++)
		if (caller(touch, PAGES) + jumper(touch, PAGES) != 2 * PAGES)
			_exit(2);
	return unused;
}

static void make_calls_in_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, nullptr, make_calls, nullptr);
	pthread_join(thread, nullptr);
}

static int wait_for_exit(pid_t child)
{
	int status = -1;

	waitpid(child, &status, 0);
	return status;
}

/* The first call in a thread or a process also faults in its stack. */
static void check_calls(int session, int calls, const char *name)
{
	struct totals totals;

	for (int probe = 0; probe < NR_TEST_PROBES; probe++) {
		get_totals(session, probe, &totals);
		if (!check(totals.hits == (__u64)calls && totals.measured == totals.hits &&
				   (!calls || totals.min == PAGES),
			   "%s: %s", name, probe == CALLER ? "calls" : "tail calls"))
			note("%llu hits, %llu measured, %llu faults at least", totals.hits,
			     totals.measured, totals.min);
	}
}

static void test_shared_sites(void)
{
	int first = start_fault_session(PROBESTAT_TARGET_PROCESS, 0), second;
	struct totals totals;

	make_calls(nullptr);
	second = start_fault_session(PROBESTAT_TARGET_THREAD, 0);
	make_calls(nullptr);
	check_calls(first, 2 * CALLS, "the first of two sessions");
	get_totals(first, JUMPER, &totals);
	is(totals.max, PAGES, "no probe's own fault is counted");

	make_calls_in_thread();
	check_calls(first, 3 * CALLS, "a process includes a later thread");
	close(first);
	make_calls(nullptr);
	check_calls(second, 2 * CALLS, "a thread is alone, and outlasts the other session");
	check(!is_test_code_unmodified(), "the code has breakpoints while a session runs");
	control(second, PROBESTAT_STOP);
	check(is_test_code_unmodified(),
	      "the code has no breakpoint after the last session has stopped");
	make_calls(nullptr);
	check_calls(second, 2 * CALLS, "statistics do not change after the stop");
	close(second);
}

static void test_untargeted_child(void)
{
	int session = start_fault_session(PROBESTAT_TARGET_THREAD, 0);
	pid_t child = fork();

	if (!child) {
		make_calls(nullptr);
		_exit(!is_test_code_unmodified());
	}
	is(wait_for_exit(child), 0,
	   "a child that is no target loses the breakpoints that it inherits");
	check_calls(session, 0, "a child that is no target is not counted");
	close(session);
}

/* The owner does little but start and stop, so most kills fall in one of those. */
static void test_killed_owners(void)
{
	int killed = 0, left = 0;

	for (int i = 0; i < 20; i++) {
		pid_t owner = fork();

		while (!owner)
			close(start_fault_session(PROBESTAT_TARGET_THREAD, getppid()));
		usleep(20000 + 1000 * i);
		kill(owner, SIGKILL);
		killed += wait_for_exit(owner) == SIGKILL;
		left += !is_test_code_unmodified();
	}
	is(killed, 20, "owners start and stop sessions until they are killed");
	is(left, 0, "an owner that is killed at any moment leaves no breakpoint");
}

static void *exec_worker(void *path)
{
	execl(path, path, "work", (char *)nullptr);
	_exit(3);
}

static long exec_from_thread(long path)
{
	pthread_t thread;

	pthread_create(&thread, nullptr, exec_worker, (void *)path);
	return pause();
}

/* Starts a child that waits for a byte before it runs @path. */
static pid_t start_child(const char *path, uid_t user, int *start_fd)
{
	int ends[2];
	pid_t child;
	char byte;

	if (pipe(ends))
		exit(1);
	child = fork();
	if (!child) {
		if (read(ends[0], &byte, 1) != 1 || setuid(user))
			_exit(4);
		exec_from_thread((long)path);
	}
	close(ends[0]);
	*start_fd = ends[1];
	return child;
}

static void test_late_target_and_exec(void)
{
	int session = start_fault_session(PROBESTAT_TARGET_THREAD, getppid()), start_fd;
	pid_t child = start_child("/proc/self/exe", 0, &start_fd);
	struct probestat_status status;

	is(add_target(session, PROBESTAT_TARGET_PROCESS, child), 0,
	   "a target joins a running session");
	check(write(start_fd, "", 1) == 1 && !wait_for_exit(child),
	      "a late target's second thread calls exec()");
	check_calls(session, CALLS, "the program after exec() is counted");
	get_status(session, &status);
	is(status.out_threads, 3, "three threads were followed");
	is(status.out_live_threads, 1, "threads that exited were released");
	close(session);
}

static void test_setuid_exec(void)
{
	char copy[] = "/tmp/setuid-XXXXXX", *command;
	struct test_sites test_sites;
	int session = open_session(), start_fd;
	struct pollfd end = { session, 0, 0 };
	struct totals totals;
	pid_t child;

	close(mkstemp(copy));
	if (asprintf(&command, "cp /proc/%d/exe %s", getpid(), copy) < 0 || system(command))
		exit(1);
	chmod(copy, 04755);
	child = start_child(copy, NOBODY, &start_fd);
	describe_test_sites(&test_sites, open(copy, O_RDONLY));
	add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0);
	add_probes(session);
	request(session, PROBESTAT_ADD_SITES, &test_sites.request);
	add_target(session, PROBESTAT_TARGET_PROCESS, child);
	control(session, PROBESTAT_START);

	check(write(start_fd, "", 1) == 1 && !wait_for_exit(child), "a set-uid program runs");
	check(poll(&end, 1, -1) == 1 && end.revents == POLLHUP,
	      "poll() says that the targets are gone");
	get_totals(session, CALLER, &totals);
	is(totals.hits, CALLS, "a set-uid program's calls are hits");
	is(totals.unmeasured[PROBESTAT_SETUID], CALLS,
	   "a set-uid program's calls are unmeasured, as in perf");
	close(session);
	unlink(copy);
}

/* The stack is set so that a frame's offset in it is as large as can be. */
static long call_on_huge_signal_stack(long slack)
{
	stack_t stack = { .ss_sp = (char *)__builtin_frame_address(0) - slack,
			  .ss_size = SIZE_MAX };

	return sigaltstack(&stack, nullptr) ?: caller(touch, 0);
}

static void test_signal_stacks(void)
{
	int session = start_fault_session(PROBESTAT_TARGET_PROCESS, 0), failed = 0;
	struct totals totals;

	for (long slack = 6; slack < 128; slack += 8) {
		pid_t child = fork();

		if (!child)
			_exit(call_on_huge_signal_stack(slack));
		failed += !!wait_for_exit(child);
	}
	get_totals(session, CALLER, &totals);
	check(!failed && totals.hits == 16 && totals.measured == 16,
	      "any signal stack is harmless");
	close(session);
}

static __attribute__((noipa, section("return_site"))) long make_tail_call(void)
{
	return jumper(touch, 0) + 1;
}

static bool has_return_site(void)
{
	extern const char section_start[] asm("__start_return_site"),
		section_end[] asm("__stop_return_site");

	return !is_code_unmodified(section_start, section_end);
}

/* A probe at a return address is the thread's own doing, and must not follow it into a program. */
static void test_return_sites_after_exec(void)
{
	int session = start_fault_session(PROBESTAT_TARGET_PROCESS, 0);
	pid_t child = fork();

	if (!child) {
		if (!has_return_site() && make_tail_call() && has_return_site())
			execl("/proc/self/exe", "device-sessions", "return-sites", (char *)nullptr);
		_exit(6);
	}
	is(wait_for_exit(child), 0, "a probe at a return address does not outlast exec()");
	close(session);
}

static long return_zero([[maybe_unused]] long unused)
{
	return 0;
}

/* Makes a tail call that returns into a copy of this program in @fd, and closes that. */
static void return_into_copy(int fd)
{
	int program = open("/proc/self/exe", O_RDONLY);
	ssize_t size = sendfile(fd, program, nullptr, INT32_MAX);
	char *copy = mmap(nullptr, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	struct test_sites test_sites;

	describe_test_sites(&test_sites, fd);
	((typeof(&caller))(copy + test_sites.sites[0].offset))((void *)jumper, (long)return_zero);
	munmap(copy, size);
	close(fd);
	close(program);
}

static void test_return_site_files(void)
{
	int session = start_fault_session(PROBESTAT_TARGET_THREAD, 0), fd;
	char path[] = "/tmp/return-site-XXXXXX";
	struct totals totals;

	fd = mkstemp(path);
	flock(fd, LOCK_EX);
	return_into_copy(fd);
	get_totals(session, JUMPER, &totals);
	is(totals.measured, 1, "a tail call can return into any file");
	fd = open(path, O_RDONLY);
	is(flock(fd, LOCK_EX | LOCK_NB), 0,
	   "the lock on a file with a return site ends when the target closes it");
	close(fd);
	unlink(path);

	return_into_copy(memfd_create("copy", 0));
	caller(return_zero, 0);
	get_totals(session, JUMPER, &totals);
	is(totals.unmeasured[PROBESTAT_NO_LANDING], 1, "a target's memfd gets no return site");
	close(session);
}

static void test_pid_namespace(void)
{
	pid_t child = fork();

	if (!child) {
		struct probestat_stats stats = { .size = sizeof(stats), .length = 4096 };
		static __u64 buffer[512];
		const struct probestat_row *row =
			(void *)((struct probestat_probe_status *)buffer + 2);
		int session;

		if (unshare(CLONE_NEWPID))
			_exit(5);
		child = fork();
		if (child)
			_exit(!!wait_for_exit(child));
		session = open_session();
		configure(session, (struct probestat_config){ .keys = { PROBESTAT_KEY_PID } });
		add_test_probes(session);
		add_target(session, PROBESTAT_TARGET_PROCESS, 1);
		control(session, PROBESTAT_START);
		caller(touch, 0);
		stats.buffer = (size_t)buffer;
		_exit(request(session, PROBESTAT_GET_STATS, &stats) || row->hits != 1 ||
		      row->keys[0] != 1);
	}
	is(wait_for_exit(child), 0, "pids go in and come out in the caller's namespace");
}

int main(int argc, char **argv)
{
	touch(1);
	if (argc > 1 && !strcmp(argv[1], "work"))
		return !!make_calls(nullptr);
	if (argc > 1)
		return has_return_site();

	test_shared_sites();
	test_untargeted_child();
	test_killed_owners();
	test_late_target_and_exec();
	test_setuid_exec();
	test_signal_stacks();
	test_return_sites_after_exec();
	test_return_site_files();
	test_pid_namespace();
	return finish();
}
