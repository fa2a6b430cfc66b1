// SPDX-License-Identifier: GPL-2.0
/*
 * Targets under ptrace.  This process is the tracer, and a child calls caller() on request.
 * needs: x86_64|arm64
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

/* Only a test that fails waits this long. */
#define TIMEOUT_MS 20000

#ifdef __x86_64__
#define BREAKPOINT 0xccL
#define BREAKPOINT_SIZE 1
#else
#define BREAKPOINT 0xd4200000L
#define BREAKPOINT_SIZE 4
#endif
#define BREAKPOINT_MASK ((1L << 8 * BREAKPOINT_SIZE) - 1)

static long original_code;
static int requests[2], replies[2];
static pid_t child;

static long negate(long value)
{
	return -value;
}

static void *report_thread_id(void *unused)
{
	pid_t thread_id = gettid();

	if (write(replies[1], &thread_id, sizeof(thread_id)) < 0)
		_exit(1);
	for (;;)
		pause();
	return unused;
}

/* With @has_second_thread, the child's first reply is that thread's ID. */
static void fork_child(bool has_second_thread)
{
	pthread_t thread;
	char byte;

	if (pipe(requests) || pipe(replies))
		exit(1);
	child = fork();
	if (child) {
		close(requests[0]);
		close(replies[1]);
		return;
	}
	close(requests[1]);
	if (has_second_thread)
		pthread_create(&thread, nullptr, report_thread_id, nullptr);
	while (read(requests[0], &byte, 1) == 1)
		if (caller(negate, 7) != -7 || write(replies[1], &byte, 1) != 1)
			_exit(1);
	_exit(0);
}

static void start_child(void)
{
	fork_child(false);
}

static bool request_call(void)
{
	return write(requests[1], "", 1) == 1;
}

static bool wait_for_reply(void)
{
	char byte;

	return read(replies[0], &byte, 1) == 1;
}

/* Returns the child's wait status after one more call. */
static int finish_child(void)
{
	int status = -1;

	request_call();
	close(requests[1]);
	waitpid(child, &status, 0);
	close(replies[0]);
	return status;
}

static int open_child_memory(void)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", child);
	return open(path, O_RDWR);
}

static long read_child_code(void)
{
	int fd = open_child_memory();
	long code = 0;

	if (pread(fd, &code, sizeof(code), (size_t)caller) < 0)
		exit(1);
	close(fd);
	return code;
}

/* The code after the first instruction has other sites, so only that one is compared. */
static bool is_child_armed(void)
{
	return (read_child_code() ^ original_code) & BREAKPOINT_MASK;
}

static bool wait_until_armed(bool expected)
{
	for (int waited = 0; waited < TIMEOUT_MS && is_child_armed() != expected; waited += 10)
		usleep(10000);
	return is_child_armed() == expected;
}

static void attach_debugger(void)
{
	ptrace(PTRACE_ATTACH, child, 0, 0);
	waitpid(child, nullptr, 0);
}

/* Inserts a debugger's breakpoint, and returns whether the next call stops there. */
static bool does_call_stop(void)
{
	long code = (read_child_code() & ~BREAKPOINT_MASK) | BREAKPOINT;
	struct pollfd reply = { .fd = replies[0], .events = POLLIN };
	int fd = open_child_memory(), status;

	if (pwrite(fd, &code, BREAKPOINT_SIZE, (size_t)caller) < 0)
		exit(1);
	close(fd);
	request_call();
	while (!waitpid(child, &status, WNOHANG)) {
		if (poll(&reply, 1, 10) && wait_for_reply())
			return false;
	}
	return WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP;
}

/* Resumes the child for up to @attempt_count calls, and then kills it. */
static bool does_breakpoint_stop(int attempt_count)
{
	bool has_stopped;

	ptrace(PTRACE_CONT, child, 0, 0);
	while (!(has_stopped = does_call_stop()) && --attempt_count)
		usleep(10000);
	kill(child, SIGKILL);
	waitpid(child, nullptr, 0);
	close(requests[1]);
	close(replies[0]);
	return has_stopped;
}

static struct totals get_caller_totals(int session)
{
	struct totals totals;

	get_totals(session, CALLER, &totals);
	return totals;
}

static void test_debugger_first(enum probestat_target_kind kind, const char *name)
{
	int session;

	attach_debugger();
	session = start_fault_session(kind, kind == PROBESTAT_TARGET_ALL ? 0 : child);
	check(!is_child_armed(), "%s: a process under a debugger gets no breakpoint", name);
	check(get_caller_totals(session).flags & PROBESTAT_STATUS_PTRACED,
	      "%s: the status says that a target was ptraced", name);
	check(does_breakpoint_stop(1), "%s: the debugger's breakpoint stops the process", name);
	close(session);
}

