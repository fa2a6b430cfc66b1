/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/session/session.h"

/*
 * Sets the target, and forks its command, if any, which waits before its exec.  Call it before
 * opening any descriptor.
 */
void session_set_target(struct session *session, const struct target *target);

/*
 * Registers the target and starts; with -D, session_wait() starts later.  On return a launched
 * command has done its exec.  If the helper exits before the stop, it terminates the command.
 */
void session_start(struct session *session);
/*
 * Starts a session that was opened again after an earlier start.  It registers running targets; a
 * command needs session_relaunch().
 */
void session_restart(struct session *session);

/*
 * Runs the command to its end without measuring it.  Call it before session_start().  Exits if a
 * signal requests a stop.
 */
void session_run_unmeasured(struct session *session);
/*
 * After SESSION_ENDED, terminates the command if -d has elapsed, and waits for it, with the probes
 * still armed.  Returns false if a signal has requested a stop.
 */
bool session_end_run(struct session *session);
/*
 * After session_end_run(), launches the command again as a further target.  Returns false if a
 * signal has requested a stop, or if the launch failed, which sets session->exit_status.
 */
bool session_relaunch(struct session *session);

enum session_event {
	SESSION_ENDED, /* the target exited, -d elapsed, or a signal requested a stop */
	SESSION_READABLE, /* a ring is filling up */
	SESSION_WATCHED, /* watch_fd is readable */
	SESSION_TIMEOUT,
	SESSION_STARTED, /* -D has elapsed */
};

/* @timeout_ms is -1 for none.  After the stop, only a signal gives SESSION_ENDED. */
enum session_event session_wait(struct session *session, int timeout_ms);
/* Stops the session if it is over.  It does not block, and suits output.poll_callback. */
void session_stop_if_ended(void *session);
/* Removes the probes, and sends SIGTERM to a command that is still running.  It is idempotent. */
void session_stop(struct session *session);
/*
 * As session_stop(), but if no target is left, the slow removal of the probes is deferred to
 * session_finish().
 */
void session_stop_deferred(struct session *session);
/* Closes the session, waits for the command, and returns its exit status. */
int session_finish(struct session *session);
