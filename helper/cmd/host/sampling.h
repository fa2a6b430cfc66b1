/* SPDX-License-Identifier: GPL-2.0 */
/* What annotate and profile share: taking or loading samples, and finding the sampled files. */
#pragma once

#include "cmd/options.h"
#include "host/annotate/profile.h"

/*
 * Prints a report to @file.  @binaries is as for profile_build().  Returns NULL, or an error that
 * follows the report of a live run, and replaces that of a saved one.  It is called again if a
 * binary was modified meanwhile.
 */
typedef char *sample_renderer(FILE *file, struct samples *samples, struct binary *const *binaries,
			      const struct options *options);

/* Returns the exit status. */
int run_sampling_command(const struct options *options, sample_renderer *render);
