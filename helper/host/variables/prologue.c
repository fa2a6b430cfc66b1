// SPDX-License-Identifier: GPL-2.0
/*
 * Unoptimised code gives a parameter one location for the whole function: a slot in the frame,
 * which the prologue has yet to fill.  Following the prologue shows which register, or which
 * slot of the caller, the value comes from.  That holds for any language and calling convention.
 */
#include <dwarf.h>
#include <sys/param.h>

#include "host/cfg/stub.h"
#include "host/variables/prologue.h"

#define MAX_STEPS 256

/*
 * @origin plus @offset, or with @loaded the memory there.  Origins below NR_REGS are what the
 * registers held at the entry; each later one is a result that is not followed.
 */
struct prologue_value {
	u32 origin;
	bool loaded;
	s64 offset;
};

struct prologue_store {
	struct prologue_value address;
	struct prologue_value value;
	u8 size;
};

struct prologue_walk {
	struct compiler *c;
	u64 address;
	u32 next_origin;
	struct prologue_value regs[NR_REGS];
	struct prologue_value at_site[NR_REGS];
	bool passed_site;
	/* The stores so far.  clang copies some parameters from one slot to another. */
	struct prologue_store stores[2 * MAX_STEPS];
	size_t store_count;
};

static struct prologue_value make_unknown(struct prologue_walk *walk)
{
	return (struct prologue_value){ .origin = walk->next_origin++ };
}

static struct prologue_value add_offset(struct prologue_walk *walk, unsigned int reg, s64 offset)
{
	struct prologue_value value;

	if (reg >= NR_REGS || (offset && walk->regs[reg].loaded))
		return make_unknown(walk);
	value = walk->regs[reg];
	value.offset = (u64)value.offset + offset;
	return value;
}

static struct prologue_value evaluate_operand(struct prologue_walk *walk, const struct insn *insn)
{
	return add_offset(walk, insn->operand.index == NO_REG ? insn->operand.base : NO_REG,
			  insn->operand.offset);
}

static bool is_in_caller_frame(struct prologue_walk *walk, struct prologue_value address)
{
	return !address.loaded && address.origin == walk->c->arch->sp &&
	       address.offset >= walk->c->arch->entry_cfa;
}

/* The value that the load @insn reads from @address, if one earlier store has all its bytes. */
static struct prologue_value find_stored_value(struct prologue_walk *walk, const struct insn *insn,
					       struct prologue_value address)
{
	for (size_t i = walk->store_count; i-- && !address.loaded;) {
		const struct prologue_store *store = &walk->stores[i];
		s64 distance = (u64)address.offset - store->address.offset;

		if (store->address.loaded || store->address.origin != address.origin)
			break;
		if (!distance && insn->operand.size <= store->size)
			return store->value;
		if (distance < store->size && distance > -insn->operand.size)
			break;
	}
	return make_unknown(walk);
}

static void record_store(struct prologue_walk *walk, const struct insn *insn)
{
	bool is_pair = insn->moved[1] != NO_REG;
	bool is_known = (is_pair || insn->op == OP_STORE) && !(insn->flags & INSN_CONDITIONAL);
	struct prologue_store store = { .address = evaluate_operand(walk, insn),
					.size = insn->operand.size >> is_pair };

	/* The operand of a push or of a string instruction is not all that it writes. */
	if (insn->stack || !store.size || insn->access & (ACCESS_REPEATED | ACCESS_SEVERAL))
		store.address = make_unknown(walk);
	for (size_t i = 0; i <= is_pair; i++) {
		store.value = add_offset(walk,
					 !is_known ? NO_REG :
					 i	   ? insn->moved[1] :
						     insn->dst,
					 0);
		walk->stores[walk->store_count++] = store;
		store.address.offset = (u64)store.address.offset + store.size;
	}
}

static struct prologue_value evaluate_result(struct prologue_walk *walk, const struct insn *insn)
{
	struct prologue_value operand = evaluate_operand(walk, insn);

	if (insn->flags & INSN_CONDITIONAL)
		return make_unknown(walk);
	if (insn->op == OP_SUM)
		return operand;
	if (insn->op == OP_LOAD && is_in_caller_frame(walk, operand)) {
		operand.loaded = true;
		return operand;
	}
	if (insn->op == OP_LOAD && !insn->stack && insn->operand.size >= sizeof(u32) &&
	    !(insn->flags & INSN_SIGNED))
		return find_stored_value(walk, insn, operand);
	/* clang clears the upper bits of a bool. */
	if (insn->op == OP_MASK && insn->immediate == 1 && !(insn->flags & INSN_LOADS))
		return add_offset(walk,
				  insn->operand.base == NO_REG ? insn->dst : insn->operand.base, 0);
	return make_unknown(walk);
}

