// SPDX-License-Identifier: GPL-2.0
/* The lifecycle of a session: adding targets, starting, waiting, handling signals and stopping. */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/input.h"
#include "lib/progress.h"
#include "runtime/session/calibrate.h"
#include "runtime/session/counters.h"
#include "runtime/session/launch.h"
#include "runtime/session/run.h"
#include "runtime/session/site_mapping.h"

#define NO_DEADLINE UINT64_MAX
/* How long the report waits for the status of a command that was asked to end. */
#define GRACE_NS NS_PER_SECOND

void session_set_target(struct session *session, const struct target *target)
{
	if (!target->command && !target_is_attached(target))
		die("there is nothing to measure; give -- COMMAND, -p PID, -t TID or -a");
	session->target = target;
	if (target->command)
		session->child = launch_fork_child(target, &session->child_socket);
}

static void add_target(struct session *session, u32 kind, u32 flags, pid_t pid)
{
	struct probestat_target target = { .kind = kind, .flags = flags, .pid = pid };
	int error = session_ioctl(session, PROBESTAT_ADD_TARGET, &target);

	if (error == ESRCH)
		die_target_missing(pid);
	if (error == EINVAL && pid)
		die("cannot attach to %d, which is a kernel thread; name a user process", pid);
	if (error && pid)
		die("cannot attach to %d: %s", pid, strerror(error));
	if (error)
		die("cannot attach to every process: %s", strerror(error));
}

/* Beside -p, -t or -a a command only sets how long the session lasts, as in perf stat. */
static void add_child_target(struct session *session)
{
	if (!target_is_attached(session->target))
		add_target(session, PROBESTAT_TARGET_PROCESS, PROBESTAT_TARGET_ON_EXEC,
			   session->child);
}

static void add_targets(struct session *session)
{
	const struct target *target = session->target;

	vec_for_each(pid, &target->pids)
		add_target(session, PROBESTAT_TARGET_PROCESS, 0, *pid);
	vec_for_each(tid, &target->tids)
		add_target(session, PROBESTAT_TARGET_THREAD, 0, *tid);
	if (target->all)
		add_target(session, PROBESTAT_TARGET_ALL, 0, 0);
	add_child_target(session);
}

static bool is_child_running(const struct session *session)
{
	return session->child && !session->child_ended;
}

/* The kernel checks only instructions that some process maps. */
static void arm_probes(struct session *session)
{
	struct scheduler *scheduler = session->scheduler;
	VEC(struct iovec) mappings = {};
	u64 delay_ns = 0;

	if (session->plan)
		vec_for_each(file, &session->plan->files)
			if (!file->kernel && file->sites.nr)
				*vec_add(&mappings) = map_sites_for_start(file);
	if (scheduler)
		delay_ns = scheduler->start(scheduler, session);
	/* A command that is running may be printing to the terminal. */
	if (!session->start_ns || !is_child_running(session))
		progress_begin("attaching probes");
	session_control(session, PROBESTAT_START, "start the session");
	progress_end();
	session_check_kernel_functions(session);
	if (scheduler)
		scheduler->next_update_ns = get_time_ns() + delay_ns;
	vec_for_each(mapping, &mappings)
		munmap(mapping->iov_base, mapping->iov_len);
	free(mappings.items);
	recalibrate_session(session);
}

