// SPDX-License-Identifier: GPL-2.0
/*
 * A regular file is written to a temporary file in the same directory, which is renamed when it is
 * complete.  That file is created at the first write, so a helper that is killed earlier leaves
 * none.
 */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "lib/input.h"
#include "lib/output.h"

#define MAX_LINKS 40
#define POLL_PERIOD_US 10000

static VEC(struct output *) outputs;
/* A forked child that fails to exec must not unlink its parent's temporary files. */
static pid_t temp_file_owner;

static void remove_temp_files(void)
{
	vec_for_each(out, &outputs) {
		if ((*out)->temp_path && temp_file_owner == getpid())
			unlink((*out)->temp_path);
	}
}

static bool remove_temp_file(struct output *out)
{
	bool removed = !unlink(out->temp_path);

	free(out->temp_path);
	out->temp_path = NULL;
	return removed;
}

static char *make_sibling_path(const char *path, const char *name)
{
	return xasprintf("%.*s%s", (int)(get_basename(path) - path), path, name);
}

/* Unlike realpath(), this accepts a symbolic link to a file that does not exist yet. */
static char *follow_links(const char *name)
{
	char *path = xstrdup(name), target[PATH_MAX];

	for (int i = 0; i < MAX_LINKS; i++) {
		ssize_t length = readlink(path, target, sizeof(target) - 1);
		char *next;

		if (length < 0)
			break;
		target[length] = 0;
		next = *target == '/' ? xstrdup(target) : make_sibling_path(path, target);
		free(path);
		path = next;
	}
	return path;
}

static int create_temp_file(struct output *out)
{
	char *temp_path = make_sibling_path(out->path, ".probestat-XXXXXX");
	int fd = mkostemp(temp_path, O_CLOEXEC);

	if (fd < 0) {
		free(temp_path);
		return -1;
	}
	out->temp_path = temp_path;
	temp_file_owner = getpid();
	return fd;
}

static void record_errno(struct output *out)
{
	if (out->error)
		return;
	out->broken_pipe = errno == EPIPE;
	out->error = xasprintf("cannot write %s: %s", out->name, strerror(errno));
}

static bool is_elf_file(const char *path)
{
	int fd = open_regular(path);
	char magic[SELFMAG];
	bool is_elf;

	if (fd < 0)
		return false;
	is_elf = read(fd, magic, SELFMAG) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
	close(fd);
	return is_elf;
}

/*
 * Records an error if @path, or with NULL out->fd, is an input.  Every ELF file counts as one: it
 * is known only after a run which programs, libraries and debug files it needs.
 */
static void check_not_input(struct output *out, const char *path)
{
	__autofree char *link = xasprintf("/proc/self/fd/%d", out->fd);
	const char *input;
	struct stat status;

	if (out->error || (!path && out->fd < 0))
		return;
	if (path ? stat(path, &status) : fstat(out->fd, &status))
		return;
	input = input_find_path(&status);
	if (input)
		out->error = xasprintf(
			"cannot write %s: that would overwrite the input %s; give -o another file",
			out->name, input);
	else if (S_ISREG(status.st_mode) && is_elf_file(path ?: link))
		out->error = xasprintf(
			"cannot write %s: that would overwrite an ELF file; give -o another file",
			out->name);
}

static int create_file(struct output *out)
{
	struct stat old;
	bool exists = !stat(out->path, &old);
	int fd = create_temp_file(out);

	if (fd < 0)
		return -1;
	if (!exists) {
		mode_t mask = umask(0);

		umask(mask);
		old.st_mode = 0666 & ~mask;
	} else if (fchown(fd, old.st_uid, old.st_gid)) {
		/* The new file may have another group, so limit its access to that of others. */
		old.st_mode &= 0707 | (old.st_mode & 7) << 3;
	}
	fchmod(fd, old.st_mode & 0777);
	return fd;
}

static void ignore_alarm(int)
{
}

/* Makes blocking calls fail with EINTR every @period_us, or with 0 no longer. */
static void set_interrupt_period(suseconds_t period_us)
{
	struct itimerval timer = { { 0, period_us }, { 0, period_us } };
	static bool installed;
	sigset_t set;

	if (!installed) {
		sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore_alarm }, NULL);
		sigemptyset(&set);
		sigaddset(&set, SIGALRM);
		sigprocmask(SIG_UNBLOCK, &set, NULL);
		installed = true;
	}
	setitimer(ITIMER_REAL, &timer, NULL);
}

/* Returns the number of bytes written.  O_NONBLOCK is no option: other processes would share it. */
static size_t write_once(struct output *out, const char *data, size_t length)
{
	bool interruptible = out->poll_callback && !out->path;
	ssize_t written;

	if (interruptible)
		set_interrupt_period(POLL_PERIOD_US);
	written = write(out->fd, data, length);
	if (written < 0 && errno == EAGAIN) /* a launched command may have set O_NONBLOCK */
		poll(&(struct pollfd){ .fd = out->fd, .events = POLLOUT }, 1, -1);
	else if (written < 0 && errno != EINTR)
		record_errno(out);
	if (interruptible)
		set_interrupt_period(0);
	if (out->poll_callback)
		out->poll_callback(out->poll_context);
	return written < 0 ? 0 : written;
}

