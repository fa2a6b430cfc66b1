// SPDX-License-Identifier: GPL-2.0
/*
 * Separates a function's instructions from the padding and data among them.  A uprobe on anything
 * but an instruction corrupts the program, so this follows control flow from the entry, and uses a
 * linear sweep only where it must.
 */
#include <dwarf.h>

#include "host/cfg/cold_parts.h"
#include "host/cfg/disassembler.h"
#include "host/cfg/frame.h"
#include "host/cfg/jump_tables.h"
#include "host/cfg/lsda.h"
#include "host/cfg/stub.h"
#include "host/dwarf/function.h"
#include "host/dwarf/units.h"
#include "host/elf/symbols.h"

enum {
	SLOT_FREE,
	SLOT_PADDING, /* the first byte of a padding instruction, which may prove reachable */
	SLOT_INSIDE, /* a later byte of an instruction */
	SLOT_DATA,
	SLOT_INSN, /* plus the index in disassembler.insns */
};

#define CODE_OR_DATA "it has an indirect jump, and bytes that may be code or data"

#define MAX_RETAINED_INSNS 4096
#define MAX_REGIONS 256
#define MAX_REGION_SIZE (64 << 20)

static void set_disasm_error(struct disassembler *disasm, const char *reason)
{
	if (!disasm->error)
		disasm->error = reason;
}

struct region *disasm_find_region(const struct disassembler *disasm, u64 address)
{
	vec_for_each(region, &disasm->regions)
		if (address >= region->start && address < region->end)
			return region;
	return NULL;
}

static void mark_data(struct disassembler *disasm, struct range data)
{
	struct region *region = disasm_find_region(disasm, data.start);

	for (u64 at = data.start; region && at < data.end && at < region->end; at++) {
		u32 *slot = &region->slots[at - region->start];

		disasm->stale |= *slot == SLOT_INSIDE || *slot >= SLOT_INSN;
		*slot = SLOT_DATA;
	}
}

void disasm_mark_data(struct disassembler *disasm, u64 address, u64 size)
{
	struct region *region = disasm_find_region(disasm, address);

	/* A program may read its own code, as checks of a callee's type do. */
	if (!region || !size || address == disasm->cfg->function->entry ||
	    region->slots[address - region->start] == SLOT_DATA)
		return;
	*vec_add(&disasm->data) = (struct range){ address, address + size };
	mark_data(disasm, disasm->data.items[disasm->data.nr - 1]);
}

static void add_region(struct disassembler *disasm, struct range range, bool is_foreign)
{
	struct cfg *cfg = disasm->cfg;
	size_t size, known = cfg->call_sites.nr;
	const u8 *bytes;

	vec_for_each(other, &disasm->regions) {
		if (range.start >= other->start && range.start < other->end)
			range.start = other->end;
		else if (range.end > other->start && range.start < other->start)
			range.end = other->start;
	}
	bytes = binary_get_bytes(cfg->binary, range.start, &size);
	if (range.start >= range.end)
		return;
	if (!bytes || !binary_is_code(cfg->binary, range.start))
		return set_disasm_error(disasm, "its code is not in the file");
	if (size > range.end - range.start)
		size = range.end - range.start;
	if (size > MAX_REGION_SIZE || disasm->regions.nr == MAX_REGIONS)
		return set_disasm_error(disasm, "its code is too large or too scattered");

	*vec_add(&disasm->regions) = (struct region){
		.start = range.start,
		.end = range.start + size,
		.bytes = bytes,
		.slots = xcalloc(size, sizeof(u32)),
		.is_foreign = is_foreign,
	};
	vec_for_each(data, &disasm->data)
		mark_data(disasm, *data);
	if (!is_foreign)
		lsda_read_call_sites(&cfg->call_sites, cfg->binary, range.start);
	for (; known < cfg->call_sites.nr; known++)
		*vec_add(&disasm->work) = cfg->call_sites.items[known].pad;
}

static void add_function_region(struct disassembler *disasm, const struct function *other,
				u64 address)
{
	vec_for_each(range, &other->ranges)
		if (address >= range->start && address < range->end)
			add_region(disasm, *range, !other->anonymous);
}

