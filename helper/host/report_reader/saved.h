/* SPDX-License-Identifier: GPL-2.0 */
/* Loads reports that were saved with --json. */
#pragma once

#include "runtime/report/report.h"

/* A file holds one report, or one for each interval. */
struct saved {
	const char *name;
	VEC(struct report) reports;
};

/* These fill the zeroed @saved, or die.  "-" is standard input. */
void saved_load(struct saved *saved, const char *path);
void saved_read(struct saved *saved, FILE *file, const char *name);
/* Frees @saved, even if loading it called die(). */
void saved_free(struct saved *saved);