static ssize_t write_all(void *cookie, const char *data, size_t length)
{
	struct output *out = cookie;

	/* Not earlier, or a launched command would inherit these dispositions. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (!out->started && !out->path)
		check_not_input(out, NULL);
	if (!out->started && out->path)
		out->fd = create_file(out);
	if (out->fd < 0)
		record_errno(out);
	out->started = true;
	for (size_t done = 0; done < length && !out->error;)
		done += write_once(out, data + done, length - done);
	return (ssize_t)length;
}

static void die_on_error(const struct output *out)
{
	if (out->error)
		die("%s", out->error);
}

static void open_path(struct output *out, const char *path)
{
	struct stat file;
	int fd;

	out->name = path;
	out->fd = -1;
	if (!stat(path, &file)) {
		/* /dev/stdout may lead to a file that the shell appends to. */
		for (fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
			if (is_open_as(fd, &file)) {
				out->fd = fd;
				return;
			}
		}
		/* Before open(), whose ETXTBSY or EACCES would suggest the wrong remedy. */
		check_not_input(out, path);
		die_on_error(out);
		fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		if (fd < 0)
			die_errno("cannot write %s", path);
		if (!S_ISREG(file.st_mode) || !file.st_nlink) {
			out->fd = fd;
			return;
		}
		close(fd);
	} else if (errno != ENOENT || !*path) {
		die_errno("cannot write %s", path);
	}
	out->path = follow_links(path);
	fd = create_temp_file(out);
	if (fd < 0 || close(fd) || !remove_temp_file(out))
		die_errno("cannot write %s: cannot make a file in its directory", path);
}

struct output *output_open(const char *path, int default_fd)
{
	struct output *out = xcalloc(1, sizeof(*out));

	if (!outputs.capacity)
		atexit(remove_temp_files);
	*vec_add(&outputs) = out;
	out->fd = path ? STDOUT_FILENO : default_fd;
	out->name = out->fd == STDERR_FILENO ? "standard error" : "standard output";
	if (path && strcmp(path, "-") != 0)
		open_path(out, path);
	if (!out->path)
		check_not_input(out, NULL);
	die_on_error(out);
	out->file = fopencookie(out, "w", (cookie_io_functions_t){ .write = write_all });
	if (!out->file)
		die_errno("cannot write %s", out->name);
	return out;
}

bool output_is_standard(const struct output *out)
{
	return out->fd == STDOUT_FILENO || out->fd == STDERR_FILENO;
}

/* Renames the temporary file to out->path.  If only rename() fails, the file is kept. */
static void rename_temp_file(struct output *out)
{
	if (!out->error && out->fd >= 0 && fsync(out->fd))
		record_errno(out);
	check_not_input(out, out->path);
	if (out->error)
		return;
	if (rename(out->temp_path, out->path)) {
		if (errno == ENOENT)
			record_errno(out);
		else
			out->error =
				xasprintf("the result is in %s, which cannot be renamed to %s: %s",
					  out->temp_path, out->name, strerror(errno));
	}
	free(out->temp_path);
	out->temp_path = NULL;
}

void output_flush(struct output *out)
{
	struct stat status;

	fflush(out->file);
	if (!out->live || !out->path || !out->started)
		return;
	if (out->temp_path)
		rename_temp_file(out);
	if (out->error || fstat(out->fd, &status))
		return;
	out->flushed_size = status.st_size;
	if (!status.st_nlink)
		out->error = xasprintf("cannot write %s: it has been deleted", out->name);
}

void output_commit(struct output *out)
{
	if (out->committed)
		return;
	out->committed = true;
	output_flush(out);
	/* An empty result is a file too. */
	write_all(out, "", 0);
	if (out->temp_path)
		rename_temp_file(out);
	if (!out->error && out->fd > STDERR_FILENO && close(out->fd))
		record_errno(out);
}

bool output_fall_back(struct output *out)
{
	if (!out->error || out->abandoned)
		return false;
	out->failed = true;
	/* If the reader of a stream closes its pipe, it needs no more output. */
	out->abandoned = out->fd == STDERR_FILENO || (out->live && out->broken_pipe);
	print_notice("%s%s", out->error,
		     out->abandoned ? "" : "; writing to standard error instead");
	if (out->abandoned)
		return false;

	if (out->temp_path)
		remove_temp_file(out);
	else if (out->flushed_size && ftruncate(out->fd, out->flushed_size))
		print_notice("%s may end in an incomplete record", out->name);
	free(out->path);
	free(out->error);
	out->path = NULL;
	out->error = NULL;
	out->committed = false;
	out->fd = STDERR_FILENO;
	out->name = "standard error";
	return true;
}

void output_close(struct output *out)
{
	output_commit(out);
	fclose(out->file);
	die_on_error(out);
}
