// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <unistd.h>

#include "runtime/session/restriction.h"

static char *find_cgroup_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;
	char *directory = NULL;

	while (mounts && !directory && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "cgroup2"))
			directory = xstrdup(entry->mnt_dir);
	if (mounts)
		endmntent(mounts);
	if (!directory)
		die("-G needs the cgroup2 filesystem; run `mount -t cgroup2 none /sys/fs/cgroup`");
	return directory;
}

/* @name is relative to the cgroup2 mount, as in /proc/PID/cgroup, or is a path through it. */
static int open_cgroup(const char *name)
{
	__autofree char *mount = find_cgroup_mount();
	size_t length = strlen(mount);
	bool has_mount = !strncmp(name, mount, length) && (name[length] == '/' || !name[length]);
	__autofree char *path = has_mount ? xstrdup(name) :
					    xasprintf("%s/%s", mount, name + (*name == '/'));
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		die("-G: cannot open the cgroup %s: %s\n/proc/PID/cgroup names that of a process",
		    path, strerror(errno));
	return fd;
}

void session_restrict(const struct session *session)
{
	const struct target *target = session->target;
	struct probestat_restriction restriction = {};
	int error;

	if (!target || !target_is_restricted(target))
		return;
	restriction.cgroup_fd = target->cgroup ? open_cgroup(target->cgroup) : -1;
	restriction.cpus = (struct probestat_array){ (uintptr_t)target->cpus.items, target->cpus.nr,
						     sizeof(*target->cpus.items) };
	error = session_ioctl(session, PROBESTAT_RESTRICT, &restriction);
	if (target->cgroup)
		close(restriction.cgroup_fd);

	if (error == ENODEV || error == ENOSPC)
		die("-C %s has a CPU that this machine lacks; it has %s", target->cpu_text,
		    read_first_line("%s/devices/system/cpu/possible", sysfs_root) ?: "fewer");
	if (error == EBADF)
		die("-G %s leads out of the cgroup2 filesystem; name a cgroup", target->cgroup);
	if (error)
		die("cannot restrict the session to -G or -C: %s", strerror(error));
}