static void execute_insn(struct prologue_walk *walk, const struct insn *insn)
{
	struct prologue_value result = evaluate_result(walk, insn);
	u8 sp = walk->c->arch->sp;

	if (insn->flags & INSN_STORES)
		record_store(walk, insn);
	walk->regs[sp] = add_offset(walk, sp, insn->stack);
	for (unsigned int reg = 0; reg < NR_REGS; reg++)
		if (insn->writes & REG_BIT(reg))
			walk->regs[reg] = reg == insn->dst ? result : make_unknown(walk);
	/* A loop that touches each page of a large frame. */
	if (insn->branch == BRANCH_JUMP && insn->target <= insn->address)
		walk->regs[sp] = make_unknown(walk);
}

/* Decodes the next instruction, on the path where no branch is taken.  False at the end. */
static bool decode_next_insn(struct prologue_walk *walk, struct insn *insn)
{
	struct compiler *c = walk->c;

	if (walk->address == c->site->address) {
		memcpy(walk->at_site, walk->regs, sizeof(walk->regs));
		walk->passed_site = true;
	}
	if (!binary_decode_insn(c->site->binary, walk->address, insn))
		return false;
	walk->address += insn->length;
	return insn->branch == BRANCH_NONE ||
	       (insn->branch == BRANCH_JUMP && (insn->flags & INSN_CONDITIONAL));
}

static void walk_start(struct prologue_walk *walk, struct compiler *c)
{
	*walk = (struct prologue_walk){ .c = c, .address = c->function->entry };
	for (unsigned int reg = 0; reg < NR_REGS; reg++)
		walk->regs[reg] = make_unknown(walk);
}

/* The address that @op names, as the registers stand now. */
static struct prologue_value evaluate_location(struct prologue_walk *walk, const Dwarf_Op *op,
					       u64 offset)
{
	struct compiler *c = walk->c;
	struct reg_offset based = {};

	if (op->atom == DW_OP_fbreg) {
		offset += op->number;
		op = scope_get_frame_base(&c->scope);
	}
	if (op && op->atom == DW_OP_call_frame_cfa)
		return (struct prologue_value){ c->arch->sp, false, c->arch->entry_cfa + offset };
	if (op && (op_is_register(op, &based.reg) || op_is_based(op, &based)))
		return add_offset(walk, based.reg, based.offset + offset);
	return make_unknown(walk);
}

/* Pushes @value, computed from the registers at the site. */
static void emit_symbolic(struct prologue_walk *walk, struct prologue_value value, bool is_address)
{
	struct compiler *c = walk->c;

	for (unsigned int reg = 0; walk->passed_site && reg < c->arch->nr_regs; reg++) {
		struct prologue_value held = walk->at_site[reg];

		if (held.origin == value.origin && !held.loaded &&
		    (is_address || held.offset == value.offset)) {
			emit_register(c, reg, (u64)value.offset - held.offset);
			return;
		}
	}
	set_absent(c, "not stored yet");
}

/*
 * Optimised code can drop the store of a parameter's first value, and store a later one.  It does
 * not keep every parameter in the frame, though, unless their addresses are all taken.
 */
static bool all_parameters_in_frame(struct compiler *c)
{
	struct location location;
	struct reg_offset based;
	Dwarf_Die child;

	if (!c->scope.dies.nr || scope_get_function(&c->scope) != c->scope.dies.items)
		return false;
	die_for_each_child(&child, c->scope.dies.items) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter ||
		    !dwarf_attr(&child, DW_AT_location, &location.attribute))
			continue;
		if (location_is_list(&location) ||
		    (location_find(&child, c->site->address, &location) &&
		     op_is_register(location.ops, &based.reg) &&
		     (c->arch->call_clobbers & REG_BIT(based.reg))))
			return false;
	}
	return true;
}

/* The first store to a slot: @size bytes of @value from byte @within on. */
struct spill {
	struct prologue_value slot;
	struct prologue_value value;
	u64 within;
	u64 size;
	bool from_general;
	bool pending; /* it comes after the site */
};

