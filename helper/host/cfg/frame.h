/* SPDX-License-Identifier: GPL-2.0 */
/* Locates the canonical frame address (CFA) and the return address at an instruction. */
#pragma once

#include "host/cfg/cfg.h"

enum return_location {
	RETURN_UNKNOWN,
	RETURN_IN_LINK,
	RETURN_SAVED,
	RETURN_NONE, /* the outermost frame of a thread, or a signal trampoline */
};

/* The state just before an instruction executes. */
struct frame {
	u8 reg; /* CFA = @reg + @offset; NO_REG if the CFA is unknown */
	bool is_indirect; /* the CFA is instead the word at that address */
	s32 offset;
	enum return_location return_location;
	s32 return_offset; /* RETURN_SAVED: the return address is at CFA + @return_offset */
};

/* Whether the CFA of @frame is at a fixed offset from @reg. */
static inline bool frame_is_based_on(struct frame frame, u8 reg)
{
	return frame.reg == reg && !frame.is_indirect;
}

/* The frame that the ABI specifies at function entry, at a return and at a tail call. */
struct frame get_entry_frame(const struct arch *arch);
/*
 * The frame at @address: the entry frame if @is_frameless, that is, before the prologue or after
 * the epilogue, where call frame information (CFI) may be missing or stale; otherwise from CFI.
 */
struct frame find_frame(struct binary *binary, u64 address, bool is_frameless);
/* find_frame(), corrected and completed by tracking sp and fp through @cfg. */
struct frame cfg_get_frame(struct cfg *cfg, const struct insn *insn);
/* Whether sp at @insn is @extra bytes below its value at function entry. */
bool frame_is_popped(struct cfg *cfg, const struct insn *insn, s32 extra);
/* Sets INSN_SPILL on the stores at a fixed offset in the frame. */
void frame_mark_spills(struct cfg *cfg);
