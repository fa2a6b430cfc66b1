/* SPDX-License-Identifier: GPL-2.0 */
/* Recovers, by static analysis, the callers that tail calls have removed from the stack. */
#pragma once

#include "host/elf/binary.h"
#include "runtime/plan/plan.h"

/* The last known function before the probed one.  All zeroes if there is no tail call. */
struct tail_caller {
	struct binary *binary;
	const struct function *function;
	u64 jump_address; /* of the tail call; 0 if several can reach the probe */
	const char *import_name; /* set instead of the other fields if it is in another binary */
};

/* The tail caller for a hit of @probe whose return address is @address in @binary. */
struct tail_caller tail_caller_from_return(const struct plan *plan, u32 probe,
					   struct binary *binary, u64 address);
/* The tail caller for a hit whose last probed tail call is at @address in @binary. */
struct tail_caller tail_caller_from_jump(const struct plan *plan, u32 probe, struct binary *binary,
					 u64 address);
