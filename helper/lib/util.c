// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

#include "lib/util.h"

char *read_first_line(const char *fmt, ...)
{
	char path[PATH_MAX], line[4096];
	ssize_t length;
	va_list args;
	int fd;

	va_start(args, fmt);
	vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	length = read(fd, line, sizeof(line) - 1);
	close(fd);
	if (length < 0)
		return NULL;
	line[length] = '\0';
	return xstrndup(line, strcspn(line, "\n"));
}

int open_regular(const char *path)
{
	int handle = open(path, O_PATH | O_CLOEXEC), fd = -1, error = ENOEXEC;
	__autofree char *self = xasprintf("/proc/self/fd/%d", handle);
	struct stat status;

	if (handle < 0)
		return -1;
	if (!fstat(handle, &status) && S_ISREG(status.st_mode)) {
		fd = open(access(self, F_OK) ? path : self, O_RDONLY | O_CLOEXEC);
		error = errno;
	}
	close(handle);
	errno = error;
	return fd;
}

bool is_open_as(int fd, const struct stat *file)
{
	struct stat other;

	return !fstat(fd, &other) && is_same_inode(&other, file);
}

void strip_deleted_suffix(char *path)
{
	static const char suffix[] = " (deleted)";
	size_t length = strlen(path);

	if (length > strlen(suffix) && !strcmp(path + length - strlen(suffix), suffix))
		path[length - strlen(suffix)] = '\0';
}

char *get_descriptor_path(int fd)
{
	__autofree char *link = xasprintf("/proc/self/fd/%d", fd);
	char path[PATH_MAX] = {};

	if (readlink(link, path, sizeof(path) - 1) <= 0)
		return NULL;
	strip_deleted_suffix(path);
	return xstrdup(path);
}

const char *get_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool parse_u64(const char *text, u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return isdigit((u8)text[0]) && !*end && !errno;
}

u64 get_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}
