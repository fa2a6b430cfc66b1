// SPDX-License-Identifier: GPL-2.0
/* The kernel functions that a target calls while it exits are hits. */
#include <linux/sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "functions.h"
#include "tap.h"

#define SOCKET_COUNT 3

enum {
	TCP_CLOSE,
	EXIT_MMAP
};

static int session;

static struct totals read_totals(__u32 probe)
{
	struct totals totals;

	require(get_totals(session, probe, &totals), "GET_STATS");
	return totals;
}

/*
 * Returns a stopped child, whose PID is @pid unless that is 0.  It then closes one of its
 * SOCKET_COUNT unconnected sockets, and exits with the others open.
 */
static pid_t create_child(pid_t pid)
{
	struct clone_args args = {
		.exit_signal = SIGCHLD,
		.set_tid = pid ? (uintptr_t)&pid : 0,
		.set_tid_size = !!pid,
	};
	pid_t child = syscall(SYS_clone3, &args, sizeof(args));
	int last_socket = -1;

	if (child < 0)
		err(1, "clone3 with the PID %d", pid);
	if (child) {
		waitpid(child, nullptr, WUNTRACED);
		return child;
	}
	kill(getpid(), SIGSTOP);
	for (int i = 0; i < SOCKET_COUNT; i++)
		last_socket = socket(AF_INET, SOCK_STREAM, 0);
	_exit(close(last_socket) < 0);
}

static void run_child(pid_t child)
{
	int status;

	kill(child, SIGCONT);
	if (waitpid(child, &status, 0) != child || status)
		errx(1, "the child %d could not create TCP sockets", child);
}

int main(void)
{
	pid_t target = create_child(0);
	struct totals totals;

	session = require(open_session(), "open");
	require(configure(session, (struct probestat_config){}), "CONFIGURE");
	require(add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0),
		"ADD_COUNTER");
	require(add_functions(session, 0, NAMES("tcp_close", "exit_mmap")), "ADD_SITES");
	require(add_target(session, PROBESTAT_TARGET_PROCESS, target), "ADD_TARGET");
	require(control(session, PROBESTAT_START), "START");

	run_child(target);
	totals = read_totals(TCP_CLOSE);
	is(totals.hits, SOCKET_COUNT, "tcp_close has a hit for each socket of a target that exits");
	is(totals.measured, 1, "tcp_close is measured for a socket that close() closes");
	is(totals.unmeasured[PROBESTAT_NO_COUNTER], SOCKET_COUNT - 1,
	   "tcp_close is unmeasured as no_counter for the sockets that exit closes");
	/* Up to Linux 6.12 at least, this call precedes the tracepoint sched_process_exit. */
	is(read_totals(EXIT_MMAP).hits, 1, "exit_mmap has one hit for a target that exits");

	run_child(create_child(0));
	is(read_totals(TCP_CLOSE).hits, SOCKET_COUNT, "the exit of another process adds no hit");
	run_child(create_child(target));
	is(read_totals(TCP_CLOSE).hits, SOCKET_COUNT,
	   "a process that reuses the PID of a target adds no hit late in its exit");
	is(read_totals(EXIT_MMAP).hits, 1,
	   "a process that reuses the PID of a target adds no hit early in its exit");
	close(session);
	return finish();
}
