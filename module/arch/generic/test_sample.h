/* SPDX-License-Identifier: GPL-2.0 */
/* For tests/arch_test.c: an instruction's bytes, and what ps_insn_decode() must make of them. */
#ifndef PROBESTAT_ARCH_GENERIC_TEST_SAMPLE_H
#define PROBESTAT_ARCH_GENERIC_TEST_SAMPLE_H

#include <linux/types.h>

#include "probestat.h"

#define KERNEL PROBESTAT_STEP_KERNEL
#define EMULATED PROBESTAT_STEP_MODULE
#define SINGLE PROBESTAT_STEP_SINGLE
#define REFUSED PROBESTAT_NR_STEPS

struct sample {
	const char *text;
	const char *bytes;
	size_t size;
	enum probestat_step step;
	bool is_branch;
	long distance; /* from the instruction to its target, for a direct branch */
};

/* The arguments after @bytes are the expected step, is_branch and distance. */
#define SAMPLE(text, bytes, ...) { text, bytes, sizeof(bytes) - 1, __VA_ARGS__ }

#endif
