// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "runtime/session/launch.h"

pid_t target_get_pid(const struct target *target)
{
	if (target->pids.nr)
		return target->pids.items[0];
	return target->tids.nr ? target->tids.items[0] : 0;
}

void die_target_missing(pid_t pid)
{
	die("there is no process or thread %d; see ps", pid);
}

void target_require_proc(void)
{
	__autofree char *self = read_first_line("/proc/self/stat");

	if (!self || strtol(self, NULL, 10) != getpid())
		die("/proc is missing, or has the pids of another namespace; run\n"
		    "`mount -t proc none /proc`, or give unshare --mount-proc");
}

/* 0, or the errno that an exec of @path would give. */
static int get_exec_error(const char *path)
{
	struct stat info;

	if (stat(path, &info) || access(path, X_OK))
		return errno;
	return S_ISREG(info.st_mode) ? 0 : EACCES;
}

char *target_find_command(const char *name, int *error)
{
	const char *directory = getenv("PATH") ?: "/bin:/usr/bin";

	if (strchr(name, '/')) {
		*error = get_exec_error(name);
		return *error ? NULL : xstrdup(name);
	}
	*error = ENOENT;
	while (*name) {
		int length = strcspn(directory, ":");
		char *path = xasprintf("%.*s/%s", length ?: 1, length ? directory : ".", name);
		int result = get_exec_error(path);

		if (!result)
			return path;
		free(path);
		if (result == EACCES)
			*error = result;
		if (!directory[length])
			break;
		directory += length + 1;
	}
	return NULL;
}

char *target_find_executable(const struct target *target)
{
	pid_t pid = target_get_pid(target);

	if (!pid) {
		int error = 0;
		char *path = target->command ? target_find_command(target->command[0], &error) :
					       NULL;

		if (!path && target->command)
			exit_exec_failed(target->command[0], error);
		return path;
	}
	target_require_proc();
	if (kill(pid, 0) && errno == ESRCH)
		die_target_missing(pid);
	return xasprintf("/proc/%d/exe", pid);
}
