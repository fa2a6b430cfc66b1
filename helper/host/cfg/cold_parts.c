// SPDX-License-Identifier: GPL-2.0
/* Distinguishes callable functions from other code with its own FDE, such as .cold parts. */
#include "host/cfg/cold_parts.h"
#include "host/cfg/frame.h"
#include "host/cfg/stub.h"
#include "host/elf/unwind.h"

#define JUMPS_TO_START BIT(0)
#define BRANCHES_TO_START BIT(1) /* under a condition */
#define JUMPS_INSIDE BIT(2)
#define LEAVES BIT(3) /* by a return, or a jump to anywhere else */

static u32 count_edges_between(struct binary *binary, const struct fde *from, const struct fde *to)
{
	struct insn insn;
	u32 ways = 0;

	for (u64 at = from->start; at < from->end && binary_decode_insn(binary, at, &insn);
	     at = insn_get_end(&insn)) {
		if (insn.branch != BRANCH_JUMP && insn.branch != BRANCH_RETURN)
			continue;
		if (insn.target == to->start)
			ways |= insn.flags & INSN_CONDITIONAL ? BRANCHES_TO_START : JUMPS_TO_START;
		else if (insn.target > to->start && insn.target < to->end)
			ways |= JUMPS_INSIDE;
		else if (insn.target < from->start || insn.target >= from->end)
			ways |= LEAVES;
	}
	return ways;
}

/*
 * GCC emits the FDE of a .cold part directly after that of its function, but puts the code in
 * another section.  Its tail calls are unconditional, target a function entry, and never target a
 * noreturn function.
 */
static bool is_cold_part(struct binary *binary, u64 address)
{
	const struct fde *part = binary_find_fde(binary, address);
	const struct fde *owner = part ? binary_find_fde(binary, part->previous) : NULL;
	u32 out, in;

	if (!owner || owner + 1 == part)
		return false;
	out = count_edges_between(binary, part, owner);
	if (out & JUMPS_INSIDE)
		return true;
	in = count_edges_between(binary, owner, part);
	return in & (BRANCHES_TO_START | JUMPS_INSIDE) || (in & JUMPS_TO_START && !out);
}

const char *explain_not_callable(struct binary *binary, const struct function *function)
{
	const struct arch *arch = arch_find(binary->machine);
	const struct fde *fde;
	struct frame frame;

	if (!arch)
		return NULL;
	if (function->entry == binary->entry)
		return "nothing calls it: the program starts there";
	if (stub_is_retpoline(binary, function->entry))
		return "nothing calls it as a function: it is a retpoline, which stands for a jump";
	/* libdw takes time and memory for each FDE that it has not seen. */
	fde = binary_find_fde(binary, function->entry);
	frame = find_frame(binary,
			   fde && fde->start == function->entry ? fde->same_rules : function->entry,
			   false);
	if (frame.return_location == RETURN_NONE)
		return "nothing calls it: it starts a thread or ends a signal handler";
	if ((frame.reg != NO_REG &&
	     (!frame_is_based_on(frame, arch->sp) || frame.offset != arch->entry_cfa)) ||
	    (function->anonymous && is_cold_part(binary, function->entry)))
		return "nothing calls it: it is a piece of another function";
	return NULL;
}
