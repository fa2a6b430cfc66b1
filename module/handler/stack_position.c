// SPDX-License-Identifier: GPL-2.0
#include "arch/arch.h"
#include "arch/generic/user_access.h"
#include "hit.h"
#include "lib/user_memory.h"
#include "stack_position.h"

/* The start of the Go runtime's struct g, which its assembly and cgo rely on as well. */
struct go_g {
	unsigned long stack_low;
	unsigned long stack_high;
	unsigned long unused[4];
	/* The thread, whose first word is the g of its system stack. */
	unsigned long m;
};

static bool read_user_nofault(void *to, unsigned long address, size_t size)
{
	return !copy_from_user_nofault(to, (const void __user *)address, size);
}

/*
 * A goroutine's stack moves as it grows, so its frames are measured from the top.  That puts them
 * above those on the thread's system stack, where the runtime and C code run on its behalf.
 */
struct ps_stack_position ps_get_go_stack_position(struct pt_regs *regs, unsigned long cfa)
{
	unsigned long address = ps_get_goroutine(regs), system;
	struct go_g g;

	if (read_user_nofault(&g, address, sizeof(g)) && cfa >= g.stack_low &&
	    cfa + 1 < g.stack_high && read_user_nofault(&system, g.m, sizeof(system)) &&
	    system != address)
		return (struct ps_stack_position){ cfa - g.stack_high, address };
	return (struct ps_stack_position){ clamp(cfa, 1UL, ULONG_MAX - 1) };
}

/* ps_get_position() for a thread that has an alternate signal stack, or for an invalid @cfa. */
noinline unsigned long ps_get_unusual_position(struct ps_span_stack *spans, unsigned long cfa)
{
	if (ps_is_on_signal_stack(spans, cfa))
		return min(cfa - spans->signal_stack + 1, ULONG_MAX - 1);
	return cfa && cfa != ULONG_MAX ? cfa : 1;
}

static noinline unsigned long read_absent_word(unsigned long address)
{
	unsigned long word;

	return ps_memory_read(PS_MEMORY_USER, &word, address, sizeof(word)) ? word : 0;
}

/* Returns the stack word at @address, or 0.  It is in use, so the target loses no page fault. */
noinline __flatten unsigned long ps_read_stack_word(unsigned long address)
{
	u64 word;

	if (likely(ps_user_load(address, sizeof(long), &word)))
		return word;
	return read_absent_word(address);
}

/* Returns the return address of the function at the site of @action, or 0 if it is unknown. */
__flatten unsigned long ps_get_return_address(const struct ps_hit *hit,
					      const struct probestat_action *action)
{
	unsigned long slot;

	if (action->flags & PROBESTAT_ACTION_RETURN_UNKNOWN || !ps_is_native_mode(hit->regs))
		return 0;
	if (!(action->flags & PROBESTAT_ACTION_RETURN_SAVED))
		return ps_strip_code_address(ps_get_link_register(hit->regs));
	if (action->frame_reg == PROBESTAT_NO_FRAME)
		return 0;
	slot = ps_get_frame_address(hit, action) + action->return_offset;
	return ps_strip_code_address(ps_read_stack_word(slot));
}

/* Returns the target of the TAIL @action, or 0 if it is unknown. */
unsigned long ps_get_jump_target(const struct ps_hit *hit, const struct probestat_action *action)
{
	unsigned long slot = instruction_pointer(hit->regs) + action->distance;
	u64 target;

	if (!ps_is_native_mode(hit->regs))
		return 0;
	if (action->flags & PROBESTAT_ACTION_TARGET_REG)
		return ps_get_reg(hit->regs, action->distance);
	if (!(action->flags & PROBESTAT_ACTION_SLOT))
		return ps_insn_get_target(hit->insn, hit->regs);
	return ps_user_load(slot, sizeof(long), &target) ? target : 0;
}

/*
 * Whether @regs result from a return to @return_address.  Code that catches an exception often
 * jumps to the instruction after the call that threw, but only a return leaves the address in the
 * link register or just below the stack pointer.
 */
bool ps_is_after_return(struct pt_regs *regs, unsigned long return_address)
{
	unsigned long link = ps_get_link_register(regs), here = instruction_pointer(regs);

	if (here != return_address && (here != return_address + sizeof(PS_REWRITTEN_NOP) - 1 ||
				       here != ps_skip_rewritten_nop(return_address)))
		return false;
	if (!PS_RETURN_KEEPS_ADDRESS)
		return true;
	return return_address ==
	       (link ? ps_strip_code_address(link) :
		       ps_read_stack_word(user_stack_pointer(regs) - sizeof(long)));
}
