// SPDX-License-Identifier: GPL-2.0
/* Finds the exits of a function. */
#include "host/cfg/exits.h"
#include "host/cfg/frame.h"
#include "host/cfg/jump_tables.h"

static void add_exit(struct cfg *cfg, const struct insn *insn, enum exit_kind kind, u64 target)
{
	*vec_add(&cfg->exits) = (struct cfg_exit){ insn, kind, target };
}

/* Whether @last falls through into the next function.  A final call is assumed noreturn. */
static bool falls_out_of_function(const struct disassembler *disasm, const struct insn *last)
{
	struct cfg *cfg = disasm->cfg;
	const struct insn *insn = last;

	if (!insn_falls_through(last) || disasm_find_region(disasm, insn_get_end(last)))
		return false;
	while (insn->flags & INSN_PADDING && insn > block_get_first(cfg, cfg_get_block(cfg, last)))
		insn--;
	return insn->branch != BRANCH_CALL && !(insn->flags & (INSN_EFFECTS | INSN_PADDING)) &&
	       !(cfg_get_block(cfg, last)->flags & BLOCK_UNREACHABLE) &&
	       frame_is_popped(cfg, last, 0);
}

void exits_find(struct disassembler *disasm)
{
	struct cfg *cfg = disasm->cfg;
	bool thunk = false;

	/* A return with one more word on the stack is a jump: a retpoline, or a push and a ret. */
	vec_for_each(insn, &cfg->insns)
		thunk |= cfg->arch->call_pushes_return_address &&
			 (insn->branch == BRANCH_CALL ?
				  !!cfg_find_local_target(cfg, insn) :
				  insn->branch == BRANCH_RETURN && insn > cfg->insns.items &&
					  insn[-1].stack < 0);

	vec_for_each(block, &cfg->blocks) {
		const struct insn *last = block_get_last(cfg, block);

		if (last->branch == BRANCH_RETURN) {
			bool jumps = thunk && frame_is_popped(cfg, last, cfg->arch->entry_cfa);

			add_exit(cfg, last, jumps ? EXIT_JUMP : EXIT_RETURN, 0);
		} else if (last->branch == BRANCH_JUMP && !(last->flags & INSN_INDIRECT)) {
			if (!cfg_find_local_target(cfg, last))
				add_exit(cfg, last, EXIT_JUMP, last->target);
		} else if (last->branch == BRANCH_JUMP && !(last->flags & INSN_LOCAL)) {
			if (last->flags & INSN_PREDICATED || !jump_may_be_local(last) ||
			    frame_is_popped(cfg, last, 0))
				add_exit(cfg, last, EXIT_JUMP, 0);
		}
		if (falls_out_of_function(disasm, last))
			add_exit(cfg, last, EXIT_FALLTHROUGH,
				 skip_padding(cfg, insn_get_end(last)));
	}
}
