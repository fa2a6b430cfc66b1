/* SPDX-License-Identifier: GPL-2.0 */
/* What a report was measured on: the kernel, the CPU and the probed files. */
#pragma once

#include "lib/json_writer.h"
#include "runtime/plan/plan.h"

struct report_binary {
	char *path;
	char *build_id; /* in hex, or NULL */
};

/* A string is NULL if it is not known. */
struct report_environment {
	char *kernel; /* as uname -rm prints it */
	char *cpu;
	VEC(struct report_binary) binaries;
};

/* Fills the zeroed @environment from this machine and the files of @plan. */
void environment_read(struct report_environment *environment, const struct plan *plan);
void environment_free(struct report_environment *environment);
/* Writes the members that are known. */
void print_json_environment(struct json_writer *json, const struct report_environment *environment);
