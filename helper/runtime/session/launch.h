/* SPDX-License-Identifier: GPL-2.0 */
/* Launching a command, so that it is registered before its first instruction. */
#pragma once

#include "runtime/session/target.h"

/*
 * Disables transparent huge pages for the helper, but not for a command that it launches.  On arm64
 * glibc 2.43 asks for them in malloc(), which adds 2 MiB to the helper's resident size.
 */
void launch_disable_own_huge_pages(void);

/*
 * Forks a child that waits before its exec, and exits silently if *@socket_fd is closed.  The
 * command gets the signal mask and the ignored signals that the helper had at the first call, and
 * a seekable stdin is rewound to its offset at that call.
 */
pid_t launch_fork_child(const struct target *target, int *socket_fd);
/*
 * Tells the child to exec, returns 0 once it has, and closes @socket_fd.  On failure prints the
 * cause and returns an exit status.
 */
int launch_start_child(const struct target *target, int socket_fd);

/* Exits as env(1) does: with 127 if there is no such command, else with 126. */
__noreturn void exit_exec_failed(const char *command, int error);
