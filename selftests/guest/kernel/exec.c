// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel calls of a thread that calls exec, and so takes the id of its leader.
 * needs: per-arch
 */
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "functions.h"
#include "tap.h"

#define CALLS_BEFORE_EXEC 3
#define CALLS_AFTER_EXEC 2

static int session = -1;
static int tid_pipe[2];
static pthread_barrier_t barrier;

static void start_session(struct probestat_config config, enum probestat_target_kind kind,
			  pid_t pid)
{
	session = require(open_session(), "open");
	require(configure(session, config), "CONFIGURE");
	require(add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0),
		"ADD_COUNTER");
	require(add_functions(session, 0, NAMES("tcp_close")), "ADD_SITES");
	require(add_target(session, kind, pid), "ADD_TARGET");
	require(control(session, PROBESTAT_START), "START");
}

static struct totals read_totals(void)
{
	struct totals totals;

	require(get_totals(session, 0, &totals), "GET_STATS");
	return totals;
}

static void call_tcp_close(int count)
{
	while (count--)
		if (close(socket(AF_INET, SOCK_STREAM, 0)))
			err(1, "TCP socket");
}

static void *exec_from_thread(void *unused)
{
	pid_t tid = gettid();

	pthread_barrier_wait(&barrier);
	call_tcp_close(CALLS_BEFORE_EXEC);
	if (write(tid_pipe[1], &tid, sizeof(tid)) == sizeof(tid))
		execl("/proc/self/exe", "exec", "after-exec", nullptr);
	err(1, "exec");
}

/* The program after the exec.  It exits with one socket open. */
static int run_after_exec(void)
{
	call_tcp_close(CALLS_AFTER_EXEC);
	return socket(AF_INET, SOCK_STREAM, 0) < 0;
}

/* Measures a child in which another thread than the leader calls exec.  Sets the ids of both. */
static void measure_exec(enum probestat_target_kind kind, pid_t *pid, pid_t *tid)
{
	pthread_t thread;
	int status;

	close(session);
	session = -1;
	*pid = fork();
	if (!*pid) {
		/* The thread exists before the session, so that it has its counters. */
		pthread_barrier_init(&barrier, nullptr, 2);
		if (pthread_create(&thread, nullptr, exec_from_thread, nullptr))
			_exit(1);
		raise(SIGSTOP);
		pthread_barrier_wait(&barrier);
		pthread_join(thread, nullptr);
		_exit(1);
	}
	waitpid(*pid, nullptr, WUNTRACED);
	start_session((struct probestat_config){ .keys = { PROBESTAT_KEY_TID } }, kind, *pid);
	kill(*pid, SIGCONT);
	if (waitpid(*pid, &status, 0) != *pid || status ||
	    read(tid_pipe[0], tid, sizeof(*tid)) != sizeof(*tid))
		errx(1, "the child %d failed", *pid);
}

static __u64 count_measured_calls(pid_t tid)
{
	const struct probestat_row *row;
	const void *end;

	read_totals();
	for (row = get_items(session, PROBESTAT_ROWS_GROUPS, 0, &end); row != end;
	     row = get_next_item(row))
		if (row->keys[0] == (__u64)tid)
			return row->measured;
	return 0;
}

static void test_exec(void)
{
	pid_t pid, tid;

	if (pipe(tid_pipe))
		err(1, "pipe");
	measure_exec(PROBESTAT_TARGET_PROCESS, &pid, &tid);
	is(count_measured_calls(tid), CALLS_BEFORE_EXEC,
	   "the kernel calls of a thread before its exec have its own id");
	is(count_measured_calls(pid), CALLS_AFTER_EXEC,
	   "the kernel calls of a thread after its exec have the leader's id");

	measure_exec(PROBESTAT_TARGET_THREAD, &pid, &tid);
	is(read_totals().hits, 0,
	   "a thread that takes the PID of a target by exec adds no hit at its exit");
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return run_after_exec();
	test_exec();
	close(session);
	return finish();
}
