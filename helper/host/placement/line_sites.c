// SPDX-License-Identifier: GPL-2.0
/*
 * Selects the sites that count a source line.  The line table has a row wherever the line starts or
 * resumes; each execution of the line should pass exactly one selected row.
 */
#include <dwarf.h>

#include "host/cfg/path_search.h"
#include "host/dwarf/die.h"
#include "host/placement/inline_analysis.h"
#include "host/placement/line_sites.h"

struct line_start {
	const struct insn *insn;
	const struct cfg *cfg;
	const struct location_range *row;
	bool follows_earlier; /* an earlier line begins at @insn, just before @row */
	bool selected;
};

struct line_analysis {
	const struct cfg *cfg;
	const struct source_map *map;
	const struct probe_location *location;
	VEC(struct line_start) starts;
	insn_vec earlier; /* where lines above it in its function begin */
	struct search search;
};

/* The row of the line that has @insn, or NULL. */
static const struct location_range *find_row(const struct line_analysis *line,
					     const struct insn *insn)
{
	return vec_find(row, &line->location->ranges,
			insn->address >= row->start && insn->address < row->end);
}

/* The first of the line's instructions from @insn to the end of its block that has an effect. */
static const struct insn *find_own_effect(const struct line_analysis *line, const struct insn *insn)
{
	for (const struct insn *last = block_get_last(line->cfg, cfg_get_block(line->cfg, insn));
	     insn <= last; insn++)
		if (insn_has_effect(insn) && find_row(line, insn))
			return insn;
	return NULL;
}

static bool starts_between(const struct line_analysis *line, u64 first, u64 last)
{
	return vec_find(row, &line->location->ranges,
			row->statement && row->start >= first && row->start <= last);
}

/* The start of a statement can move up past the branch that guards it.  Its effects cannot. */
static const struct insn *find_guarded_start(const struct line_analysis *line,
					     const struct insn *start, u32 column)
{
	const struct cfg *cfg = line->cfg;
	const struct insn *branch = block_get_last(cfg, cfg_get_block(cfg, start)), *next;
	const struct insn *guarded = NULL;

	if (!column || !(branch->flags & INSN_CONDITIONAL) || find_own_effect(line, start))
		return start;
	cfg_for_each_successor(next, cfg, branch) {
		const struct insn *effect = find_own_effect(line, next);

		if (!effect)
			continue;
		if (guarded || cfg_get_block(cfg, next)->nr_predecessors != 1 ||
		    effect->flags & INSN_CONDITIONAL || find_row(line, effect)->column != column ||
		    starts_between(line, next->address, effect->address))
			return start;
		guarded = next;
	}
	while (guarded && !find_row(line, guarded))
		guarded++;
	return guarded ?: start;
}

static int compare_starts(const void *a, const void *b)
{
	const struct line_start *left = a, *right = b;

	if (left->insn == right->insn)
		return compare_u64(left->row->index, right->row->index);
	return cfg_precedes(left->cfg, left->insn, right->insn) ? -1 : 1;
}

static void collect_starts(struct line_analysis *line, bool statements)
{
	vec_for_each(row, &line->location->ranges) {
		const struct insn *insn = cfg_find_insn(line->cfg, row->start);

		if (insn && (statements ? row->statement : row->start < row->end))
			*vec_add(&line->starts) = (struct line_start){
				.insn = find_guarded_start(line, insn, row->column),
				.cfg = line->cfg,
				.row = row,
			};
	}
	vec_sort(&line->starts, compare_starts);
}

/* The line at which the function that has @row, inlined or not, is declared. */
static u32 find_declaration(const struct source_map *map, const struct line_row *row)
{
	u64 nearest = 0;

	for (u32 i = 0; map->function && i < map->function->subtree_size; i++) {
		Dwarf_Die *die = &map->function[i].die;
		u64 number = die_get_number(die, DW_AT_decl_line, 0);

		if (number > nearest && number <= row->line &&
		    !strcmp(get_basename(die_get_file(die, DW_AT_decl_file) ?: ""),
			    get_basename(row->file)))
			nearest = number;
	}
	return nearest ?: row->line;
}

