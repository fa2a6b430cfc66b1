/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/annotate/call_paths.h"
#include "host/annotate/stat_command.h"

void profile_print_text(FILE *out, const struct profile *profile);
/* @profile is from hotspots_build().  @paths is NULL if it has no stacks. */
void hotspots_print_text(FILE *out, const struct profile *profile, const struct call_paths *paths,
			 const struct stat_command *command);
