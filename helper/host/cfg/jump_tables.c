// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the table of each indirect jump by backward slicing.  An incorrect result only adds or
 * omits an edge, since a target is accepted only where an instruction was already decoded.
 */
#include <endian.h>

#include "host/cfg/jump_tables.h"

#define MAX_SLICE_DEPTH 5
#define MAX_BOUND_DISTANCE 32
#define MAX_CASES (1 << 16)
/* A smaller number is a case's, or an offset, and no address. */
#define MIN_ADDRESS 256

/* constant + (x << shift), where x is an entry of @table if that is set, or else unknown. */
struct slice_value {
	s64 constant;
	u64 table;
	u8 size;
	u8 shift;
	bool variable;
	bool is_signed;
};

struct slicer {
	const struct cfg *cfg;
	u32 *seen; /* for each block, the last search that came to it */
	u32 search;
	VEC(const struct insn *) work;
};

static const struct slice_value unknown = { .variable = true };

bool jump_may_be_local(const struct insn *insn)
{
	return insn->branch == BRANCH_JUMP && insn->flags & INSN_INDIRECT &&
	       (insn->operand.base != NO_REG || insn->operand.index != NO_REG);
}

/* Returns one definition of @reg that reaches @user.  For a jump table, all of them agree. */
static const struct insn *find_definition(struct slicer *slicer, const struct insn *user, u8 reg)
{
	const struct cfg *cfg = slicer->cfg;

	slicer->search++;
	slicer->work.nr = 0;
	*vec_add(&slicer->work) = user;
	for (size_t i = 0; i < slicer->work.nr; i++) {
		const struct insn *at = slicer->work.items[i], *insn;

		cfg_for_each_predecessor(insn, cfg, at) {
			const struct block *block = cfg_get_block(cfg, insn);

			if (insn->writes & REG_BIT(reg))
				return insn;
			if (insn->branch == BRANCH_CALL && cfg->arch->call_clobbers & REG_BIT(reg))
				continue;
			if (insn == block_get_last(cfg, block)) {
				if (slicer->seen[block - cfg->blocks.items] == slicer->search)
					continue;
				slicer->seen[block - cfg->blocks.items] = slicer->search;
			}
			*vec_add(&slicer->work) = insn;
		}
	}
	return NULL;
}

static struct slice_value evaluate_operand(struct slicer *slicer, const struct insn *insn,
					   int depth);

static struct slice_value evaluate_register(struct slicer *slicer, const struct insn *user, u8 reg,
					    int depth)
{
	const struct insn *definition;
	struct slice_value value;

	if (reg == NO_REG)
		return (struct slice_value){};
	if (depth == MAX_SLICE_DEPTH || !REG_BIT(reg) || reg == slicer->cfg->arch->sp)
		return unknown;
	definition = find_definition(slicer, user, reg);
	if (!definition || definition->dst != reg ||
	    (definition->op != OP_SUM && definition->op != OP_LOAD))
		return unknown;
	value = evaluate_operand(slicer, definition, depth + 1);
	/* The page that adrp gives may be 0, but something is added to that before any index. */
	if (!value.variable && user->operand.index == NO_REG)
		return value;
	return value.table || value.constant >= MIN_ADDRESS ? value : unknown;
}

static struct slice_value evaluate_operand(struct slicer *slicer, const struct insn *insn,
					   int depth)
{
	const struct insn_operand *operand = &insn->operand;
	bool loads = insn->flags & INSN_LOADS;
	struct slice_value base = evaluate_register(slicer, insn, operand->base, depth),
			   index = unknown;
	struct slice_value sum;

	if (!loads || !operand->shift)
		index = evaluate_register(slicer, insn, operand->index, depth);
	if (operand->shift && !index.table)
		index = unknown;
	index.shift += operand->shift;
	index.is_signed |= !loads && operand->size;
	if (base.variable && index.variable)
		return unknown;

	sum = base.variable ? base : index;
	sum.constant = base.constant + index.constant + operand->offset;
	if (!loads)
		return sum;
	/* An entry of another table serves only as an index here. */
	if (base.table || index.table)
		sum.constant -= base.table ? base.constant : index.constant;
	if (!sum.variable || sum.constant < MIN_ADDRESS || operand->size > sizeof(u64))
		return unknown;
	return (struct slice_value){
		.table = sum.constant,
		.size = operand->size,
		.variable = true,
		.is_signed = insn->flags & INSN_SIGNED,
	};
}

static u32 get_source_regs(const struct insn *insn)
{
	return REG_BIT(insn->operand.base) | REG_BIT(insn->operand.index) |
	       (insn->op == OP_SUM || insn->op == OP_LOAD ? 0 : REG_BIT(insn->dst));
}

