/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a sampling session. */
#pragma once

#include "runtime/sampling/samples.h"
#include "runtime/sampling/stack_counter.h"
#include "runtime/session/session.h"

struct sampler_config {
	u64 period; /* in events; or 0 */
	u64 frequency; /* in samples a second; if this is 0 too, the rate is the default */
	bool for_profile; /* by default, sample the clock in the kernel too, and every fault */
	unwind_step *unwind_frame; /* used if the session copies stacks */
};

/*
 * Runs until the target ends, and leaves @session stopped.  @session must have its target, its ring
 * size and at most one counter, and must not be open.
 */
void sampler_run(struct samples *samples, struct session *session,
		 const struct sampler_config *config);
