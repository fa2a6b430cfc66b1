// SPDX-License-Identifier: GPL-2.0
#include "host/cfg/stub.h"
#include "host/elf/symbols.h"
#include "host/resolve/pieces.h"

static void scan_range(struct piece_calls *calls, struct binary *bin, struct range code)
{
	struct insn insn;

	for (u64 pc = code.start; pc < code.end && binary_decode_insn(bin, pc, &insn);
	     pc += insn.length) {
		const struct symbol *callee;

		if (!insn.target || (insn.target >= code.start && insn.target < code.end))
			continue;
		callee = binary_find_symbol(bin, insn.target);
		if (callee && callee->address == insn.target && strstr(callee->name, ".part."))
			*vec_add(calls) = (struct piece_call){ { pc, insn_get_end(&insn) },
							       insn.target };
	}
}

void piece_calls_find(struct piece_calls *calls, struct binary *bin, const struct function *piece)
{
	/* A piece is local to its unit, unless link-time optimisation has exported it. */
	struct unit *unit = strstr(piece->name, ".lto_priv.") ? NULL :
								binary_find_unit(bin, piece->entry);
	u64 scanned_end = 0;

	if (unit && unit->missing)
		unit = NULL;
	if (calls->filled && (!calls->unit || calls->unit == unit))
		return;
	calls->nr = 0;
	calls->unit = unit;
	calls->filled = true;
	if (unit) {
		unit_build_index(bin, unit);
		vec_for_each(code, &unit->functions)
			scan_range(calls, bin, code->range);
		return;
	}
	vec_for_each(symbol, binary_get_symbols(bin)) {
		if (!symbol->code || symbol->address < scanned_end)
			continue;
		scanned_end = symbol->address + symbol->size;
		scan_range(calls, bin, (struct range){ symbol->address, scanned_end });
	}
}
