/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/resolve/matcher.h"

/* Adds the matches for @source, which is an element of @all. */
void matcher_add_function(struct matcher *matcher, const struct source_functions *all,
			  const struct source_function *source);
