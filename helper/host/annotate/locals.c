// SPDX-License-Identifier: GPL-2.0
/* The variables and call sites of one function, with all that is inlined in it. */
#include <dwarf.h>

#include "host/annotate/globals.h"
#include "host/annotate/linear.h"
#include "host/annotate/locals.h"
#include "host/annotate/member_path.h"
#include "host/cfg/stub.h"
#include "host/dwarf/location.h"

#define MAX_SCOPE_DEPTH 256

/* A binding holds for the instructions from @first up to @end. */
struct live_range {
	u32 binding;
	u32 first;
	u32 end;
};

struct locals_reader {
	struct locals *locals;
	struct program *program;
	const struct cfg *cfg;
	VEC(struct live_range) live_ranges;
	u8 frame_base; /* a register, REG_CFA or NO_REG */
};

static size_t find_insn_index(const struct cfg *cfg, u64 address)
{
	return cfg_find_insn_from(cfg, address) - cfg->insns.items;
}

/* Gives the last binding to the instructions in a range. */
static void add_live_range(struct locals_reader *reader, u64 start, u64 end)
{
	*vec_add(&reader->live_ranges) = (struct live_range){ reader->locals->bindings.nr - 1,
							      find_insn_index(reader->cfg, start),
							      find_insn_index(reader->cfg, end) };
}

static void add_scope_ranges(struct locals_reader *reader, Dwarf_Die *scope)
{
	range_vec ranges = die_get_ranges(scope);

	vec_for_each(range, &ranges)
		add_live_range(reader, range->start, range->end);
	free(ranges.items);
}

/* The lists of all instructions share one array, so their lengths are counted first. */
static void list_bindings(struct locals_reader *reader)
{
	struct locals *locals = reader->locals;
	size_t total = 0;

	vec_for_each(range, &reader->live_ranges)
		for (u32 i = range->first; i < range->end; i++, total++)
			locals->insns[i].bindings.nr++;
	locals->indexes = xrealloc(NULL, total, sizeof(*locals->indexes));
	for (size_t i = reader->cfg->insns.nr; i--;) {
		total -= locals->insns[i].bindings.nr;
		locals->insns[i].bindings.items = locals->indexes + total;
		locals->insns[i].bindings.nr = 0;
	}
	vec_for_each(range, &reader->live_ranges)
		for (u32 i = range->first; i < range->end; i++)
			locals->insns[i].bindings.items[locals->insns[i].bindings.nr++] =
				range->binding;
}

/* For a variable, or a piece of one, whose value is a register plus an offset. */
static bool bind_pointer(struct locals_reader *reader, struct binding *binding, u64 piece)
{
	struct type_layout *layout = binding->layout;
	struct member_path path;

	if (layout_is_record(layout)) {
		if (path_find(&path, layout, piece, 0, sizeof(u64)) != PATH_FOUND || !path.leaf)
			return false;
		layout = path.leaf;
	}
	if (layout->shape != SHAPE_POINTER)
		return false;
	binding->layout = layout_get_inner(&reader->program->layouts, layout);
	return binding->layout->shape != SHAPE_OPAQUE;
}

/* Adds a binding for an expression of the simple kinds, which are nearly all. */
static bool add_binding(struct locals_reader *reader, struct binding binding, const Dwarf_Op *ops,
			size_t nr, const u64 *piece)
{
	bool value = nr > 1 && ops[nr - 1].atom == DW_OP_stack_value;
	struct reg_offset at;

	if (nr != 1 && !value)
		return false;
	if (nr > 2) {
		binding.reg = NO_REG;
		if (!sum_from_dwarf(&binding.computed, ops, nr - 1, reader->cfg->arch->nr_regs))
			return false;
	} else if (op_is_register(ops, &at.reg) && at.reg < reader->cfg->arch->nr_regs) {
		binding.reg = at.reg;
		value = true;
	} else if (op_is_based(ops, &at) && at.reg < reader->cfg->arch->nr_regs) {
		binding.reg = at.reg;
		binding.offset = at.offset;
	} else if (ops->atom == DW_OP_fbreg && reader->frame_base != NO_REG) {
		binding.reg = reader->frame_base;
		binding.offset = ops->number;
	} else {
		return false;
	}
	binding.storage = !value;
	if (value ? !bind_pointer(reader, &binding, piece ? *piece : 0) : !!piece)
		return false;
	*vec_add(&reader->locals->bindings) = binding;
	return true;
}