/* The command was forked before this, so it keeps the dispositions that the helper was given. */
static void catch_signals(struct session *session)
{
	sigset_t set;

	if (session->signal_fd)
		return;
	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	/* A blocked signal arrives even if it is ignored, which nohup(1) would not want. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaddset(&set, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_BLOCK, &set, NULL);
	session->signal_fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (session->signal_fd < 0)
		die_errno("cannot wait for signals; the kernel needs CONFIG_SIGNALFD");
}

/* Offsets that were resolved in other content would corrupt the code. */
static void check_files_unmodified(const struct session *session)
{
	if (session->plan)
		vec_for_each(file, &session->plan->files)
			input_check_unmodified(file->fd, file->path);
}

static void end_delay(struct session *session)
{
	struct probestat_reading totals = session_read_totals(session);

	memcpy(session->start_totals, totals.out_values, sizeof(session->start_totals));
	session->delayed = false;
	session->start_ns = get_time_ns();
}

/* The session whose command must not outlive the helper, or NULL. */
static struct session *launching_session;

static void terminate_command(void)
{
	struct session *session = launching_session;

	if (session->stop_ns || !is_child_running(session))
		return;
	close(session->fd);
	if (!session->from_terminal)
		kill(session->child, SIGTERM);
	sigprocmask(SIG_SETMASK, &(sigset_t){}, NULL);
	waitpid(session->child, NULL, 0);
}

/* Exits if the exec fails. */
static void start_child(struct session *session)
{
	int status = launch_start_child(session->target, session->child_socket);

	if (status)
		exit(status);
	if (!launching_session)
		atexit(terminate_command);
	launching_session = session;
}

void session_start(struct session *session)
{
	check_files_unmodified(session);
	add_targets(session);
	session_debug_counters(session);
	catch_signals(session);
	session->delayed = session->target->delay_ms;
	if (!session->delayed)
		arm_probes(session);
	/* One reader has to keep up with all the target's threads. */
	if (session->config.ring_size)
		setpriority(PRIO_PROCESS, 0, PRIO_MIN);
	session->start_ns = get_time_ns();
	if (session->child)
		start_child(session);
	if (session->delayed)
		session->start_ns = get_time_ns() + session->target->delay_ms * NS_PER_MS;
}

void session_restart(struct session *session)
{
	check_files_unmodified(session);
	if (target_is_attached(session->target))
		add_targets(session);
	arm_probes(session);
	memset(session->start_totals, 0, sizeof(session->start_totals));
	session->start_ns = get_time_ns();
}

static void reap_child(struct session *session)
{
	int status;

	if (!is_child_running(session) || waitpid(session->child, &status, WNOHANG) <= 0)
		return;
	session->child_ended = true;
	status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	/* It is no failure of the command that -d ended it. */
	if ((session->stop_ns || session->child_timed_out) && !session->signal &&
	    status == 128 + SIGTERM)
		status = 0;
	session->exit_status = session->exit_status ?: status;
}

static void handle_signal(struct session *session)
{
	struct signalfd_siginfo info;

	if (read(session->signal_fd, &info, sizeof(info)) != sizeof(info))
		die_errno("cannot read a signal");
	if (info.ssi_signo == SIGCHLD) {
		reap_child(session);
		return;
	}
	session->signal = info.ssi_signo;
	session->from_terminal = info.ssi_code == SI_KERNEL;
	if (session->stop_ns && is_child_running(session) && !session->from_terminal)
		kill(session->child, session->signal);
}

/* Whether a descriptor became ready before @deadline. */
static bool poll_until(struct pollfd *fds, size_t nr, u64 deadline)
{
	u64 now = get_time_ns(), remaining = deadline > now ? deadline - now : 0;
	struct timespec timeout = { MIN(remaining / NS_PER_SECOND, INT_MAX),
				    remaining % NS_PER_SECOND };
	int ready = ppoll(fds, nr, deadline == NO_DEADLINE ? NULL : &timeout, NULL);

	if (ready < 0 && errno != EINTR)
		die_errno("cannot wait for the target");
	return ready;
}

/* Runs the session's scheduler if it is due.  Returns the time at which it next is. */
static u64 run_scheduler(struct session *session)
{
	struct scheduler *scheduler = session->scheduler;

	if (!scheduler || !scheduler->next_update_ns || session->stop_ns)
		return NO_DEADLINE;
	if (get_time_ns() >= scheduler->next_update_ns) {
		u64 delay_ns = scheduler->update(scheduler, session);

		scheduler->next_update_ns = get_time_ns() + delay_ns;
	}
	return scheduler->next_update_ns;
}

enum session_event session_wait(struct session *session, int timeout_ms)
{
	double seconds = session->target->seconds;
	bool running = !session->stop_ns;
	u64 run_start = session->relaunch_ns ?: session->start_ns;
	u64 end = seconds && running ? run_start + (u64)(seconds * NS_PER_SECOND) : NO_DEADLINE;
	u64 start = session->delayed ? session->start_ns : NO_DEADLINE;
	u64 timeout = timeout_ms < 0 ? NO_DEADLINE : get_time_ns() + timeout_ms * NS_PER_MS;

	for (;;) {
		struct pollfd fds[] = {
			{ .fd = session->signal_fd, .events = POLLIN },
			{ .fd = running && !session->hung_up ? session->fd : -1, .events = POLLIN },
			{ .fd = session->watch_fd ?: -1, .events = POLLIN },
		};
		u64 update = run_scheduler(session);
		bool ready = poll_until(fds, ARRAY_SIZE(fds),
					MIN(MIN(start, end), MIN(timeout, update)));

		if (fds[0].revents)
			handle_signal(session);
		session->hung_up |= fds[1].revents & POLLHUP;
		if (session->signal ||
		    (running && (session->child ? session->child_ended : session->hung_up)))
			return SESSION_ENDED;
		if (get_time_ns() >= start) {
			arm_probes(session);
			end_delay(session);
			return SESSION_STARTED;
		}
		if (!session->delayed && get_time_ns() >= end)
			return SESSION_ENDED;
		if (fds[2].revents)
			return SESSION_WATCHED;
		if (fds[1].revents & POLLIN)
			return SESSION_READABLE;
		if (!ready && get_time_ns() >= timeout)
			return SESSION_TIMEOUT;
	}
}

static void wait_for_child(struct session *session, u64 deadline)
{
	struct pollfd fd = { .fd = session->signal_fd, .events = POLLIN };

	while (is_child_running(session) && poll_until(&fd, 1, deadline))
		if (fd.revents)
			handle_signal(session);
}

/* A reading waits until the module has retired the threads that have exited. */
static u64 count_live_threads(const struct session *session)
{
	session_read_totals(session);
	return session_get_status(session).out_live_threads;
}

/* Waits until the command has ended, a signal has requested a stop, or @deadline has passed. */
static void wait_for_run(struct session *session, u64 deadline)
{
	struct pollfd fd = { .fd = session->signal_fd, .events = POLLIN };

	while (is_child_running(session) && !session->signal && poll_until(&fd, 1, deadline))
		if (fd.revents)
			handle_signal(session);
}

bool session_end_run(struct session *session)
{
	if (is_child_running(session) && !session->signal) {
		session->child_timed_out = true;
		kill(session->child, SIGTERM);
		wait_for_run(session, NO_DEADLINE);
	}
	count_live_threads(session);
	return !session->signal;
}

/* Returns false if a signal has requested a stop.  One from the terminal may predate the child. */
static bool fork_next_child(struct session *session)
{
	session->child = launch_fork_child(session->target, &session->child_socket);
	session->child_ended = false;
	session->child_timed_out = false;
	wait_for_run(session, 0);
	return !session->signal;
}

/* Ends a child that has not done its exec, and ignores its exit status. */
static void discard_child(struct session *session)
{
	if (!is_child_running(session))
		return;
	kill(session->child, SIGKILL);
	waitpid(session->child, NULL, 0);
	session->child_ended = true;
}

void session_run_unmeasured(struct session *session)
{
	const struct target *target = session->target;
	u64 duration = (u64)(target->seconds * NS_PER_SECOND) + target->delay_ms * NS_PER_MS;

	catch_signals(session);
	start_child(session);
	wait_for_run(session, target->seconds ? get_time_ns() + duration : NO_DEADLINE);
	if (session_end_run(session)) {
		if (fork_next_child(session))
			return;
		discard_child(session);
	}
	print_notice("the session ended during the warm-up, so nothing was measured");
	exit(128 + session->signal);
}

static void prepare_next_child(void *session)
{
	if (fork_next_child(session))
		add_child_target(session);
}

bool session_relaunch(struct session *session)
{
	int status = 0;

	/* A failure must not lose the finished runs. */
	if (!try_call(prepare_next_child, session)) {
		print_notice("%s", die_message);
		status = EXIT_TOOL_FAILURE;
	} else if (!session->signal) {
		session->hung_up = false;
		session->relaunch_ns = get_time_ns();
		status = launch_start_child(session->target, session->child_socket);
		if (!status)
			return true;
	}
	discard_child(session);
	session->exit_status = session->exit_status ?: status;
	return false;
}

static void record_stop_time(struct session *session)
{
	if (session->delayed) {
		end_delay(session);
		print_notice("the session ended within the %llu ms of -D, so nothing was measured",
			     session->target->delay_ms);
	}
	session->stop_ns = get_time_ns();
}

void session_stop(struct session *session)
{
	const struct target *target = session->target;

	if (session->stop_ns)
		return;
	reap_child(session);
	if (session->child_ended && !target_is_attached(target))
		session->detached_threads = count_live_threads(session);
	record_stop_time(session);
	if (!is_child_running(session))
		progress_begin("detaching probes");
	session_control(session, PROBESTAT_STOP, "stop the session");
	progress_end();
	/* Not SIGINT, which a command in the background ignores. */
	if (is_child_running(session) && !session->from_terminal)
		kill(session->child, SIGTERM);
	wait_for_child(session, get_time_ns() + GRACE_NS);
}

void session_stop_if_ended(void *context)
{
	struct session *session = context;

	if (!session->stop_ns && session_wait(session, 0) == SESSION_ENDED)
		session_stop(session);
}

void session_stop_deferred(struct session *session)
{
	if (session->stop_ns)
		return;
	if (count_live_threads(session) || session->target->all || is_child_running(session))
		session_stop(session);
	else
		record_stop_time(session);
}

int session_finish(struct session *session)
{
	if (!is_child_running(session))
		progress_begin("detaching probes");
	close(session->fd);
	progress_end();
	wait_for_child(session, NO_DEADLINE);
	return session->exit_status;
}
