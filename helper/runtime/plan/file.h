/* SPDX-License-Identifier: GPL-2.0 */
/* Saves and loads plan files. */
#pragma once

#include "runtime/plan/plan.h"

/* The newest format.  Format 2 adds plan_probe.approximate, and 3 the functions of --kernel. */
#define PLAN_FORMAT 3

void plan_save(const struct plan *plan, FILE *file);
/* These fill @plan, or die if the data is corrupt.  @name is the file's name in error messages. */
void plan_load(struct plan *plan, const char *path);
void plan_parse(struct plan *plan, const void *data, size_t length, const char *name);
