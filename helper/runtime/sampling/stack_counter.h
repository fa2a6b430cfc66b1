/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinds the stack of each sample, and adds it to samples.nodes. */
#pragma once

#include "runtime/sampling/maps.h"
#include "runtime/stack/unwind.h"

/* The type of unwinder.step. */
typedef enum unwind_result unwind_step(struct unwind_state *state,
				       const struct code_location *location);

/* Zero it, and set @maps and @step.  Free @backtrace.locations.items at the end. */
struct stack_counter {
	struct maps *maps;
	unwind_step *step;
	const struct probestat_sample *sample; /* the one that is being unwound */
	struct backtrace backtrace;
};

/* @reason is why @sample is in no file, or NR_UNATTRIBUTED. */
void count_stack(struct stack_counter *counter, const struct probestat_sample *sample,
		 enum unattributed_reason reason);
