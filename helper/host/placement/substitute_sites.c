// SPDX-License-Identifier: GPL-2.0
/*
 * Finds a substitute site for an instruction that must not be probed.  No instruction between the
 * two may fault or branch, so that every exact counter can be corrected.
 */
#include "host/elf/cursor.h"
#include "host/placement/substitute_sites.h"

#define MAX_SKIPPED 16
/* Cycle counts are not corrected, so a move that only saves a trap must be short. */
#define MAX_SHORTCUT 4
/* One more rule, beside those of substitute_sites.h. */
#define SITE_NO_CALL BIT(31)

bool binary_has_shadow_stack(struct binary *binary)
{
	const GElf_Phdr *segment = binary_find_segment(binary, PT_GNU_PROPERTY);
	struct cursor note;

	if (!arch_find(binary->machine)->has_shadow_stack_note || !segment)
		return false;
	note = cursor_init(binary, segment->p_vaddr);
	if (note.remaining > segment->p_filesz)
		note.remaining = segment->p_filesz;
	/* The note's header and name, then properties that are each padded to a word. */
	note = cursor_at_offset(note, 16);
	while (!note.failed) {
		u32 type = cursor_read_fixed(&note, 4), size = cursor_read_fixed(&note, 4);

		if (type == GNU_PROPERTY_X86_FEATURE_1_AND)
			return cursor_read_fixed(&note, 4) & GNU_PROPERTY_X86_FEATURE_1_SHSTK;
		note = cursor_at_offset(note, (size + 7ULL) & ~7ULL);
	}
	return false;
}

void action_set_frame(struct probestat_action *action, struct frame frame)
{
	action->frame_reg = frame.reg;
	action->frame_offset = frame.offset;
	if (frame.is_indirect)
		action->flags |= PROBESTAT_ACTION_FRAME_INDIRECT;
	if (frame.return_location == RETURN_SAVED) {
		action->flags |= PROBESTAT_ACTION_RETURN_SAVED;
		action->return_offset = frame.return_offset;
	} else if (frame.return_location != RETURN_IN_LINK) {
		action->flags |= PROBESTAT_ACTION_RETURN_UNKNOWN;
	}
}

static bool is_probeable(const struct site_selector *selector, const struct insn *insn, u16 when,
			 u32 rules)
{
	if (selector->options.kernel)
		return true;
	if (insn->probe >= PROBE_REFUSED || (rules & SITE_NO_CALL && insn->branch == BRANCH_CALL))
		return false;
	return !(insn->flags & INSN_PREDICATED) || when == PROBESTAT_ACTION_IF_TAKEN;
}

/* The frame has been written, so reading it cannot fault. */
static bool is_skippable(const struct cfg *cfg, const struct insn *insn, u32 rules)
{
	if (insn->branch != BRANCH_NONE || insn->flags & (INSN_STORES | INSN_EFFECTS))
		return false;
	if (insn->flags & INSN_LOADS && insn->operand.index != NO_REG)
		return false;
	/* Nor can reading a constant from the page that is running. */
	if (insn->flags & INSN_LOADS && insn->operand.base != cfg->arch->sp &&
	    (insn->operand.base != NO_REG || (insn->operand.offset ^ insn->address) >> 12))
		return false;
	if (rules & SITE_KEEP_REGISTERS)
		return !insn->writes;
	return !(rules & SITE_KEEP_RESULTS && insn->writes & cfg->arch->results);
}

/* The first run of a page of code can fault, on one side of the probe or on the other. */
static bool is_same_page(const struct insn *a, const struct insn *b)
{
	return !((a->address ^ b->address) >> 12);
}

static void add_site(struct cfg *cfg, const struct insn *site, struct site_action item,
		     site_action_vec *out)
{
	item.address = site->address;
	if (item.action.frame_reg == NO_REG)
		action_set_frame(&item.action, cfg_get_frame(cfg, site));
	*vec_add(out) = item;
}

/* The nearest usable instruction in the block, in @direction, or NULL. */
static const struct insn *find_substitute(const struct site_selector *selector,
					  const struct cfg *cfg, const struct insn *from,
					  int direction, u32 rules)
{
	const struct block *block = cfg_get_block(cfg, from);
	const struct insn *end = direction > 0 ? block_get_last(cfg, block) :
						 block_get_first(cfg, block);

	for (const struct insn *insn = from; insn != end && labs(insn - from) < MAX_SKIPPED;) {
		if (!is_skippable(cfg, direction > 0 ? insn : insn - 1, rules))
			break;
		insn += direction;
		if (is_probeable(selector, insn, 0, rules))
			return insn;
	}
	return NULL;
}

static const char *explain_no_site(const struct insn *insn)
{
	const char *cause = "the kernel refuses to probe";

	if (insn->probe == PROBE_UNSAFE)
		cause = "a uprobe would change the effect of";
	else if (insn->probe < PROBE_REFUSED)
		cause = "cannot probe a single edge from";
	return format_refusal("%s the instruction at %#llx, and there is no substitute site nearby",
			      cause, insn->address);
}

