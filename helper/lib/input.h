/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files that this command reads, by inode.  No output may replace one, and nothing that was
 * read from one is valid once it has been modified.
 */
#pragma once

#include <sys/stat.h>

#include "lib/util.h"

/* Records a regular file's size and modification time, unless its inode is known already. */
void input_add(int fd, const char *path);
/* As input_add(), for the file at @path if it exists. */
void input_add_path(const char *path);

/* The path under which the inode of @status was added, or NULL. */
const char *input_find_path(const struct stat *status);
/* Whether @fd was written or truncated after it was added. */
bool input_is_modified(int fd);
/* Dies, naming @path, if input_is_modified(@fd). */
void input_check_unmodified(int fd, const char *path);

/* Installs handlers that call die() for a SIGBUS or SIGSEGV in a modified, memory-mapped input. */
void input_catch_faults(void);