/* A jump that is no tail call leads to a .cold part without a symbol, or to shared code. */
static void follow_jump(struct disassembler *disasm, const struct insn *jump)
{
	struct binary *binary = disasm->cfg->binary;
	const struct function *other;
	u64 target = jump->target;
	u32 size;

	if (!disasm_find_region(disasm, target)) {
		if (stub_get_got_slot(binary, target))
			return;
		size = stub_get_trampoline_size(binary, jump);
		other = binary_find_function(binary, target);
		if (size)
			add_region(disasm, (struct range){ target, target + size }, true);
		else if (other && !other->thumb &&
			 (target != other->entry ?
				  !other->unsized :
				  other->anonymous && explain_not_callable(binary, other)))
			add_function_region(disasm, other, target);
	}
	*vec_add(&disasm->work) = target;
}

/* A32 has tables among its code.  Their words are addresses or offsets, and so are small. */
static u64 get_inline_table_size(const struct region *region, u64 address)
{
	u64 end = address;

	while (end + 4 <= region->end && (u8)(region->bytes[end - region->start + 3] + 1) <= 1)
		end += 4;
	return end - address;
}

static void record_references(struct disassembler *disasm, const struct insn *insn)
{
	const struct insn_operand *operand = &insn->operand;
	bool loads = insn->flags & INSN_LOADS;
	u64 address = operand->offset;
	const struct region *region;

	if (operand->base != NO_REG || !(loads || insn->op == OP_SUM))
		return;
	region = disasm_find_region(disasm, address);
	if (!region)
		return;
	if (disasm->cfg->arch->has_inline_tables &&
	    (loads ? operand->index != NO_REG : operand->index == NO_REG) &&
	    insn->dst != disasm->cfg->arch->link && address > insn->address + 4 &&
	    (loads || get_inline_table_size(region, address)))
		disasm_mark_data(disasm, address, get_inline_table_size(region, address));
	else if (loads && operand->index == NO_REG && disasm->cfg->arch->has_literal_pools)
		disasm_mark_data(disasm, address, operand->size);
	else if (operand->index == NO_REG)
		*vec_add(&disasm->taken) = address;
}

static bool decode_in_region(const struct disassembler *disasm, const struct region *region,
			     u64 address, struct insn *insn)
{
	return disasm->cfg->arch->decode(insn, region->bytes + (address - region->start),
					 region->end - address, address);
}

/* Whether Arm mapping symbols mark @address as data or Thumb code. */
static bool is_mapped_as_data(const struct disassembler *disasm, u64 address)
{
	char kind;

	if (!disasm->cfg->arch->has_literal_pools)
		return false;
	kind = binary_get_arm_mapping(disasm->cfg->binary, address);
	return kind == 'd' || kind == 't';
}

static void record_insn(struct disassembler *disasm, struct region *region, const struct insn *insn)
{
	u32 *slot = &region->slots[insn->address - region->start];

	for (unsigned int i = 1; i < insn->length; i++) {
		if (slot[i] > SLOT_PADDING)
			return set_disasm_error(disasm,
						"its instructions overlap each other or data");
		slot[i] = SLOT_INSIDE;
	}
	*slot = SLOT_INSN + disasm->insns.nr;
	*vec_add(&disasm->insns) = *insn;
	region->jumps |= jump_may_be_local(insn);
}

/* Older glibc jumps over a lock prefix, to the rest of the same instruction. */
static bool skips_prefix(const struct disassembler *disasm, const struct region *region,
			 const struct insn *jump)
{
	struct insn next;

	return jump->flags & INSN_CONDITIONAL && jump->target == insn_get_end(jump) + 1 &&
	       jump->target < region->end &&
	       decode_in_region(disasm, region, insn_get_end(jump), &next) && next.length > 1 &&
	       next.probe == PROBE_REFUSED;
}

