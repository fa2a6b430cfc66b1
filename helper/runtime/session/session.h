/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session of the module, from opening the device to the last record:
 *
 *	session_set_target(), session_open(), session_add_counters(), session_add_plan() if there
 *	are probes, session_start(), session_wait() until it gives SESSION_ENDED, session_stop(),
 *	then the results, and session_finish()
 */
#pragma once

#include "runtime/events/events.h"
#include "runtime/plan/plan.h"
#include "runtime/session/costs.h"
#include "runtime/session/device.h"
#include "runtime/session/scheduler.h"
#include "runtime/session/target.h"

/* Zero it, then set @config (except config.size), @counters, @debug and @watch_fd. */
struct session {
	struct probestat_config config;
	struct counters counters;
	bool debug; /* print each counter's perf_event_attr */
	int watch_fd; /* one more descriptor for session_wait(), or 0 */
	struct scheduler *scheduler; /* NULL if the probes never change */

	struct calibration calibration; /* see calibrate.h */
	VEC(struct core_type_costs) core_type_costs;
	u32 kprobes; /* a bit for each enum probestat_kprobe to calibrate */
	int fd;
	const struct plan *plan;
	const struct target *target;
	pid_t child; /* the launched command, or 0 */
	int child_socket; /* see launch_fork_child() */
	bool child_ended;
	bool child_timed_out; /* -d has elapsed, and the helper sent SIGTERM */
	u64 relaunch_ns; /* when session_relaunch() last started the command, or 0 */
	/* Of the command's first run that failed, or 128 + its signal; 0 if there is no command. */
	int exit_status;
	int signal_fd;
	int signal; /* the one that ended the session, or 0 */
	bool from_terminal; /* the terminal sent @signal, so the command received it too */
	bool hung_up; /* POLLHUP on @fd: no target is left */
	bool delayed; /* -D has not elapsed, so @start_ns is in the future */
	u64 start_ns; /* CLOCK_MONOTONIC */
	u64 stop_ns;
	u64 start_totals[PROBESTAT_MAX_COUNTERS]; /* what was counted during -D */
	u64 detached_threads; /* of descendants that outlived the command */
};

#define session_ioctl(session, request, argument) \
	device_ioctl((session)->fd, request, argument, sizeof(*(argument)))

/* In bytes. */
u64 get_physical_memory(void);
/* Bytes of ring for each CPU: @requested, or if that is 0, a size that suits this machine. */
u32 choose_ring_size(u64 requested);

void session_open(struct session *session);

/* The files of @plan must be open. */
void session_add_plan(struct session *session, const struct plan *plan);

/*
 * Dies if the module has refused a kernel function that the plan requires.  Returns a bit for each
 * enum probestat_kprobe that the others can have.
 */
u32 session_check_kernel_functions(const struct session *session);

/*
 * Passes the items in the rings to @consume.  Before the stop it may leave some for the next call.
 */
typedef void batch_consumer(const void *items, size_t length, void *context);
void session_read(struct session *session, batch_consumer *consume, void *context);

/*
 * Issues PROBESTAT_SET_WINDOWS, which updates @windows, and returns its other results.  Probes that
 * could not be armed this time come back disabled.
 */
struct probestat_windows session_set_windows(const struct session *session,
					     struct probestat_window *windows, size_t count,
					     u32 flags);

struct probestat_status session_get_status(const struct session *session);
struct probestat_reading session_read_totals(const struct session *session);
/* Issues PROBESTAT_START, _STOP or _END_INTERVAL.  On failure dies with "cannot @action". */
void session_control(const struct session *session, unsigned int request, const char *action);
