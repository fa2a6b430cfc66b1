// SPDX-License-Identifier: GPL-2.0
/*
 * A forward data-flow pass over the blocks of a function.  One synthetic node, pass.dispatch, has
 * no code: it joins the indirect jumps with unknown targets to the blocks that they may reach.
 */
#include "host/annotate/locals.h"
#include "host/annotate/step.h"
#include "host/annotate/typing.h"
#include "host/cfg/frame.h"

/* After this many visits a block's state is widened, so that the pass terminates. */
#define WIDENING_THRESHOLD 12
#define MAX_ROUNDS 256

struct flow_node {
	VEC(u32)
	predecessors; /* the predecessors as they were reached, so the first is no back edge */
	struct abstract_state
		*out; /* NULL until control leaves it; only as long as its slots need */
	u32 runs;
	bool stale;
};

struct flow_pass {
	struct tracker tracker;
	struct access *accesses;
	struct flow_node *nodes;
	u32 dispatch;
};

/* Whether @block has a predecessor outside the graph, whose state is unknown. */
static bool is_root(const struct cfg *cfg, const struct block *block)
{
	return block->flags & (BLOCK_ENTRY | BLOCK_LANDING_PAD) ||
	       (block->flags & BLOCK_UNREACHABLE && !cfg->has_unknown_targets);
}

static inline void merge_value(struct flow_pass *pass, struct abstract_state *state, u32 node,
			       struct abstract_value *value, const struct abstract_value *other,
			       u64 symbol)
{
	const struct abstract_value unknown = value_unknown(symbol);

	if (value_equal(value, &unknown))
		return;
	/* What comes round a loop unchanged agrees with whatever went in. */
	if (!symbolic_value_equal(value->symbolic, other->symbolic) &&
	    !symbolic_value_equal(other->symbolic, unknown.symbolic))
		value->symbolic = unknown.symbolic;
	if (points_to_equal(&value->points_to, &other->points_to))
		return;
	/* Two variables may have a type in common, and the distance between them means nothing. */
	if (node != pass->dispatch) {
		size_t index = pass->tracker.cfg->blocks.items[node].first;
		struct points_to a = points_to_apply_type(&pass->tracker, state, index,
							  value->points_to);
		struct points_to b = points_to_apply_type(&pass->tracker, state, index,
							  other->points_to);

		if (a.base == BASE_TYPE && b.base == BASE_TYPE) {
			value->points_to = points_to_merge(a, b);
			return;
		}
	}
	value->points_to = points_to_merge(value->points_to, other->points_to);
}

/* The slot of @state at the address of slot @nth of @other.  It usually has the same index. */
static const struct stack_slot *find_matching_slot(const struct abstract_state *state,
						   const struct abstract_state *other, u32 nth)
{
	const struct stack_slot *slot = &other->slots[nth];

	if (nth < state->nr_slots && state->slots[nth].frame == slot->frame &&
	    state->slots[nth].offset == slot->offset)
		return &state->slots[nth];
	return state_find_slot(state, make_stack_value(slot->frame, slot->offset).points_to);
}

/* Symbols for values that differ are made from @salt. */
static void merge_states(struct flow_pass *pass, struct abstract_state *state, u32 node,
			 const struct abstract_state *other, u32 salt)
{
	u32 kept = 0;

	for (u8 reg = 0; reg < state->nr_regs; reg++)
		merge_value(pass, state, node, &state->regs[reg], &other->regs[reg],
			    SYMBOL_MERGE(salt, reg));
	for (u32 i = 0; i < state->nr_slots; i++) {
		struct stack_slot slot = state->slots[i];
		const struct stack_slot *matching_slot = find_matching_slot(other, state, i);

		if (!matching_slot)
			continue;
		merge_value(pass, state, node, &slot.value, &matching_slot->value,
			    SYMBOL_MERGE(salt, (u64)slot.offset << 8 | NR_REGS));
		state->slots[kept++] = slot;
	}
	state->nr_slots = kept;
}

static bool state_equal(const struct abstract_state *a, const struct abstract_state *b)
{
	for (u8 reg = 0; reg < a->nr_regs; reg++)
		if (!value_equal(&a->regs[reg], &b->regs[reg]))
			return false;
	for (u32 i = 0; i < a->nr_slots; i++) {
		const struct stack_slot *matching_slot = find_matching_slot(b, a, i);

		if (!matching_slot || !value_equal(&a->slots[i].value, &matching_slot->value))
			return false;
	}
	return a->nr_slots == b->nr_slots;
}

/*
 * Uses CFI only if tracking sp lost the CFA, because some compilers keep CFI accurate only at
 * calls.
 */
static void seed_frame(const struct cfg *cfg, struct abstract_state *state, u32 node)
{
	u64 address = block_get_first(cfg, &cfg->blocks.items[node])->address;
	struct abstract_value *sp = &state->regs[cfg->arch->sp];
	struct frame frame;

	if (sp->points_to.base != BASE_STACK || sp->points_to.stride)
		*sp = make_stack_value(SYMBOL_MERGE(node, cfg->arch->sp), 0);
	if (sp->points_to.frame == SYMBOL_CFA)
		return;
	frame = find_frame(cfg->binary, address, address == cfg->function->entry);
	if (frame.reg < NR_REGS && !frame.is_indirect)
		state->regs[frame.reg] = make_stack_value(SYMBOL_CFA, -(s64)frame.offset);
}

