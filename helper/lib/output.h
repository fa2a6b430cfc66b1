/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where results go.  A file is replaced only by a whole result, an input never is, and no write
 * fails unnoticed.  The result of a run, which cannot be computed again, is written like this:
 *
 *	do {
 *		print(out->file);
 *		output_commit(out);
 *	} while (output_fall_back(out));
 */
#pragma once

#include <sys/types.h>

#include "lib/util.h"

struct output {
	FILE *file;
	char *path; /* of the regular file to make, or NULL */
	bool live; /* a stream: the first output_flush() renames the file to its final path */
	/* If set, it is called after each write, and periodically while one blocks. */
	void (*poll_callback)(void *context);
	void *poll_context;

	char *error; /* the message for a failed write, or NULL; later writes are discarded */
	/* output_fall_back() sets @failed and @abandoned. */
	bool failed; /* the destination lacks part of the result */
	bool abandoned; /* and stderr is no fallback, so the rest is discarded */

	/* The rest is private. */
	const char *name;
	char *temp_path; /* the temporary file that will be renamed to @path */
	off_t flushed_size; /* of that file, at the last successful output_flush() */
	int fd;
	bool started; /* a write has been attempted */
	bool committed;
	bool broken_pipe;
};

/*
 * @path is a file, "-" for stdout, or NULL for @default_fd.  Dies if @path is not writable.  No
 * file is created before the first write.
 */
struct output *output_open(const char *path, int default_fd);
/* Whether it writes to descriptor 1 or 2, under whatever name. */
bool output_is_standard(const struct output *out);

/* Flushes one complete part of a stream, such as an interval.  Sets out->error on failure. */
void output_flush(struct output *out);
/* Flushes, syncs and renames the file.  Sets out->error on failure. */
void output_commit(struct output *out);
/*
 * If a write has failed, reports that and removes the incomplete part from the file.  Returns true
 * if @out now writes to stderr, and the caller must print that part again.
 */
bool output_fall_back(struct output *out);
/* Calls output_commit(), closes out->file, and dies if any write has failed. */
void output_close(struct output *out);
