/* SPDX-License-Identifier: GPL-2.0 */
/* Suggests names for a misspelt one, by edit distance. */
#pragma once

#include "lib/util.h"

/* The candidates nearest to the misspelt name @input, sorted by edit distance. */
struct suggestions {
	const char *input;
	char *names[3];
	unsigned int distances[3];
};

void suggestions_add(struct suggestions *suggestions, const char *name);
/* Returns "; did you mean a, b or c?" or "", for the caller to free, and clears the candidates. */
char *suggestions_format(struct suggestions *suggestions);
