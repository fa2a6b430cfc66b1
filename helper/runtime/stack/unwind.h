/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unwinds the registers and stack bytes that the module copied.  The result has one location for
 * each physical frame.  It is cheap to hash, so that each distinct location is symbolised only
 * once, with describe_location() of host/resolve/describe.h.
 */
#pragma once

#include "probestat.h"
#include "runtime/stack/frames.h"

/* An instruction.  It has no padding, so it can be the key of a TABLE(). */
struct code_location {
	u64 offset; /* in the file, or else the address; for a caller, the last byte of its call */
	s32 fd; /* the file, which must stay open until the helper exits; -1 if there is none */
	u32 instance; /* the innermost inlined instance to show, or INNERMOST_INSTANCE */
};

struct backtrace {
	VEC(struct code_location) locations; /* innermost first */
	bool truncated; /* as in struct stack */
	bool frame_pointers;
	size_t cfi_count; /* with @frame_pointers, the locations that were found without them */
};

/* The state of one frame. */
struct unwind_state {
	const struct probestat_stack *stack;
	u64 regs[PROBESTAT_STACK_REGS];
	u64 ip;
	bool is_return_address; /* @ip follows a call, and so may be in another function */
};

enum unwind_result {
	UNWIND_STEPPED, /* the state is now that of the caller */
	UNWIND_OUTERMOST,
	UNWIND_TRUNCATED, /* the caller's frame is beyond the copy of the stack */
	UNWIND_NO_CFI, /* the state is unchanged */
};

struct unwinder {
	/* Sets .fd and .offset of @location.  Returns false if no file is mapped at @address. */
	bool (*locate)(void *context, u64 address, struct code_location *location);
	void *context;
	/* cfi_unwind_frame() of host/resolve/cfi_unwind.h, which is a stub on a board. */
	enum unwind_result (*step)(struct unwind_state *state,
				   const struct code_location *location);
};

/* Returns the stack that is the tail of @item from @offset on, or NULL if @item ends there. */
const struct probestat_stack *item_get_stack(const struct probestat_item *item, size_t offset);
/* Reads a word of the target at @address.  Returns false if it is not in the copy. */
bool stack_read_word(const struct probestat_stack *stack, u64 address, u64 *value);
/* Replaces the contents of @backtrace.  Where .step finds no CFI, this follows frame pointers. */
void unwind_stack(const struct unwinder *unwinder, const struct probestat_stack *stack,
		  struct backtrace *backtrace);
/* Appends a frame that has only the path, build-id and offset of @location. */
void stack_add_location(struct stack *stack, const struct code_location *location);
