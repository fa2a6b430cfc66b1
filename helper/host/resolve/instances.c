// SPDX-License-Identifier: GPL-2.0
/* Turns the instances of a function into locations, so that each call counts once. */
#include <dwarf.h>
#include <sys/param.h>

#include "host/cfg/stub.h"
#include "host/dwarf/die.h"
#include "host/dwarf/function.h"
#include "host/elf/debug_file.h"
#include "host/resolve/instances.h"

/* Clang gives the padding before a loop to the inlined instance that the loop starts with. */
static u64 skip_padding(struct binary *bin, struct range code)
{
	struct insn insn;

	while (code.start < code.end && binary_decode_insn(bin, code.start, &insn) &&
	       (insn.flags & INSN_PADDING) && !binary_describe_address(bin, code.start).line)
		code.start += insn.length;
	return MIN(code.start, code.end);
}

static void add_instance(struct matcher *matcher, struct match *match,
			 const struct resolved_instance *resolved)
{
	bool end = matcher->point->kind == POINT_RETURN;
	struct probe_location location = { .function = resolved->function,
					   .address = resolved->address,
					   .piece = resolved->piece };
	struct vars_site *site;

	location.kind = end ? LOCATION_RETURN : LOCATION_ENTRY;
	if (resolved->inlined) {
		vec_for_each(range, &resolved->instance->ranges)
			*vec_add(&location.ranges) = (struct location_range){
				.start = skip_padding(matcher->bin, *range), .end = range->end
			};
		location.kind = end ? LOCATION_INLINE_END : LOCATION_INLINE;
		if (!dwarf_hasattr(&resolved->instance->die, DW_AT_entry_pc))
			location.address = 0;
		location.instance = resolved->instance;
	}
	site = get_vars_site(matcher_add_location(matcher, match, location, resolved->instance));
	site->kind = end ? VARS_AT_RETURN : VARS_AT_ENTRY;
	site->function = resolved->folded_die ?: site->function;
	site->folded_name = resolved->folded_name;
}

/*
 * Whether a %return point tracks calls through pieces.  The module tracks no inlined instance for a
 * point, so it would count a piece that one calls as a new call.
 */
static bool tracks_pieces(const struct matcher *matcher, const struct source_function *source)
{
	return matcher->tracks_return && vec_find(resolved, &source->copies, resolved->piece) &&
	       !vec_find(resolved, &source->copies, resolved->inlined);
}

/* Whether @resolved gets a location.  A piece needs call tracking to avoid double counting. */
static bool is_counted(const struct matcher *matcher, const struct source_function *source,
		       const struct resolved_instance *resolved)
{
	if (!resolved->piece ||
	    (matcher->options.span && !resolved->inlined && !matcher->options.copies) ||
	    tracks_pieces(matcher, source))
		return true;
	return !vec_find(other, &source->copies,
			 !other->piece && (!resolved->inlined || other->inlined));
}

static bool is_in_instance(const struct matcher *matcher, const struct source_function *source,
			   u64 address)
{
	return vec_find(resolved, &source->copies,
			resolved->inlined ? ranges_contain(&resolved->instance->ranges, address) &&
						    is_counted(matcher, source, resolved) :
					    ranges_contain(&resolved->function->ranges, address));
}

/* A call of @piece outside all instances is the only trace of an inlined function head. */
static void add_piece_callers(struct matcher *matcher, struct match *match,
			      const struct source_function *source, const struct function *piece)
{
	bool end = matcher->point->kind == POINT_RETURN;

	piece_calls_find(&matcher->piece_calls, matcher->bin, piece);
	vec_for_each(call, &matcher->piece_calls) {
		struct probe_location location = { .address = call->insn.start,
						   .part_call_only = true };

		if (call->piece != piece->entry ||
		    is_in_instance(matcher, source, location.address))
			continue;
		location.kind = end ? LOCATION_INLINE_END : LOCATION_INLINE;
		location.function = binary_find_function(matcher->bin, location.address);
		*vec_add(&location.ranges) = (struct location_range){ .start = call->insn.start,
								      .end = call->insn.end };
		matcher_add_location(matcher, match, location, NULL);
	}
}

static char *format_instance_label(struct matcher *matcher, const struct source_function *source,
				   const struct resolved_instance *resolved, const char *suffix)
{
	const char *name = resolved->function->name;
	__autofree char *outer = resolved->inlined ? get_symbol_path(matcher->bin, name) : NULL;

	if (outer)
		return xasprintf("%s%s in %s+%#llx", source->label, suffix, outer,
				 resolved->address - resolved->function->entry);
	if (source->indirect)
		return xasprintf("%s%s as %s", source->label, suffix, name);
	return xasprintf("%s%s%s", source->label, name + get_symbol_stem_length(matcher->bin, name),
			 suffix);
}

static void add_function_lines(struct matcher *matcher, const struct source_function *source,
			       bool optional)
{
	struct line_instances lines = lines_partition_function(matcher->bin, source);
	struct match *match = NULL;

	if (!lines.nr && !optional)
		die("cannot find the lines of %s: %s", source->label,
		    binary_format_debug_hint(matcher->bin));
	vec_for_each(resolved, &lines) {
		if (!resolved->rows.nr)
			continue;
		if (!match || match->line != resolved->line) {
			bool next_line = match;

			match = matcher_add(matcher, lines.file, resolved->line);
			match->next_line = next_line;
			match->label = xasprintf("%s:%llu", get_basename(lines.file),
						 resolved->line);
			match->optional = true;
			match->ignores_variables = true;
		}
		matcher_add_rows(matcher, match, resolved, LOCATION_INLINE);
	}
	lines_free(&lines);
}

void matcher_add_function(struct matcher *matcher, const struct source_functions *all,
			  const struct source_function *source)
{
	static const char *const suffixes[] = { [POINT_FUNCTION] = "",
						[POINT_ENTRY] = "%entry",
						[POINT_RETURN] = "%return" };
	enum point_kind kind = matcher->point->kind;
	const char *suffix = kind < ARRAY_SIZE(suffixes) ? suffixes[kind] : "%entry";
	bool split = tracks_pieces(matcher, source);
	struct match *match = NULL;

	vec_for_each(resolved, &source->copies) {
		if (!is_counted(matcher, source, resolved))
			continue;
		if (!match || matcher->options.copies) {
			match = matcher_add(matcher, source->file, source->line);
			match->refusal = source->refusal;
			match->optional = all->glob || source->version;
			if (matcher->options.copies)
				match->label = format_instance_label(matcher, source, resolved,
								     suffix);
			else if (all->glob || all->nr > 1)
				match->label = xconcat(source->label, suffix);
		}
		add_instance(matcher, match, resolved);
		match->locations.items[match->locations.nr - 1].split = split;
		if (matcher->options.copies && resolved->inlined) {
			const char *file = die_get_file(&resolved->instance->die, DW_AT_call_file);

			free(match->file);
			match->file = xstrdup_or_null(file);
			match->line = die_get_number(&resolved->instance->die, DW_AT_call_line, 0);
		}
	}
	vec_for_each(resolved, &source->copies)
		if (!matcher->options.copies && !resolved->inlined &&
		    !is_counted(matcher, source, resolved))
			add_piece_callers(matcher, match, source, resolved->function);
	if (matcher->options.lines && matcher->options.span)
		add_function_lines(matcher, source, all->glob || source->version);
}
