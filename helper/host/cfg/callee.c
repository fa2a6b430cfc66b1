// SPDX-License-Identifier: GPL-2.0
#include "host/cfg/callee.h"
#include "host/cfg/stub.h"
#include "host/dwarf/function.h"
#include "host/elf/imports.h"

/* Bytes in the longest call that callee_decode_call() accepts. */
#define MAX_CALL_SIZE 6

/* The fixed address from which an indirect @insn loads its target, or 0. */
static u64 get_slot(const struct insn *insn)
{
	const struct insn_operand *operand = &insn->operand;

	return insn->flags & INSN_LOADS && operand->base == NO_REG && operand->index == NO_REG ?
		       operand->offset :
		       0;
}

struct callee callee_find(struct binary *binary, const struct insn *insn, u64 target)
{
	const struct function *function = target ? binary_find_function(binary, target) : NULL;
	u64 slot;

	if (function && function->entry != target)
		function = NULL;
	/* A named function can have the same code as a PLT entry. */
	if (function && !function->anonymous)
		return (struct callee){ .function = function };
	slot = target ? stub_get_got_slot(binary, target) : get_slot(insn);
	if (slot)
		return (struct callee){ .import_name = binary_find_import(binary, slot) };
	return (struct callee){ .function = function };
}

bool callee_decode_call(struct binary *binary, u64 address, struct insn *call)
{
	const struct arch *arch = arch_find(binary->machine);

	for (size_t size = MAX_CALL_SIZE, available; size; size--) {
		const u8 *code = binary_get_bytes(binary, address - size, &available);

		if (code && arch->guess_call_size(code, available, address - size) == size &&
		    arch->decode(call, code, available, address - size) &&
		    call->branch == BRANCH_CALL && (call->target || get_slot(call)))
			return true;
	}
	return false;
}
