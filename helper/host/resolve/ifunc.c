// SPDX-License-Identifier: GPL-2.0
/*
 * An IFUNC's symbol is a resolver, which picks an implementation when the program starts.  Running
 * it here would be unsafe, and would answer for the wrong machine if the plan is for another.  So
 * every function whose address it takes is probed, and the one that runs gets the hits.
 */
#include "host/cfg/stub.h"
#include "host/dwarf/function.h"
#include "host/elf/symbols.h"
#include "host/resolve/ifunc.h"

/* A resolver may leave the choice to a function that it calls, and that one to another. */
#define MAX_CALL_DEPTH 2

struct ifunc_scan {
	struct binary *bin;
	const struct arch *arch;
	address_vec *implementations;
	bool vdso;
};

static bool add_implementation(struct ifunc_scan *scan, u64 address)
{
	const struct function *function = binary_find_function(scan->bin, address);

	if (!function || function->entry != address)
		return false;
	*vec_add(scan->implementations) = address;
	return true;
}

/* @address may be a function, or a table of them. */
static void add_candidates(struct ifunc_scan *scan, u64 address)
{
	static const char vdso_version[] = "LINUX_2.6";
	const struct symbol *table;
	size_t length;
	const u8 *bytes = binary_get_bytes(scan->bin, address, &length);
	u64 pointer;

	if (!bytes || add_implementation(scan, address))
		return;
	scan->vdso |= length >= sizeof(vdso_version) &&
		      !memcmp(bytes, vdso_version, strlen(vdso_version));
	table = binary_find_symbol(scan->bin, address);
	for (u64 pc = address; table && pc < table->address + table->size;
	     pc += scan->bin->address_size)
		if (!binary_read_pointer(scan->bin, pc, &pointer) ||
		    !add_implementation(scan, pointer))
			break;
}

/* The constants in registers. */
struct constant_registers {
	u32 known; /* REG_BIT() */
	u64 values[NR_REGS];
};

static bool add_register(const struct constant_registers *regs, u8 reg, u64 *sum)
{
	*sum += regs->known & REG_BIT(reg) ? regs->values[reg] : 0;
	return reg == NO_REG || (regs->known & REG_BIT(reg));
}

static void track_constants(struct ifunc_scan *scan, const struct insn *insn,
			    struct constant_registers *regs)
{
	const struct insn_operand *operand = &insn->operand;
	u64 value = operand->offset;
	bool known = (insn->op == OP_SUM || insn->op == OP_LOAD) && insn->dst < NR_REGS &&
		     add_register(regs, operand->base, &value);
	bool complete = known && !operand->shift && add_register(regs, operand->index, &value);
	bool is_page_address = scan->arch->has_page_addresses && operand->base == NO_REG &&
			       !(value & 0xfff);

	regs->known &= ~insn->writes;
	if (!known)
		return;
	if (scan->bin->address_size == 4)
		value = (u32)value;
	if (insn->op == OP_LOAD && complete && !binary_read_pointer(scan->bin, value, &value))
		return;
	if (!is_page_address)
		add_candidates(scan, value);
	regs->values[insn->dst] = value;
	regs->known |= complete ? REG_BIT(insn->dst) : 0;
}

/* Scans @code in address order, which is sufficient to pair adrp with add. */
static void scan_code(struct ifunc_scan *scan, struct range code, address_vec *callees)
{
	struct constant_registers regs = {};
	struct insn insn;

	for (u64 pc = code.start; pc < code.end && binary_decode_insn(scan->bin, pc, &insn);
	     pc += insn.length) {
		if ((insn.branch == BRANCH_CALL || insn.branch == BRANCH_JUMP) && insn.target &&
		    (insn.target < code.start || insn.target >= code.end))
			*vec_add(callees) = insn.target;
		track_constants(scan, &insn, &regs);
	}
}

static void scan_function(struct ifunc_scan *scan, u64 entry, unsigned int depth)
{
	const struct function *function = binary_find_function(scan->bin, entry);
	size_t initial_count = scan->implementations->nr;
	address_vec callees = {};

	if (!function || function->thumb)
		return;
	vec_for_each(range, &function->ranges)
		scan_code(scan, *range, &callees);
	if (scan->implementations->nr == initial_count && depth < MAX_CALL_DEPTH)
		vec_for_each(callee, &callees)
			scan_function(scan, *callee, depth + 1);
	free(callees.items);
}

const char *ifunc_find_implementations(struct binary *bin, u64 resolver,
				       address_vec *implementations)
{
	struct ifunc_scan scan = { bin, arch_find(bin->machine), implementations, false };
	const struct function *function = binary_find_function(bin, resolver);

	if (function && function->thumb)
		return THUMB_REFUSAL;
	if (scan.arch)
		scan_function(&scan, resolver, 0);
	if (scan.vdso)
		return "it is an IFUNC that leads into the vDSO, which has no file to probe";
	if (!implementations->nr)
		return "it is an IFUNC whose implementations are unknown; probe one by its name";
	return NULL;
}
