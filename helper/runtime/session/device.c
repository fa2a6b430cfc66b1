// SPDX-License-Identifier: GPL-2.0
/* Opens /dev/probestat, and explains failures. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "runtime/session/device.h"
#include "runtime/session/session.h"

#define LOCKDOWN_MESSAGE \
	"the kernel's lockdown forbids tracing; boot with lockdown=integrity or none"

static bool is_locked_down(void)
{
	__autofree char *lockdown = read_first_line("%s/kernel/security/lockdown", sysfs_root);

	return lockdown && strstr(lockdown, "[confidentiality]");
}

int device_ioctl(int fd, unsigned int request, void *argument, u32 size)
{
	int error;

	memcpy(argument, &size, sizeof(size));
	error = ioctl(fd, request, argument) < 0 ? errno : 0;
	/* Lockdown can begin during a session. */
	if (error == EPERM && is_locked_down())
		die(LOCKDOWN_MESSAGE);
	return error;
}

static char *describe_open_error(int error)
{
	__autofree char *number = read_first_line("%s/class/misc/probestat/dev", sysfs_root);

	switch (error) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		if (!number)
			return xstrdup(
				"the probestat module is not loaded; as root, run\n"
				"`modprobe probestat`, or `insmod module/probestat.ko` after `make`");
		number[strcspn(number, ":")] = ' ';
		return xasprintf("the module is loaded, but %s is missing; as root, run\n"
				 "`mknod -m 600 %s c %s`",
				 PROBESTAT_DEVICE, PROBESTAT_DEVICE, number);
	case EACCES:
	case EPERM:
		if (is_locked_down())
			return xstrdup(LOCKDOWN_MESSAGE);
		return xstrdup("permission denied: " PROBESTAT_DEVICE
			       " needs CAP_SYS_ADMIN; run as root\n"
			       "(with --user NAME a launched command still runs unprivileged)");
	case ENOSPC:
		return xasprintf("the module has its limit of %d sessions; end one\n"
				 "(`probestat list sessions` shows those in the background)",
				 PROBESTAT_MAX_SESSIONS);
	default:
		return xasprintf("cannot use %s: %s", PROBESTAT_DEVICE, strerror(error));
	}
}

int device_try_open(char **error_message)
{
	int fd = open(PROBESTAT_DEVICE, O_RDWR | O_CLOEXEC), error = errno;
	struct probestat_status status = {};

	if (fd < 0) {
		*error_message = describe_open_error(error);
		return -1;
	}
	error = device_ioctl(fd, PROBESTAT_GET_STATUS, &status, sizeof(status));
	if (!error && status.out_abi == PROBESTAT_ABI)
		return fd;
	close(fd);
	*error_message = error ? describe_open_error(error) :
				 xasprintf("the module has ABI %u and this program %u; "
					   "install both from one release, and reload the module",
					   status.out_abi, PROBESTAT_ABI);
	return -1;
}

int device_open(void)
{
	static char *error_message;
	int fd = device_try_open(&error_message);

	if (fd < 0)
		die("%s", error_message);
	return fd;
}