static void scan_rows(struct line_analysis *line, const struct line_row *own, u32 declared,
		      const struct range *code)
{
	struct line_row row;

	line_table_for_each_row(&row, &line->map->table, code->start, code->end) {
		const struct insn *insn;
		bool follows;

		if (!row.statement || row.line <= declared || row.line > own->line ||
		    strcmp(get_basename(row.file), get_basename(own->file)))
			continue;
		insn = cfg_find_insn(line->cfg, row.start);
		follows = line->earlier.nr && line->earlier.items[line->earlier.nr - 1] == insn;
		if (insn && row.line < own->line && !follows) {
			*vec_add(&line->earlier) = insn;
		} else if (row.line == own->line && follows) {
			line->earlier.nr--;
			vec_for_each(start, &line->starts)
				start->follows_earlier |= start->row->index == row.index &&
							  start->insn == insn;
		}
	}
}

/*
 * The statements of a macro share a line, and so do the copies of an unrolled loop's body.  Only
 * between the copies does an earlier line run.
 */
static void find_earlier_lines(struct line_analysis *line)
{
	struct line_row own;
	u32 declared;

	if (!line_table_read_row(&line->map->table, line->starts.items->row->index, &own))
		return;
	declared = find_declaration(line->map, &own);
	vec_for_each(code, &line->cfg->function->ranges)
		scan_rows(line, &own, declared, code);
}

/* Whether each execution of @start implies one of a selected start, searching in @direction. */
static bool is_covered(struct line_analysis *line, const struct line_start *start,
		       enum search_direction direction)
{
	search_reset(&line->search, line->cfg);
	vec_for_each(other, &line->starts)
		if (other->selected)
			search_mark(&line->search, other->insn, SEARCH_BARRIER);
	vec_for_each(insn, &line->earlier)
		search_mark(&line->search, *insn, SEARCH_TARGET);
	search_mark(&line->search, start->insn, SEARCH_TARGET);
	return !search_reaches_target(&line->search, start->insn, direction);
}

/* Whether @start is the first test of a loop that has another. */
static bool precedes_loop(struct line_analysis *line, const struct line_start *start)
{
	for (const struct line_start *later = start + 1;
	     later < line->starts.items + line->starts.nr; later++) {
		if (!later->selected)
			continue;
		search_reset(&line->search, line->cfg);
		search_mark(&line->search, start->insn, SEARCH_BARRIER);
		search_mark(&line->search, later->insn, SEARCH_TARGET);
		if (search_reaches_target(&line->search, later->insn, SEARCH_FORWARD))
			return true;
	}
	return false;
}

/* Some of the line may have been moved up into just one of the paths to the rest. */
static void drop_hoisted_starts(struct line_analysis *line)
{
	vec_for_each(start, &line->starts)
		if (start->selected && is_covered(line, start, SEARCH_TO_EXIT) &&
		    !precedes_loop(line, start))
			start->selected = false;
}

/* The last call before @call in its block that is the same one in the source, or NULL. */
static const struct insn *find_previous_call(const struct line_analysis *line,
					     const struct insn *call)
{
	const struct insn *first = block_get_first(line->cfg, cfg_get_block(line->cfg, call));
	const struct location_range *row = find_row(line, call), *other;

	for (const struct insn *insn = call; row->column && call->target && insn-- > first;) {
		other = insn->target == call->target ? find_row(line, insn) : NULL;
		if (other && other->column == row->column)
			return insn;
	}
	return NULL;
}

/* Without marks of statements, a call that is repeated is the one sign of an unrolled loop. */
static void add_unrolled(struct line_analysis *line, position_vec *out)
{
	const struct insn *call, *start;

	vec_for_each(range, &line->location->ranges) {
		cfg_for_each_in(call, line->cfg, range) {
			const struct insn *duplicate = find_previous_call(line, call);

			if (!duplicate || call->branch == BRANCH_NONE ||
			    call->flags & INSN_CONDITIONAL)
				continue;
			for (start = call; start - 1 > duplicate && !insn_has_effect(start - 1) &&
					   find_row(line, start - 1);)
				start--;
			vec_add(out)->insn = start;
		}
	}
}

/* Clang records optimisation only indirectly, through DW_AT_call_all_calls. */
static bool is_optimised(const struct cfg *cfg)
{
	die_vec scopes = binary_find_scopes(cfg->binary, cfg->function->entry);
	bool optimised = false;

	vec_for_each(scope, &scopes)
		optimised |= dwarf_hasattr(scope, DW_AT_call_all_calls) ||
			     dwarf_hasattr(scope, DW_AT_GNU_all_call_sites);
	free(scopes.items);
	return optimised;
}