static void read_variable(struct locals_reader *reader, Dwarf_Die *die, Dwarf_Die *scope)
{
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attribute;
	struct binding binding;
	ptrdiff_t next = 0;
	Dwarf_Op *ops;
	size_t nr;

	if (!dwarf_attr(die, DW_AT_location, &attribute))
		return;
	binding = (struct binding){ .layout = layout_get_type_of(&reader->program->layouts, die) };
	while ((next = dwarf_getlocations(&attribute, next, &base, &start, &end, &ops, &nr)) > 0) {
		bool always = end == (Dwarf_Addr)-1;
		u64 piece = 0;

		binding.spilled = !always && binding.layout->shape < SHAPE_ARRAY;
		for (size_t first = 0, stop = 0; first < nr; first = ++stop) {
			while (stop < nr && ops[stop].atom != DW_OP_piece)
				stop++;
			if (add_binding(reader, binding, ops + first, stop - first,
					stop < nr ? &piece : NULL)) {
				if (always)
					add_scope_ranges(reader, scope);
				else
					add_live_range(reader, start, end);
			}
			piece += stop < nr ? ops[stop].number : 0;
		}
	}
}

static void set_callee(struct locals_reader *reader, size_t index, Dwarf_Die *callee)
{
	struct insn_locals *call = &reader->locals->insns[index];

	call->result = layout_get_type_of(&reader->program->layouts, callee);
	call->never_returns = dwarf_hasattr_integrate(callee, DW_AT_noreturn);
}

/* This knows the callee even if it is in another library. */
static void read_call_site(struct locals_reader *reader, Dwarf_Die *die)
{
	bool gnu = dwarf_tag(die) == DW_TAG_GNU_call_site;
	Dwarf_Attribute attribute;
	Dwarf_Die callee;
	Dwarf_Addr after;
	size_t next;

	if (!die_follow_reference(die, gnu ? DW_AT_abstract_origin : DW_AT_call_origin, &callee) ||
	    dwarf_formaddr(dwarf_attr(die, gnu ? DW_AT_low_pc : DW_AT_call_return_pc, &attribute),
			   &after))
		return;
	next = find_insn_index(reader->cfg, after);
	if (next)
		set_callee(reader, next - 1, &callee);
}

static void read_other_calls(struct locals_reader *reader)
{
	vec_for_each(insn, &reader->cfg->insns) {
		size_t index = insn - reader->cfg->insns.items;
		struct insn_locals *call = &reader->locals->insns[index];
		Dwarf_Die *callee;

		if (insn->branch != BRANCH_CALL || call->result)
			continue;
		callee = insn->flags & INSN_INDIRECT ?
				 NULL :
				 program_find_function(reader->program, insn->target);
		if (callee)
			set_callee(reader, index, callee);
		else
			call->never_returns = call_never_returns(reader->program->binary, insn);
	}
}

static void read_scope(struct locals_reader *reader, Dwarf_Die *scope, unsigned int depth)
{
	Dwarf_Die child;

	die_for_each_child(&child, scope) {
		switch (dwarf_tag(&child)) {
		case DW_TAG_formal_parameter:
		case DW_TAG_variable:
			read_variable(reader, &child, scope);
			break;
		case DW_TAG_call_site:
		case DW_TAG_GNU_call_site:
			read_call_site(reader, &child);
			break;
		case DW_TAG_lexical_block:
		case DW_TAG_inlined_subroutine:
			if (depth < MAX_SCOPE_DEPTH)
				read_scope(reader, &child, depth + 1);
			break;
		default:
			break;
		}
	}
}

static u8 read_frame_base(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	unsigned int reg;
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &attribute), &ops, &nr) ||
	    nr != 1)
		return NO_REG;
	if (ops->atom == DW_OP_call_frame_cfa)
		return REG_CFA;
	return op_is_register(ops, &reg) && reg < NR_REGS ? reg : NO_REG;
}

bool locals_read(struct locals *locals, struct program *program, const struct cfg *cfg)
{
	struct locals_reader reader = { .locals = locals, .program = program, .cfg = cfg };
	Dwarf_Die *function = program_find_function(program, cfg->function->entry);

	*locals = (struct locals){ .insns = xcalloc(cfg->insns.nr, sizeof(*locals->insns)) };
	if (!function)
		return false;
	layouts_survey(&program->layouts, function);
	reader.frame_base = read_frame_base(function);
	read_scope(&reader, function, 0);
	read_other_calls(&reader);
	list_bindings(&reader);
	free(reader.live_ranges.items);
	return true;
}

void locals_free(struct locals *locals)
{
	free(locals->insns);
	free(locals->indexes);
	free(locals->bindings.items);
}
