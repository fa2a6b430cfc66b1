/* SPDX-License-Identifier: GPL-2.0 */
/* Small functions for files, paths, numbers and time. */
#pragma once

#include <sys/stat.h>

#include "lib/vector.h"

/* The first line of a small file, as in sysfs, for the caller to free; NULL if unreadable. */
__printf(1, 2) char *read_first_line(const char *path_fmt, ...);

/*
 * Opens @path read-only if it is a regular file; otherwise returns -1 with errno.  A target can
 * choose @path, and opening a FIFO would block, and opening a device can have side effects.
 */
int open_regular(const char *path);

/* Removes the " (deleted)" that /proc appends to the path of an unlinked file. */
void strip_deleted_suffix(char *path);
/* The path of @fd with all links followed, for the caller to free; or NULL. */
char *get_descriptor_path(int fd);

static inline bool is_same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether @fd refers to the inode of @file. */
bool is_open_as(int fd, const struct stat *file);

/* Returns a pointer to the last component of @path. */
const char *get_basename(const char *path);

/* Parses @text as a decimal or 0x number.  Returns false on overflow or any other character. */
bool parse_u64(const char *text, u64 *value);

#define NS_PER_MS 1000000ULL
#define NS_PER_SECOND 1000000000ULL

/* CLOCK_MONOTONIC, which the module's records use too. */
u64 get_time_ns(void);