/* Sets @table->count from the bounds check that guards @jump. */
static void find_bound(const struct cfg *cfg, const struct insn *jump, struct jump_table *table)
{
	/* Every 1-byte or 2-byte entry is plausible, so only the bound can delimit such a table. */
	bool small = table->size < sizeof(u32);
	const struct insn *insn = jump;
	u32 needed = get_source_regs(jump);
	u16 condition = 0;

	for (int i = 0; insn && i < MAX_BOUND_DISTANCE;
	     i++, insn = cfg_get_predecessor(cfg, insn, 0)) {
		if (insn->branch == BRANCH_CALL)
			return;
		if (insn->flags & INSN_CONDITIONAL && !condition) {
			condition = insn->flags & (INSN_ABOVE | INSN_BELOW);
			if (!condition)
				return;
		} else if (condition ? insn->flags & INSN_COMPARES : small && insn->op == OP_MASK) {
			if ((u32)insn->immediate >= MAX_CASES)
				return;
			table->count = insn->immediate + (condition != INSN_BELOW);
			table->has_exact_count = small || insn->flags & INSN_LOADS ||
						 get_source_regs(insn) & needed;
			return;
		} else if (insn->writes & needed) {
			needed = (needed & ~insn->writes) | get_source_regs(insn);
		}
	}
}

static bool read_target(struct binary *binary, const struct jump_table *table, u32 index,
			u64 *target)
{
	u64 address = table->address + (u64)index * table->size, entry = 0;
	const u8 *bytes;
	size_t size;

	if (!table->address) {
		entry = index;
	} else if (!table->base && table->size == binary->address_size) {
		if (!binary_read_pointer(binary, address, &entry))
			return false;
	} else {
		bytes = binary_get_bytes(binary, address, &size);
		if (!bytes || size < table->size)
			return false;
		memcpy(&entry, bytes, table->size);
		entry = le64toh(entry);
		if (table->is_signed || table->size == binary->address_size)
			entry = sign_extend(entry, 8 * table->size);
	}
	*target = table->base + (entry << table->shift);
	return true;
}

static void find_table(struct disassembler *disasm, struct slicer *slicer, const struct insn *jump)
{
	const struct cfg *cfg = disasm->cfg;
	struct slice_value value = evaluate_operand(slicer, jump, 0);
	struct jump_table table = {
		.jump = jump->address,
		.address = value.table,
		.base = value.constant,
		.size = value.size,
		.shift = value.shift,
		.is_signed = value.is_signed,
	};
	u64 first;

	if (!value.variable ||
	    (value.table ? !value.size : !disasm_find_region(disasm, table.base)))
		return;
	if (table.address || cfg->arch->has_inline_tables)
		find_bound(cfg, jump, &table);
	/* A table of pointers that leads elsewhere is one of functions. */
	if (!table.base && (!read_target(cfg->binary, &table, 0, &first) ||
			    !disasm_find_region(disasm, first) || first == cfg->function->entry))
		return;

	if (table.address)
		disasm_mark_data(disasm, table.address,
				 (table.has_exact_count ? table.count : 1) * table.size);
	*vec_add(&disasm->tables) = table;
}

bool jump_tables_find(struct disassembler *disasm)
{
	const struct cfg *cfg = disasm->cfg;
	struct slicer slicer = { .cfg = cfg };
	size_t known = disasm->tables.nr;

	vec_for_each(block, &cfg->blocks) {
		const struct insn *jump = block_get_last(cfg, block);
		bool done = false;

		if (!jump_may_be_local(jump))
			continue;
		for (size_t i = 0; i < known; i++)
			done |= disasm->tables.items[i].jump == jump->address;
		if (!slicer.seen)
			slicer.seen = xcalloc(cfg->blocks.nr, sizeof(*slicer.seen));
		if (!done)
			find_table(disasm, &slicer, jump);
	}
	free(slicer.seen);
	free(slicer.work.items);
	return disasm->tables.nr > known;
}

/* Without an exact count, a table ends at the next table or at its first invalid entry. */
static u32 get_max_cases(const struct disassembler *disasm, const struct jump_table *table)
{
	u64 max_count = MAX_CASES;

	if (table->has_exact_count || table->size < sizeof(u32))
		return table->count;
	vec_for_each(other, &disasm->tables)
		if (other->address > table->address &&
		    (other->address - table->address) / table->size < max_count)
			max_count = (other->address - table->address) / table->size;
	return max_count;
}

static void read_cases(struct disassembler *disasm, struct jump_table *table, u32 end)
{
	u64 target;

	for (; table->done < end && read_target(disasm->cfg->binary, table, table->done, &target);
	     table->done++) {
		if (disasm_accept_target(disasm, target, table->has_exact_count && table->base)) {
			*vec_add(&disasm->cases) = (struct jump_case){ table->jump, target };
			table->read = true;
		} else if (!table->has_exact_count) {
			break;
		}
	}
}

void jump_tables_read(struct disassembler *disasm)
{
	vec_for_each(table, &disasm->tables) {
		u32 max_count = get_max_cases(disasm, table);

		read_cases(disasm, table,
			   table->count && table->count < max_count ? table->count : max_count);
	}
}

bool jump_tables_extend(struct disassembler *disasm)
{
	const struct cfg *cfg = disasm->cfg;
	size_t known = disasm->cases.nr;

	vec_for_each(table, &disasm->tables) {
		u32 max_count = get_max_cases(disasm, table), end = 0;
		u64 target;

		for (u32 i = table->done;
		     i < max_count && read_target(cfg->binary, table, i, &target);) {
			const struct insn *insn = cfg_find_insn(cfg, target);

			if (!insn)
				break;
			i++;
			if (cfg_get_block(cfg, insn)->flags & BLOCK_UNREACHABLE)
				end = i;
		}
		read_cases(disasm, table, end);
	}
	return disasm->cases.nr > known;
}
