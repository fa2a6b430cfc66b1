/* SPDX-License-Identifier: GPL-2.0 */
/* The profile command's view of samples: by file, function and line, without types. */
#pragma once

#include "host/annotate/profile.h"

#define PLT_SUFFIX "@plt"

/*
 * As profile_build(), but fills only the files, the functions and the lines.  Each sample is in one
 * file and in one function; code outside files gets rows with names in brackets.
 */
void hotspots_build(struct profile *profile, struct samples *samples,
		    struct binary *const *binaries);
/* As binary_find_function(), but an entry of a PLT is a function whose name has PLT_SUFFIX. */
const struct function *find_sampled_function(struct binary *binary, u64 address);
/* The name in brackets for an enum unattributed_reason or an enum frame_marker. */
const char *get_pseudo_function_name(unsigned int kind);