static void describe_spill(struct prologue_walk *walk, const struct insn *store,
			   struct spill *spill)
{
	bool is_pair = store->moved[1] != NO_REG;
	u64 width = store->operand.size >> is_pair;
	u8 reg = spill->within < width ? store->dst : store->moved[1];

	spill->from_general = (is_pair || store->op == OP_STORE) && reg < NR_REGS;
	spill->value = add_offset(walk, spill->from_general ? reg : NO_REG, 0);
	spill->within %= width;
	spill->size = width - spill->within;
	spill->pending = walk->passed_site;
}

/* Walks until it has seen both the site and the store. */
static bool find_spill(struct prologue_walk *walk, const Dwarf_Op *op, u64 offset,
		       struct spill *spill)
{
	struct insn insn;
	bool found = false;

	for (int steps = 0; steps < MAX_STEPS && decode_next_insn(walk, &insn); steps++) {
		struct prologue_value to = evaluate_operand(walk, &insn);

		if (!found) {
			spill->slot = evaluate_location(walk, op, offset);
			spill->within = (u64)spill->slot.offset - to.offset;
			found = insn_may_spill(&insn) && !insn.stack && !to.loaded &&
				!spill->slot.loaded && to.origin == spill->slot.origin &&
				spill->within < insn.operand.size;
			if (found)
				describe_spill(walk, &insn, spill);
		}
		if (found && walk->passed_site)
			break;
		execute_insn(walk, &insn);
	}
	return found;
}

static bool is_argument_register(struct compiler *c, struct prologue_value value)
{
	return !value.loaded && !value.offset && (c->arch->call_clobbers & REG_BIT(value.origin));
}

/* Where the slot is once the frame is built, which is before the first store into the frame. */
static struct prologue_value find_final_slot(struct prologue_walk *walk, const Dwarf_Op *op,
					     u64 offset)
{
	struct prologue_value slot = evaluate_location(walk, op, offset);
	struct insn insn;

	for (int steps = 0; steps < MAX_STEPS && decode_next_insn(walk, &insn); steps++) {
		struct prologue_value next;

		execute_insn(walk, &insn);
		next = evaluate_location(walk, op, offset);
		/* The stack grows down, so anything else is the epilogue. */
		if (slot.origin != walk->c->arch->sp ||
		    (next.origin == slot.origin && next.offset <= slot.offset))
			slot = next;
		else
			break;
	}
	return slot;
}

static bool emit_passed_address(struct compiler *c, const Dwarf_Op *op, u64 offset)
{
	struct prologue_value slot;
	struct prologue_walk walk;

	walk_start(&walk, c);
	slot = find_final_slot(&walk, op, offset);
	if (!is_in_caller_frame(&walk, slot))
		return false;
	emit_symbolic(&walk, slot, true);
	return true;
}

void prologue_emit_address(struct compiler *c, const Dwarf_Op *op)
{
	if (!emit_passed_address(c, op, 0))
		set_absent(c, "not stored yet");
}

void prologue_emit_spill(struct compiler *c, const Dwarf_Op *op, u64 offset, unsigned int size)
{
	struct spill spill;
	struct prologue_walk walk;
	bool found, trusted;

	/* A value that is wider than a register comes in two. */
	if (size > c->site->binary->address_size) {
		prologue_emit_spill(c, op, offset, size / 2);
		prologue_emit_spill(c, op, offset + size / 2, size - size / 2);
		emit_with(&c->code, SHL, 8 * (size / 2));
		emit(&c->code, OR);
		return;
	}

	walk_start(&walk, c);
	found = find_spill(&walk, op, offset, &spill);
	trusted = found && size <= spill.size && all_parameters_in_frame(c);
	if (found && !spill.pending) {
		emit_symbolic(&walk, spill.slot, true);
		emit_load(&c->code, 0, size);
	} else if (trusted && is_argument_register(c, spill.value)) {
		emit_symbolic(&walk, spill.value, false);
		if (spill.within)
			emit_with(&c->code, SHR, 8 * spill.within);
	} else if (emit_passed_address(c, op, offset)) {
		emit_load(&c->code, 0, size);
	} else if (trusted && spill.value.loaded) {
		emit_symbolic(&walk, spill.value, true);
		emit_load(&c->code, spill.within, size);
	} else {
		set_absent(c, found && !spill.from_general ? NOT_GENERAL : "not stored yet");
	}
}
