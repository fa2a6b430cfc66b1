/* SPDX-License-Identifier: GPL-2.0 */
/* The commands that measure each call of the hottest functions of a profile. */
#pragma once

#include "host/annotate/profile.h"

/* The commands are quoted for a shell, and have no control characters. */
struct stat_command {
	char *plan; /* for saved samples, to run on the host before @stat; or NULL */
	char *stat; /* NULL if no sampled function can be probed */
	VEC(char *) refusals; /* "NAME: REASON" for each hot function that is left out */
};

/* @is_saved is for samples that were loaded from a file.  @sysroot may be NULL. */
void stat_command_build(struct stat_command *command, const struct profile *profile, bool is_saved,
			const char *sysroot);