/* Both children are forked before any session, so that neither has ever had a uprobe. */
static void test_debuggers_first(void)
{
	int request_fd, reply_fd;
	pid_t second_child;

	start_child();
	second_child = child;
	request_fd = requests[1];
	reply_fd = replies[0];
	start_child();
	test_debugger_first(PROBESTAT_TARGET_PROCESS, "named target");
	child = second_child;
	requests[1] = request_fd;
	replies[0] = reply_fd;
	test_debugger_first(PROBESTAT_TARGET_ALL, "all processes");
}

static void test_debugger_later(void)
{
	long saved_code;
	int session;

	start_child();
	session = start_fault_session(PROBESTAT_TARGET_PROCESS, child);
	attach_debugger();
	check(wait_until_armed(false), "a debugger that attaches has the breakpoints removed");
	ptrace(PTRACE_DETACH, child, 0, 0);
	check(wait_until_armed(true), "the breakpoints return after the debugger has detached");

	attach_debugger();
	wait_until_armed(false);
	saved_code = read_child_code();
	close(session);
	ptrace(PTRACE_POKETEXT, child, caller, saved_code);
	ptrace(PTRACE_DETACH, child, 0, 0);
	is(finish_child(), 0, "a target survives a debugger that restores code after the session");
}

/* As a stack dumper does, which attaches to one thread at a time. */
static void test_debugger_on_second_thread(void)
{
	pid_t thread_id;
	int session;

	fork_child(true);
	if (read(replies[0], &thread_id, sizeof(thread_id)) != sizeof(thread_id))
		exit(1);
	session = start_fault_session(PROBESTAT_TARGET_PROCESS, child);
	ptrace(PTRACE_ATTACH, thread_id, 0, 0);
	waitpid(thread_id, nullptr, __WALL);
	check(wait_until_armed(false), "a debugger on a second thread has the breakpoints removed");
	check(get_caller_totals(session).flags & PROBESTAT_STATUS_PTRACED,
	      "the status reports a debugger on a second thread");
	close(session);

	session = start_fault_session(PROBESTAT_TARGET_PROCESS, child);
	check(!is_child_armed(), "a process with a debugger on a second thread gets no breakpoint");
	close(session);
	ptrace(PTRACE_DETACH, thread_id, 0, 0);
	finish_child();
}

/* A site that another session still uses leaves its breakpoint in a former target. */
static void test_debugger_on_former_target(void)
{
	int other_session;

	start_child();
	other_session = start_fault_session(PROBESTAT_TARGET_THREAD, 0);
	close(start_fault_session(PROBESTAT_TARGET_PROCESS, child));
	attach_debugger();
	check(wait_until_armed(false), "a debugger on a former target has the breakpoints removed");
	check(!(get_caller_totals(other_session).flags & PROBESTAT_STATUS_PTRACED),
	      "a debugger on a former target does not mark another session's probe");
	close(other_session);
	ptrace(PTRACE_DETACH, child, 0, 0);
	finish_child();
}

/* On x86-64 the module must pass the trap on, which it can only since Linux 6.12. */
static void test_breakpoint_after_attach(void)
{
	int session, major = 0, minor = 0;
	struct utsname system_name;

	uname(&system_name);
	sscanf(system_name.release, "%d.%d", &major, &minor);
	if (BREAKPOINT == 0xcc && major * 100 + minor < 612)
		return;
	/* The helper's calibration finds out whether a handler can skip an instruction. */
	if (system("probestat stat -e page-faults -o /dev/null caller -- /proc/$PPID/exe exit"))
		note("probestat stat failed");
	start_child();
	session = start_fault_session(PROBESTAT_TARGET_PROCESS, child);
	attach_debugger();
	wait_until_armed(false);
	/* The worker may still be removing the breakpoints of other sites. */
	check(does_breakpoint_stop(TIMEOUT_MS / 10),
	      "a debugger that attached later stops at a probed instruction");
	close(session);
}

static void test_seized(void)
{
	int session;

	start_child();
	ptrace(PTRACE_SEIZE, child, 0, 0);
	session = start_fault_session(PROBESTAT_TARGET_ALL, 0);
	check(!is_child_armed(), "all processes: one under a system call tracer is left alone");
	close(session);

	session = start_fault_session(PROBESTAT_TARGET_PROCESS, child);
	request_call();
	wait_for_reply();
	is(finish_child(), 0, "a named target runs under a system call tracer");
	is(get_caller_totals(session).measured, 2,
	   "a named target's calls under a system call tracer are measured");
	close(session);
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "exit"))
		return 0;
	signal(SIGPIPE, SIG_IGN);
	memcpy(&original_code, (const void *)caller, sizeof(original_code));
	test_debuggers_first();
	test_debugger_later();
	test_debugger_on_second_thread();
	test_debugger_on_former_target();
	test_breakpoint_after_attach();
	test_seized();
	return finish();
}