static void merge_predecessors(struct flow_pass *pass, struct abstract_state *state, u32 node)
{
	vec_for_each(source, &pass->nodes[node].predecessors) {
		const struct abstract_state *out = pass->nodes[*source].out;

		if (source == pass->nodes[node].predecessors.items)
			state_copy(state, out);
		else
			merge_states(pass, state, node, out, node);
	}
}

/* Returns false if control never leaves the block. */
static bool run_block(struct flow_pass *pass, struct abstract_state *state, u32 node)
{
	const struct cfg *cfg = pass->tracker.cfg;

	if (node == pass->dispatch || !is_root(cfg, &cfg->blocks.items[node])) {
		merge_predecessors(pass, state, node);
	} else {
		for (u8 reg = 0; reg < state->nr_regs; reg++)
			state->regs[reg] = value_unknown(SYMBOL_MERGE(node, reg));
		state->nr_slots = 0;
	}
	if (node == pass->dispatch)
		return true;
	seed_frame(cfg, state, node);
	return step_block(&pass->tracker, state, &cfg->blocks.items[node], pass->accesses);
}

static void enqueue_node(struct flow_pass *pass, u32 source, u32 node)
{
	pass->nodes[node].stale = true;
	if (!pass->nodes[source].out)
		*vec_add(&pass->nodes[node].predecessors) = source;
}

static void enqueue_successors(struct flow_pass *pass, u32 node)
{
	const struct cfg *cfg = pass->tracker.cfg;
	const struct block *block;

	if (node == pass->dispatch) {
		for (u32 i = 0; i < pass->dispatch; i++)
			if (cfg->blocks.items[i].flags & BLOCK_UNREACHABLE)
				enqueue_node(pass, node, i);
		return;
	}
	block = &cfg->blocks.items[node];
	for (u32 i = 0; i < block->nr_successors; i++)
		enqueue_node(pass, node, cfg->edges.items[block->successors + i]);
	if (block->flags & BLOCK_UNKNOWN_TARGETS)
		enqueue_node(pass, node, pass->dispatch);
}

/* A block is run again whenever what comes into it changes, so its last run gives its accesses. */
static bool run_round(struct flow_pass *pass)
{
	struct abstract_state state = { .nr_regs = pass->tracker.cfg->arch->nr_regs };
	bool changed = false;

	for (u32 i = 0; i <= pass->dispatch; i++) {
		u32 number = i < pass->dispatch ? pass->tracker.cfg->rpo[i] : i;
		struct flow_node *node = &pass->nodes[number];

		if (!node->stale)
			continue;
		node->stale = false;
		if (!run_block(pass, &state, number))
			continue;
		if (++node->runs > WIDENING_THRESHOLD) {
			struct abstract_state latest = state;

			state_copy(&state, node->out);
			merge_states(pass, &state, pass->dispatch, &latest,
				     pass->dispatch + 1 + number);
		}
		if (node->out && state_equal(&state, node->out))
			continue;
		enqueue_successors(pass, number);
		node->out = xrealloc(node->out, 1, state_get_size(&state));
		state_copy(node->out, &state);
		changed = true;
	}
	return changed;
}

static bool solve_data_flow(struct flow_pass *pass)
{
	const struct cfg *cfg = pass->tracker.cfg;
	unsigned int round = 0;

	pass->dispatch = cfg->blocks.nr;
	pass->nodes = xcalloc(pass->dispatch + 1, sizeof(*pass->nodes));
	for (u32 i = 0; i < pass->dispatch; i++) {
		pass->nodes[i].stale = is_root(cfg, &cfg->blocks.items[i]);
		if (block_get_first(cfg, &cfg->blocks.items[i])->address == cfg->function->entry)
			pass->tracker.entry = i;
	}
	while (round < MAX_ROUNDS && run_round(pass))
		round++;
	for (u32 i = 0; i <= pass->dispatch; i++) {
		free(pass->nodes[i].predecessors.items);
		free(pass->nodes[i].out);
	}
	free(pass->nodes);
	return round < MAX_ROUNDS;
}

static void set_all_statuses(struct access *accesses, const struct cfg *cfg,
			     enum access_status status)
{
	for (size_t i = 0; i < cfg->insns.nr; i++)
		accesses[i].status = status;
}

void track_function(struct access *accesses, struct program *program, const struct cfg *cfg)
{
	struct flow_pass pass = { .tracker = { .program = program, .cfg = cfg },
				  .accesses = accesses };
	struct tracker *tracker = &pass.tracker;

	/* This stays for code that seems unreachable. */
	set_all_statuses(accesses, cfg, ACCESS_STATUS_UNDECODED);
	if (!cfg->arch->has_data_flow)
		return;
	for (size_t i = 0; i < cfg->insns.nr; i++) {
		accesses[i].kind = cfg->insns.items[i].access;
		accesses[i].size = insn_get_element_size(&cfg->insns.items[i]);
	}
	if (!locals_read(&tracker->locals, program, cfg))
		set_all_statuses(accesses, cfg, ACCESS_STATUS_NO_DEBUG_INFO);
	else if (!solve_data_flow(&pass))
		set_all_statuses(accesses, cfg, ACCESS_STATUS_UNDECODED);
	locals_free(&tracker->locals);
	free(tracker->hints.items);
}