/* Decodes from @address up to an unconditional branch or an already decoded instruction. */
static void decode_sequence(struct disassembler *disasm, u64 address)
{
	size_t taken = disasm->taken.nr;
	bool after_call = false;

	while (!disasm->error) {
		struct region *region = disasm_find_region(disasm, address);
		struct insn insn;
		u32 slot;

		if (!region)
			return;
		slot = region->slots[address - region->start];
		if (slot == SLOT_INSIDE)
			return set_disasm_error(disasm,
						"it jumps into the middle of an instruction");
		if (slot > SLOT_INSIDE || (after_call && is_mapped_as_data(disasm, address)))
			return;
		if (!decode_in_region(disasm, region, address, &insn))
			return after_call ?
				       (void)0 :
				       set_disasm_error(disasm,
							"it has an instruction that is not known");

		if (skips_prefix(disasm, region, &insn))
			insn.target--;
		stub_fold_retpoline(disasm->cfg->binary, &insn);
		if (insn_get_end(&insn) > region->end)
			return set_disasm_error(disasm, "its last instruction runs past its end");
		/* A tail call to the next function is a 5-byte NOP too, but has no red zone. */
		if (insn.branch == BRANCH_JUMP && insn.probe == PROBE_UNSAFE &&
		    insn.target == region->end && !(insn.flags & INSN_CONDITIONAL))
			insn.probe = PROBE_EMULATED;
		record_insn(disasm, region, &insn);
		record_references(disasm, &insn);
		if (insn.branch == BRANCH_JUMP && !(insn.flags & INSN_INDIRECT))
			follow_jump(disasm, &insn);
		else if (insn.branch == BRANCH_CALL && insn.target &&
			 disasm->cfg->arch->call_pushes_return_address)
			*vec_add(&disasm->work) = insn.target; /* a retpoline, if it is in here */

		/* An A64 switch computes the address of one of its cases just before it jumps. */
		if (jump_may_be_local(&insn) && disasm->cfg->arch->has_case_relative_tables)
			disasm->taken.nr = taken;
		if (insn.branch > BRANCH_CALL && !(insn.flags & INSN_CONDITIONAL))
			return;
		if (insn.branch != BRANCH_NONE)
			taken = disasm->taken.nr;
		if (!(insn.flags & INSN_PADDING))
			after_call = insn.branch == BRANCH_CALL;
		address = insn_get_end(&insn);
	}
}

static void drain_worklist(struct disassembler *disasm)
{
	while (disasm->work.nr && !disasm->error)
		decode_sequence(disasm, disasm->work.items[--disasm->work.nr]);
}

static void reset_disassembler(struct disassembler *disasm)
{
	disasm_trim(disasm);
	disasm->insns.nr = 0;
	disasm->work.nr = 0;
	disasm->taken.nr = 0;
	disasm->tables.nr = 0;
	disasm->cases.nr = 0;
	disasm->stale = false;
	disasm->error = NULL;
}

void disasm_start(struct disassembler *disasm)
{
	const struct function *function = disasm->cfg->function;

	reset_disassembler(disasm);
	disasm->cfg->call_sites.nr = 0;
	vec_for_each(range, &function->ranges)
		add_region(disasm, *range, false);
	*vec_add(&disasm->work) = function->entry;
	drain_worklist(disasm);
	disasm->nr_followed = disasm->insns.nr;
}

bool is_compiled(const struct cfg *cfg)
{
	Dwarf_Die unit;

	return binary_find_unit_die(cfg->binary, cfg->function->entry, &unit) &&
	       dwarf_srclang(&unit) != DW_LANG_Mips_Assembler;
}

/* Compilers take the address of a label, but in assembly it is as likely to be a constant's. */
static bool may_be_data(struct disassembler *disasm, u64 address)
{
	bool taken = false;

	vec_for_each(table, &disasm->tables)
		if (table->base == address)
			return false;
	vec_for_each(other, &disasm->taken)
		taken |= *other == address;
	if (!taken || disasm->cfg->function->go || disasm->cfg->binary->kernel)
		return false;
	return disasm->cfg->arch->has_inline_tables || !is_compiled(disasm->cfg);
}

static void sweep_region(struct disassembler *disasm, size_t index)
{
	static const u8 zeroes[sizeof(u32)];
	const struct region region = disasm->regions.items[index];
	u8 unit = disasm->cfg->arch->alignment;
	struct insn insn;

	for (u64 at = region.start; at + unit <= region.end && !disasm->error; at += unit) {
		u32 *slot = &region.slots[at - region.start];

		if (*slot > SLOT_PADDING ||
		    !memcmp(region.bytes + (at - region.start), zeroes, unit) ||
		    is_mapped_as_data(disasm, at))
			continue;
		if (decode_in_region(disasm, &region, at, &insn) && insn.flags & INSN_PADDING) {
			*slot = SLOT_PADDING;
			at += insn.length - unit;
		} else if (!may_be_data(disasm, at)) {
			*vec_add(&disasm->work) = at;
			drain_worklist(disasm);
		} else if (disasm->cfg->arch->has_inline_tables) {
			disasm_mark_data(disasm, at, sizeof(u64));
		} else {
			set_disasm_error(disasm, CODE_OR_DATA);
		}
	}
}