/* Adds a site at or before @from, whose action applies to the edge into @to. */
static bool choose_edge(const struct site_selector *selector, struct cfg *cfg,
			const struct insn *from, const struct insn *to, struct site_action item,
			u32 rules, site_action_vec *out)
{
	const struct insn *site = from;
	u16 when = 0;

	if (from->branch == BRANCH_JUMP && !(from->flags & INSN_INDIRECT)) {
		item.action.flags |= PROBESTAT_ACTION_BRANCH;
		if (from->flags & INSN_CONDITIONAL && from->target != insn_get_end(from))
			when = from->target == to->address ? PROBESTAT_ACTION_IF_TAKEN :
							     PROBESTAT_ACTION_IF_NOT_TAKEN;
	} else if (!is_skippable(cfg, from, rules)) {
		return false;
	}
	if (!is_probeable(selector, from, when, rules))
		site = when ? NULL : find_substitute(selector, cfg, from, -1, rules);
	if (!site)
		return false;
	item.action.flags |= when;
	item.action.adjust += from - site + 1;
	add_site(cfg, site, item, out);
	return true;
}

/* On every edge into the block, if the block has nothing but passable instructions up to @insn. */
static bool choose_edges(const struct site_selector *selector, struct cfg *cfg,
			 const struct insn *insn, struct site_action item, u32 rules,
			 site_action_vec *out)
{
	const struct block *block = cfg_get_block(cfg, insn);
	const struct insn *first = block_get_first(cfg, block), *from;
	size_t initial_count = out->nr;

	if (cfg->has_unknown_targets ||
	    block->flags & (BLOCK_ENTRY | BLOCK_LANDING_PAD | BLOCK_UNREACHABLE))
		return false;
	for (from = first; from < insn; from++)
		if (!is_skippable(cfg, from, rules))
			return false;
	item.action.adjust += insn - first;
	cfg_for_each_predecessor(from, cfg, first) {
		if (!choose_edge(selector, cfg, from, first, item, rules, out)) {
			out->nr = initial_count;
			return false;
		}
	}
	return true;
}

static bool has_one_incoming_edge(const struct cfg *cfg, const struct insn *insn)
{
	const struct block *block = cfg_get_block(cfg, insn);

	return insn != block_get_first(cfg, block) ||
	       (block->nr_predecessors == 1 && !(block->flags & (BLOCK_ENTRY | BLOCK_LANDING_PAD)));
}

static const char *choose_by_rules(const struct site_selector *selector, struct cfg *cfg,
				   struct position pos, struct site_action item, u32 rules,
				   site_action_vec *out)
{
	const struct insn *insn = pos.insn, *site = NULL;

	if (pos.from && !has_one_incoming_edge(cfg, insn))
		return choose_edge(selector, cfg, pos.from, insn, item, rules, out) ?
			       NULL :
			       explain_no_site(pos.from);
	item.action.flags |= pos.when;
	if (is_probeable(selector, insn, pos.when, rules)) {
		add_site(cfg, insn, item, out);
		return NULL;
	}
	if (pos.when)
		return explain_no_site(insn);

	/* The substitute site may have a different frame. */
	item.action.frame_reg = NO_REG;
	item.action.flags &= ~(PROBESTAT_ACTION_RETURN_SAVED | PROBESTAT_ACTION_FRAME_INDIRECT);
	if (!(rules & SITE_NO_LATER))
		site = find_substitute(selector, cfg, insn, 1, rules);
	if (!site || !is_same_page(site, insn))
		site = find_substitute(selector, cfg, insn, -1, rules) ?: site;
	if (site) {
		item.action.adjust += insn - site;
		add_site(cfg, site, item, out);
		return NULL;
	}
	if (!(rules & (SITE_SINGLE | SITE_KEEP_REGISTERS)) &&
	    choose_edges(selector, cfg, insn, item, rules, out))
		return NULL;
	return explain_no_site(insn);
}

const char *choose_sites(const struct site_selector *selector, struct cfg *cfg, struct position pos,
			 struct site_action item, u32 rules, site_action_vec *out)
{
	/* The module gives a process that has a shadow stack no breakpoint on a call. */
	if (selector->shadow_stack &&
	    !choose_by_rules(selector, cfg, pos, item, rules | SITE_NO_CALL, out))
		return NULL;
	return choose_by_rules(selector, cfg, pos, item, rules, out);
}

void site_find_shortcut(const struct site_selector *selector, const struct cfg *cfg,
			struct site_action *entry)
{
	const struct insn *first = cfg_find_insn(cfg, entry->address), *insn = first;
	const struct insn *last = block_get_last(cfg, cfg_get_block(cfg, first));
	u32 frame = REG_BIT(cfg->arch->sp) | REG_BIT(cfg->arch->link);
	u32 rules = selector->shadow_stack ? SITE_NO_CALL : 0;

	if (cfg->has_unknown_targets || entry->action.adjust)
		return;
	while (insn->probe != PROBE_EMULATED || !is_probeable(selector, insn, 0, rules)) {
		if (insn == last || insn - first == MAX_SHORTCUT || !is_skippable(cfg, insn, 0) ||
		    insn->stack || insn->writes & frame)
			return;
		insn++;
	}
	if (is_same_page(first, insn)) {
		entry->shortcut = insn - first;
		entry->shortcut_size = insn->address - first->address;
	}
}
