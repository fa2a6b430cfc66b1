// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "lib/hash_table.h"
#include "lib/input.h"

struct input {
	struct input_key {
		u64 device;
		u64 inode;
	} key;
	char *path;
	off_t size;
	struct timespec modified;
};

static TABLE(struct input) inputs;
static struct sigaction previous_sigbus, previous_sigsegv;

static struct input_key make_key(const struct stat *status)
{
	return (struct input_key){ status->st_dev, status->st_ino };
}

static void add_inode(const struct stat *status, const char *path)
{
	if (S_ISREG(status->st_mode) && !table_find(&inputs, make_key(status)))
		*table_get(&inputs, make_key(status)) = (struct input){
			.key = make_key(status),
			.path = xstrdup(path),
			.size = status->st_size,
			.modified = status->st_mtim,
		};
}

void input_add(int fd, const char *path)
{
	struct stat status;

	if (!fstat(fd, &status))
		add_inode(&status, path);
}

void input_add_path(const char *path)
{
	struct stat status;

	if (!stat(path, &status))
		add_inode(&status, path);
}

const char *input_find_path(const struct stat *status)
{
	const struct input *input = table_find(&inputs, make_key(status));

	return input ? input->path : NULL;
}

/* Not st_ctim, which also changes when the file is renamed, linked or unlinked. */
static bool is_modified(const struct stat *status)
{
	const struct input *input = table_find(&inputs, make_key(status));

	return input && (status->st_size != input->size ||
			 status->st_mtim.tv_sec != input->modified.tv_sec ||
			 status->st_mtim.tv_nsec != input->modified.tv_nsec);
}

bool input_is_modified(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && is_modified(&status);
}

static __noreturn void die_modified(const char *path)
{
	die("%s was modified while it was being read; try again when it is complete", path);
}

void input_check_unmodified(int fd, const char *path)
{
	if (input_is_modified(fd))
		die_modified(path);
}

/*
 * A page beyond the end of a truncated file raises SIGBUS.  Rewritten data can raise SIGSEGV, since
 * libelf and libdw validate an offset once and read it again later.
 */
static void handle_fault(int number, siginfo_t *info, void *)
{
	struct stat status;

	/* A signal that a process sent has a code of at most 0. */
	if (info->si_code > 0)
		vec_for_each(input, &inputs)
			if (!stat(input->path, &status) && is_modified(&status))
				die_modified(input->path);
	if (number == SIGBUS && info->si_code == BUS_ADRERR)
		die_modified("a program or its debug information");
	/* A real fault recurs on return. */
	sigaction(number, number == SIGBUS ? &previous_sigbus : &previous_sigsegv, NULL);
	if (info->si_code <= 0)
		raise(number);
}

void input_catch_faults(void)
{
	/* SA_NODEFER, because die() may leave the handler by longjmp(). */
	struct sigaction action = { .sa_sigaction = handle_fault,
				    .sa_flags = SA_SIGINFO | SA_NODEFER };
	static bool installed;

	if (installed)
		return;
	installed = true;
	sigaction(SIGBUS, &action, &previous_sigbus);
	sigaction(SIGSEGV, &action, &previous_sigsegv);
}