/*
 * Go resumes a function after recover(), the kernel patches jumps into its own code, and A32 has
 * its landing pads in tables that are not read.
 */
bool has_hidden_entries(const struct cfg *cfg)
{
	return cfg->function->go || cfg->binary->kernel ||
	       (cfg->arch->has_exidx && !cfg->function->unsized);
}

void disasm_linear_sweep(struct disassembler *disasm)
{
	bool hidden = has_hidden_entries(disasm->cfg);

	vec_for_each(region, &disasm->regions)
		hidden |= region->jumps;
	for (size_t i = 0; hidden && i < disasm->regions.nr; i++)
		if (!disasm->regions.items[i].is_foreign || disasm->regions.items[i].jumps)
			sweep_region(disasm, i);
}

void disasm_validate_sweep(struct disassembler *disasm)
{
	vec_for_each(address, &disasm->taken) {
		const struct region *region = disasm_find_region(disasm, *address);
		u32 slot = region->slots[*address - region->start];

		if ((slot == SLOT_INSIDE || slot >= SLOT_INSN + disasm->nr_followed) &&
		    !disasm->cfg->arch->has_inline_tables && may_be_data(disasm, *address))
			set_disasm_error(disasm, CODE_OR_DATA);
	}
}

void disasm_discard_insn(struct disassembler *disasm, const struct insn *insn)
{
	const struct region *region = disasm_find_region(disasm, insn->address);

	region->slots[insn->address - region->start] = SLOT_DATA;
}

bool disasm_accept_target(struct disassembler *disasm, u64 address, bool trusted)
{
	const struct region *region = disasm_find_region(disasm, address);
	u32 slot;

	if (!region && trusted) {
		const struct function *other = binary_find_function(disasm->cfg->binary, address);

		if (!other || !other->anonymous || other->entry == disasm->regions.items[0].end)
			return false;
		add_function_region(disasm, other, address);
		drain_worklist(disasm);
		disasm_linear_sweep(disasm);
		region = disasm_find_region(disasm, address);
	}
	if (!region)
		return false;
	slot = region->slots[address - region->start];
	if (slot == SLOT_PADDING)
		decode_sequence(disasm, address);
	return slot == SLOT_PADDING || slot >= SLOT_INSN;
}

void disasm_collect_insns(struct disassembler *disasm)
{
	struct cfg *cfg = disasm->cfg;
	struct region sorted[MAX_REGIONS];

	memcpy(sorted, disasm->regions.items, disasm->regions.nr * sizeof(*sorted));
	qsort(sorted, disasm->regions.nr, sizeof(*sorted), compare_leading_addresses);
	cfg->insns.items = xrealloc(cfg->insns.items, disasm->insns.nr, sizeof(struct insn));
	cfg->insns.capacity = disasm->insns.nr;
	cfg->insns.nr = 0;
	for (const struct region *region = sorted; region < sorted + disasm->regions.nr; region++) {
		const u32 *end = region->slots + (region->end - region->start);

		for (const u32 *slot = region->slots; slot < end; slot++) {
			if (*slot >= SLOT_INSN) {
				const struct insn *insn = &disasm->insns.items[*slot - SLOT_INSN];

				cfg->insns.items[cfg->insns.nr++] = *insn;
				slot += insn->length - 1;
			}
		}
	}
}

void disasm_trim(struct disassembler *disasm)
{
	vec_for_each(region, &disasm->regions)
		free(region->slots);
	disasm->regions.nr = 0;
	if (disasm->insns.capacity > MAX_RETAINED_INSNS) {
		free(disasm->insns.items);
		disasm->insns = (typeof(disasm->insns)){};
	}
}

u64 skip_padding(const struct cfg *cfg, u64 address)
{
	const struct function *function;
	struct insn insn;

	while (binary_decode_insn(cfg->binary, address, &insn) && insn.flags & INSN_PADDING) {
		function = binary_find_function(cfg->binary, address);
		if (function && function->entry == address)
			break;
		address = insn_get_end(&insn);
	}
	return address;
}
