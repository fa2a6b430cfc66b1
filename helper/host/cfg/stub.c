// SPDX-License-Identifier: GPL-2.0
/* Stubs are recognized by their instructions, since they often have no symbols. */
#include <fnmatch.h>

#include "host/cfg/stub.h"
#include "host/elf/imports.h"
#include "host/elf/symbols.h"

#define MAX_STUB_INSNS 6
/* Bytes between the call of a retpoline and its target: pause, lfence, jmp and padding. */
#define MAX_SPECULATION_TRAP_SIZE 32

bool binary_decode_insn(struct binary *binary, u64 address, struct insn *insn)
{
	size_t size;
	const u8 *code = binary_get_bytes(binary, address, &size);

	return code && arch_find(binary->machine)->decode(insn, code, size, address);
}

u64 stub_get_got_slot(struct binary *binary, u64 address)
{
	u8 page_reg = NO_REG, target_reg = NO_REG;
	u64 page = 0, slot = 0;
	struct insn insn;

	for (int i = 0; i < MAX_STUB_INSNS && binary_decode_insn(binary, address, &insn); i++) {
		const struct insn_operand *operand = &insn.operand;
		bool known = operand->index == NO_REG &&
			     (operand->base == NO_REG || operand->base == page_reg);
		u64 value = operand->offset + (operand->base == NO_REG ? 0 : page);

		if (binary->address_size == sizeof(u32))
			value = (u32)value;
		if (insn.flags & (INSN_CONDITIONAL | INSN_STORES | INSN_EFFECTS))
			break;
		if (insn.branch == BRANCH_JUMP && insn.flags & INSN_INDIRECT) {
			if (insn.flags & INSN_LOADS)
				return known ? value : 0;
			return operand->base == target_reg ? slot : 0;
		}
		if (insn.branch != BRANCH_NONE)
			break;
		if (insn.op == OP_SUM && known) {
			page_reg = insn.dst;
			page = value;
		} else if (insn.op == OP_LOAD && known) {
			target_reg = insn.dst;
			slot = value;
		} else if (insn.writes) {
			break;
		}
		address = insn_get_end(&insn);
	}
	return 0;
}

/* Linkers generate these veneers to work around Cortex-A53 errata 835769 and 843419. */
u32 stub_get_trampoline_size(struct binary *binary, const struct insn *jump)
{
	struct insn moved, back;

	if (!arch_find(binary->machine)->has_erratum_veneers ||
	    !binary_decode_insn(binary, jump->target, &moved) || moved.branch != BRANCH_NONE ||
	    !binary_decode_insn(binary, insn_get_end(&moved), &back) ||
	    back.branch != BRANCH_JUMP || back.target != insn_get_end(jump))
		return 0;
	return back.target == jump->target ? 0 : moved.length + back.length;
}

/*
 * If @call starts a retpoline, returns the register that it jumps to and sets @end to the address
 * after its return instruction.  Otherwise returns NO_REG.
 */
static u8 match_retpoline(struct binary *binary, const struct insn *call, u64 *end)
{
	const struct arch *arch = arch_find(binary->machine);
	struct insn store, last;

	if (!arch->call_pushes_return_address || call->branch != BRANCH_CALL ||
	    call->target - insn_get_end(call) > MAX_SPECULATION_TRAP_SIZE ||
	    !binary_decode_insn(binary, call->target, &store) || store.op != OP_STORE ||
	    store.operand.base != arch->sp || store.operand.index != NO_REG ||
	    store.operand.offset || !REG_BIT(store.dst) ||
	    !binary_decode_insn(binary, insn_get_end(&store), &last) ||
	    last.branch != BRANCH_RETURN)
		return NO_REG;
	*end = insn_get_end(&last);
	return store.dst;
}

bool stub_is_retpoline(struct binary *binary, u64 address)
{
	struct insn call;
	u64 end;

	return binary_decode_insn(binary, address, &call) &&
	       match_retpoline(binary, &call, &end) != NO_REG;
}

void stub_fold_retpoline(struct binary *binary, struct insn *insn)
{
	struct insn other;
	u8 reg = NO_REG;
	u64 end;

	if (insn->branch == BRANCH_CALL) {
		reg = match_retpoline(binary, insn, &end);
		/* For an indirect call, GCC's thunk-inline puts a call after the retpoline. */
		if (reg == NO_REG || (binary_decode_insn(binary, end, &other) &&
				      other.branch == BRANCH_CALL && other.target == insn->address))
			return;
		insn->length = end - insn->address;
	} else if (insn->branch == BRANCH_JUMP && insn->target &&
		   !(insn->flags & INSN_CONDITIONAL) &&
		   binary_decode_insn(binary, insn->target, &other)) {
		reg = match_retpoline(binary, &other, &end);
	}
	if (reg == NO_REG)
		return;
	insn->branch = BRANCH_JUMP;
	insn->flags = INSN_INDIRECT | INSN_RETPOLINE;
	insn->target = 0;
	insn->operand = (struct insn_operand){ .base = reg, .index = NO_REG };
}

static u64 find_plt_entry(struct binary *binary, u64 slot)
{
	GElf_Shdr plt;
	struct insn insn;

	if (!elf_find_section(binary->elf, ".plt.sec", &plt) &&
	    !elf_find_section(binary->elf, ".plt", &plt))
		return 0;
	for (u64 at = plt.sh_addr;
	     at < plt.sh_addr + plt.sh_size && binary_decode_insn(binary, at, &insn);
	     at = insn_get_end(&insn))
		if (!(insn.flags & INSN_PADDING) && stub_get_got_slot(binary, at) == slot)
			return at;
	return 0;
}

u64 stub_find_by_name(struct binary *binary, const char *pattern)
{
	GElf_Shdr header, table;
	Elf_Scn *section = elf_find_section(binary->elf, ".rela.plt", &header);
	Elf_Scn *symbols = section ? elf_getscn(binary->elf, header.sh_link) : NULL;
	GElf_Sym symbol;
	GElf_Rela rela;

	if (!symbols || !gelf_getshdr(symbols, &table))
		return 0;
	for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &rela); i++)
		if (gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(rela.r_info), &symbol) &&
		    !fnmatch(pattern, elf_strptr(binary->elf, table.sh_link, symbol.st_name) ?: "",
			     0))
			return find_plt_entry(binary, rela.r_offset);
	return 0;
}

bool call_never_returns(struct binary *binary, const struct insn *call)
{
	static const char *const names[] = {
		"_Unwind_Resume",  "__cxa_*throw*", "__cxa_bad_*",	"_ZSt[0-9]*__throw_*",
		"_ZSt9terminatev", "__assert_fail", "__stack_chk_fail", "abort",
	};
	u64 slot = call->target ? stub_get_got_slot(binary, call->target) : 0;
	const struct symbol *symbol = slot ? NULL : binary_find_symbol(binary, call->target);
	const char *name = symbol ? symbol->name : slot ? binary_find_import(binary, slot) : NULL;

	for (size_t i = 0; name && i < ARRAY_SIZE(names); i++)
		if (!fnmatch(names[i], name, 0))
			return true;
	return false;
}
