/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinds a copied stack by .eh_frame and .debug_frame, with libdwfl. */
#pragma once

#include "runtime/stack/unwind.h"

/* For unwinder.step: advances @state, whose instruction is at @location, to its caller. */
enum unwind_result cfi_unwind_frame(struct unwind_state *state,
				    const struct code_location *location);