/* A marker at the end of a block has the address of the label that follows. */
static bool may_precede_label(const struct line_analysis *line, const struct line_start *start)
{
	const struct cfg *cfg = line->cfg;
	const struct block *block = cfg_get_block(cfg, start->insn);
	const struct insn *insn = start->insn;

	if (insn != block_get_first(cfg, block) || insn == cfg->insns.items ||
	    block->nr_predecessors < 2 || insn_get_end(insn - 1) != insn->address ||
	    insn[-1].branch > BRANCH_CALL || insn[-1].flags & INSN_PADDING)
		return false;
	for (; insn <= block_get_last(cfg, block); insn++)
		if (find_row(line, insn))
			return false;
	return true;
}

static bool has_later_line_between(const struct line_analysis *line, const struct line_start *first,
				   const struct line_start *second)
{
	struct line_row own, row;

	if (!line_table_read_row(&line->map->table, first->row->index, &own))
		return false;
	for (size_t i = first->row->index; i < second->row->index; i++)
		if (line_table_read_row(&line->map->table, i, &row) && row.statement &&
		    row.file == own.file && row.line > own.line)
			return true;
	return false;
}

/* The head of a loop has no earlier line to show that the loop was unrolled. */
static bool repeats_statement(const struct line_analysis *line, const struct line_start *start)
{
	bool other_between = false;

	for (const struct line_start *other = start; other-- > line->starts.items;) {
		if (cfg_get_block(line->cfg, other->insn) != cfg_get_block(line->cfg, start->insn))
			break;
		if (other->row->column == start->row->column)
			return other_between || has_later_line_between(line, other, start);
		other_between = true;
	}
	return false;
}

static bool closes_loop(const struct inline_analysis *ctx)
{
	const struct insn *next;

	vec_for_each(insn, &ctx->code)
		if ((*insn)->branch == BRANCH_JUMP)
			cfg_for_each_successor(next, ctx->cfg, *insn)
				if (is_back_edge(ctx->cfg, *insn, next))
					return true;
	return false;
}

/*
 * Without markers, runs are lost where code was unrolled, unless @split, and where the first test
 * of a loop was folded.
 */
static bool is_code_exact(const struct function_info *info, const struct probe_location *location,
			  bool split)
{
	struct inline_analysis ctx;
	bool exact;

	inline_analyse(&ctx, info, location);
	exact = (split || !ctx.unrolled) && !closes_loop(&ctx);
	inline_free(&ctx);
	return exact;
}

static bool is_vectorised(const struct line_analysis *line, const position_vec *positions)
{
	const struct cfg *cfg = line->cfg;
	const struct insn *insn;

	vec_for_each(range, &line->location->ranges)
		cfg_for_each_in(insn, cfg, range)
			if (line->map->insns[insn - cfg->insns.items].vectorised)
				return true;
	return vec_find(pos, positions, is_vector_loop(cfg, cfg_get_block(cfg, pos->insn)));
}

bool find_line_positions(const struct function_info *info, const struct probe_location *location,
			 position_vec *out)
{
	const struct cfg *cfg = info->cfg;
	struct line_analysis line = { .cfg = cfg, .map = info->source_map, .location = location };
	struct unit *unit = binary_find_unit(cfg->binary, cfg->function->entry);
	bool marked, exact = !line.map->has_markers;

	collect_starts(&line, true);
	marked = line.starts.nr && line.map->has_markers;
	if (!line.starts.nr)
		collect_starts(&line, false);
	if (marked && line.starts.nr > 1)
		find_earlier_lines(&line);

	vec_for_each(start, &line.starts)
		start->selected = start == line.starts.items || start->follows_earlier ||
				  (start->insn != start[-1].insn &&
				   !is_covered(&line, start, SEARCH_TO_ENTRY));
	if (!marked && line.starts.nr > 1)
		drop_hoisted_starts(&line);
	vec_for_each(start, &line.starts) {
		u32 duplicate = 0;

		if (!start->selected)
			continue;
		if (out->nr && out->items[out->nr - 1].insn == start->insn)
			duplicate = out->items[out->nr - 1].copy + 1;
		*vec_add(out) = (struct position){ .insn = start->insn, .copy = duplicate };
	}
	if (marked) {
		exact = !vec_find(start, &line.starts,
				  start->selected ? may_precede_label(&line, start) :
						    repeats_statement(&line, start));
	} else if (unit && !unit_is_from_gcc(unit) && is_optimised(cfg)) {
		size_t initial_count = out->nr;

		add_unrolled(&line, out);
		exact = is_code_exact(info, location, out->nr > initial_count);
	}

	exact &= !is_vectorised(&line, out);

	free(line.starts.items);
	free(line.earlier.items);
	search_free(&line.search);
	return exact;
}
