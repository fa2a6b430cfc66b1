/* SPDX-License-Identifier: GPL-2.0 */
/* The target of a session: a command to launch, running processes and threads, or all processes. */
#pragma once

#include <sys/types.h>

#include "lib/cpu_list.h"

typedef VEC(pid_t) id_list;

struct target {
	char **command; /* NULL-terminated, or NULL */
	const char *user; /* to run the command as */
	id_list pids;
	id_list tids;
	bool all;
	const char *cgroup; /* -G, or NULL */
	const char *cpu_text; /* -C, or NULL */
	cpu_list cpus; /* the same, parsed */
	double seconds; /* -d, or 0 */
	u64 delay_ms; /* -D, or 0 */
	/* Descriptors that the command gets as its stdout and its stderr; 0 to inherit ours. */
	int stdout_fd;
	int stderr_fd;
};

static inline bool target_is_restricted(const struct target *target)
{
	return target->cgroup || target->cpu_text;
}

/* The first process or thread to attach to, or 0. */
pid_t target_get_pid(const struct target *target);

/* Whether what is measured was already running.  A command then only sets the duration. */
static inline bool target_is_attached(const struct target *target)
{
	return target->all || target_get_pid(target);
}

__noreturn void die_target_missing(pid_t pid);
/* Dies unless a pid means the same process in /proc as it does to the helper. */
void target_require_proc(void);

/* The file that execvp() would run, for the caller to free; or NULL, with an errno in @error. */
char *target_find_command(const char *name, int *error);
/*
 * /proc/PID/exe, or else the command as execvp() would find it; NULL if the target has neither.
 * Exits with 127 if there is no such command, and with 126 if it cannot be run.
 */
char *target_find_executable(const struct target *target);
