/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/plan/plan.h"

/* Returns plan_checksum_code() of the ELF file @fd.  Dies, naming @path, if it cannot be read. */
u64 plan_compute_checksum(int fd, const char *path);

/* Whether @fd has the build-id and the code that @file was made from. */
bool plan_file_matches(const struct plan_file *file, int fd);
/* Dies, naming @path and the difference, unless plan_file_matches(). */
void plan_check_file(const struct plan_file *file, int fd, const char *path);

/*
 * Dies unless the plan is for this architecture.  Opens and checks each of its files that has no
 * descriptor yet, and checks the running kernel's build-id against a plan for the kernel.
 */
void plan_open_files(struct plan *plan);
