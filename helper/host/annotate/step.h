/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/annotate/state.h"

/*
 * The transfer function: advances @state over @block, and sets the status and path in the block's
 * elements of @accesses.  Returns false if @block has a noreturn call.
 */
bool step_block(struct tracker *tracker, struct abstract_state *state, const struct block *block,
		struct access *accesses);
