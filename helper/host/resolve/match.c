// SPDX-License-Identifier: GPL-2.0
#include "host/cfg/stub.h"
#include "host/dwarf/function.h"
#include "host/elf/debug_file.h"
#include "host/elf/symbols.h"
#include "host/resolve/explain.h"
#include "host/resolve/instances.h"
#include "host/resolve/markers.h"
#include "lib/suggest.h"

struct match *matcher_add(struct matcher *matcher, const char *file, u32 line)
{
	struct match *match = vec_add(&matcher->found);

	match->file = xstrdup_or_null(file);
	match->line = line;
	return match;
}

struct probe_location *matcher_add_location(struct matcher *matcher, struct match *match,
					    struct probe_location location,
					    struct function_instance *instance)
{
	location.context = xcalloc(1, sizeof(struct location_context));
	get_vars_site(&location)->binary = matcher->bin;
	get_vars_site(&location)->function = instance ? &instance->die : NULL;
	location.instance_index = instance ? instance - instance_get_root(instance) : 0;
	/* Odd depths are for lines: within their function, and around what is inlined in it. */
	for (; instance && instance->parent_distance; instance -= instance->parent_distance)
		location.depth += 2;
	*vec_add(&match->locations) = location;
	return &match->locations.items[match->locations.nr - 1];
}

void matcher_add_rows(struct matcher *matcher, struct match *match, struct line_instance *resolved,
		      enum location_kind kind)
{
	struct probe_location location = { .kind = kind,
					   .function = resolved->function,
					   .depth = 1 };

	location.ranges = resolved->rows;
	resolved->rows.items = NULL;
	get_vars_site(matcher_add_location(matcher, match, location, resolved->instance))->line =
		resolved->line;
}

/*
 * Stripped assembly has neither symbols nor unwind data.  Decoding from the end of the function
 * before it still shows where instructions begin.
 */
static const struct function *add_function_in_gap(struct binary *bin, u64 address)
{
	struct insn insn = {};
	struct range gap;
	u64 pc;

	/* Without symbols, nothing tells Arm code from Thumb. */
	if (arch_find(bin->machine)->has_thumb)
		die("nothing in %s says whether %#llx is Thumb code, which probes corrupt;\n"
		    "use a file with symbols, built with -marm",
		    bin->path, address);
	if (!binary_find_gap(bin, address, &gap))
		return NULL;
	for (pc = gap.start; pc < address; pc += insn.length)
		if (!binary_decode_insn(bin, pc, &insn))
			return NULL;
	if (pc != address)
		die("%#llx is not on an instruction boundary; the nearest are %#llx and %#llx",
		    address, pc - insn.length, pc);
	return binary_add_function(bin, (struct range){ address, gap.end });
}

static struct probe_location *add_address(struct matcher *matcher, struct match *match, u64 address)
{
	struct binary *bin = matcher->bin;
	struct probe_location location = { .kind = LOCATION_ADDRESS, .address = address };

	if (!binary_is_code(bin, address))
		die("%#llx is not in the code of %s; give an address as nm and objdump show it",
		    address, bin->path);
	location.function = binary_find_function(bin, address) ?: add_function_in_gap(bin, address);
	return matcher_add_location(matcher, match, location, NULL);
}

static void match_address(struct matcher *matcher, u64 address)
{
	struct source_position position = binary_describe_address(matcher->bin, address);

	add_address(matcher, matcher_add(matcher, position.file, position.line), address);
}

/* A label in assembly is no function, but it can be a point. */
static bool match_label(struct matcher *matcher)
{
	const struct point *point = matcher->point;
	const struct symbol *label = binary_lookup_symbol(matcher->bin, point->name);

	if (!label || label->type != STT_NOTYPE || !binary_is_code(matcher->bin, label->address) ||
	    matcher->options.span || point->kind == POINT_RETURN || point->kind == POINT_RELATIVE)
		return false;
	match_address(matcher, label->address + point->number);
	return true;
}

static void match_offset(struct matcher *matcher, const struct source_functions *functions)
{
	const struct point *point = matcher->point;
	const struct function *function = NULL;
	size_t count = 0;

	vec_for_each(source, functions) {
		vec_for_each(resolved, &source->copies) {
			const char *name = resolved->function->name;

			if (resolved->inlined ||
			    (name[get_symbol_stem_length(matcher->bin, name)] &&
			     strcmp(name, point->name)))
				continue;
			function = resolved->function;
			count++;
		}
	}
	if (count != 1)
		die("%s has %zu out-of-line copies of that name, but an offset needs exactly one;\n"
		    "give an address from --dry-run",
		    point->name, count);
	if (point->number >= function->ranges.items[0].end - function->entry)
		die("%s+%#llx is past the end of %s, which has %#llx bytes", point->name,
		    point->number, point->name, function->ranges.items[0].end - function->entry);
	match_address(matcher, function->entry + point->number);
}

/* @function is the one that the line was looked for in, or NULL. */
static void add_line(struct matcher *matcher, struct line_instances *lines, const char *file,
		     u32 line, const char *function)
{
	char nearest[64] = "";
	struct match *match;

	if (lines->before && lines->after)
		snprintf(nearest, sizeof(nearest), "; the nearest lines with code are %u and %u",
			 lines->before, lines->after);
	else if (lines->before || lines->after)
		snprintf(nearest, sizeof(nearest), "; the nearest line with code is %u",
			 lines->before ?: lines->after);
	if (!lines->nr && function)
		die("%s:%u has no code in %s%s; see probestat list lines", get_basename(file), line,
		    function, nearest);
	if (!lines->nr)
		die("%s:%u has no code%s", file, line, nearest);

	match = matcher_add(matcher, lines->file, line);
	vec_for_each(resolved, lines)
		matcher_add_rows(matcher, match, resolved, LOCATION_LINE);
}

/* False if the binary has no code from such a file. */
static bool match_line(struct matcher *matcher, const char *file, u32 line,
		       const struct source_functions *within)
{
	struct line_instances lines = lines_find(matcher->bin, file, line, within);
	bool known = lines.file;

	if (known)
		add_line(matcher, &lines, file, line, within ? matcher->point->name : NULL);
	lines_free(&lines);
	return known;
}

static void require_source_match(struct matcher *matcher, const char *file)
{
	struct binary *bin = matcher->bin;

	if (matcher->found.nr || matcher->options.tentative)
		return;
	binary_require_dwarf(bin, "source lines");
	die("%s has no code from a file called %s%s%s%s", bin->path, file,
	    lines_suggest_file(bin, file), bin->debug_error ? "\n" : "", bin->debug_error ?: "");
}

static void match_relative(struct matcher *matcher, const struct source_functions *functions)
{
	u64 offset = matcher->point->number;

	vec_for_each(source, functions) {
		struct source_functions single = { .items = source, .nr = 1 };

		if (!offset) {
			matcher_add_function(matcher, functions, source);
			continue;
		}
		if (!source->file ||
		    !match_line(matcher, source->file, source->line + offset, &single))
			die("cannot find the lines of %s: %s", source->label,
			    binary_format_debug_hint(matcher->bin));
		if (functions->nr > 1)
			matcher->found.items[matcher->found.nr - 1].label =
				xasprintf("%s:%llu", source->label, offset);
	}
}

static void match_in_source_functions(struct matcher *matcher,
				      const struct source_functions *functions)
{
	const struct point *point = matcher->point;

	if (point->kind == POINT_OFFSET) {
		match_offset(matcher, functions);
	} else if (point->kind == POINT_RELATIVE) {
		match_relative(matcher, functions);
	} else if (point->kind == POINT_LINE) {
		match_line(matcher, point->qualifier, point->number, functions);
		require_source_match(matcher, point->qualifier);
	} else {
		/* The matches of a glob can then reuse the memory. */
		vec_for_each(source, functions) {
			matcher_add_function(matcher, functions, source);
			source_function_free(source);
			*source = (struct source_function){};
		}
	}
}

/*
 * In NAME:N, NAME may be a file or a function.  A dot does not decide it: Go functions have one,
 * and C++ headers have none.  A file takes precedence if it has code at line N.
 */
static void match_name(struct matcher *matcher)
{
	const struct point *point = matcher->point;
	const char *qualifier = point->kind == POINT_LINE ? NULL : point->qualifier;
	struct line_instances lines = {};
	struct source_functions functions = {};
	bool may_be_file = point->kind == POINT_RELATIVE && !qualifier;
	bool resembles_file = may_be_file && strchr(point->name, '.') &&
			      (!matcher->bin->go || strstr(point->name, ".go"));

	if (may_be_file)
		lines = lines_find(matcher->bin, point->name, point->number, NULL);
	if (!lines.nr && !(lines.file && resembles_file))
		functions = source_functions_find(matcher->bin, point->name, qualifier);
	if (functions.nr)
		match_in_source_functions(matcher, &functions);
	else if (lines.file)
		add_line(matcher, &lines, point->name, point->number, NULL);
	source_functions_free(&functions);
	lines_free(&lines);

	if (matcher->found.nr || match_label(matcher) || matcher->options.tentative)
		return;
	if (resembles_file)
		require_source_match(matcher, point->name);
	die("%s", explain_missing_function(matcher->bin, point->name, qualifier));
}

[[noreturn]] static void die_missing_marker(struct binary *bin, const struct point *point)
{
	char *label = xasprintf("%%sdt_%s:%s", point->qualifier, point->name);
	marker_vec all = markers_find(bin, "*", "*");
	struct suggestions suggestions = { .input = label };

	vec_for_each(marker, &all) {
		__autofree char *known = marker_format_label(marker);

		suggestions_add(&suggestions, known);
	}
	die("no marker %s in %s%s", label, bin->path,
	    !all.nr		 ? ", which has none" :
	    suggestions.names[0] ? suggestions_format(&suggestions) :
				   "; see probestat list markers");
}

static void match_markers(struct matcher *matcher)
{
	const struct point *point = matcher->point;
	marker_vec markers = markers_find(matcher->bin, point->qualifier, point->name);
	struct match *match = NULL;

	if (!markers.nr && !matcher->options.tentative)
		die_missing_marker(matcher->bin, point);
	vec_for_each(marker, &markers) {
		struct probe_location *location;

		if (!match || !markers_share_name(marker, marker - 1)) {
			match = matcher_add(matcher, NULL, 0);
			match->label = marker_format_label(marker);
			match->optional = strcmp(marker->name, point->name) ||
					  strcmp(marker->provider, point->qualifier);
		}
		location = add_address(matcher, match, marker->address);
		location->kind = LOCATION_MARKER;
		location->semaphore = marker->semaphore;
		get_vars_site(location)->marker_args = marker->arguments;
	}
	free(markers.items);
}

match_vec matches_find(struct binary *bin, const struct point *point, struct match_options options)
{
	struct matcher matcher = { .bin = bin, .point = point, .options = options };

	if (!arch_find(bin->machine))
		die("%s is not for x86-64, arm64 or 32-bit Arm, so it cannot be probed", bin->path);
	matcher.tracks_return = options.span && !options.copies && point->kind == POINT_RETURN;
	matcher.options.span &= point->kind == POINT_FUNCTION;
	if (point->kind == POINT_ADDRESS) {
		match_address(&matcher, point->number);
	} else if (point->kind == POINT_MARKER) {
		match_markers(&matcher);
	} else if (point->name) {
		match_name(&matcher);
	} else if (point->kind == POINT_LINE) {
		match_line(&matcher, point->qualifier, point->number, NULL);
		require_source_match(&matcher, point->qualifier);
	}
	free(matcher.piece_calls.items);
	return matcher.found;
}

void match_free(struct match *match)
{
	vec_for_each(location, &match->locations) {
		free(location->ranges.items);
		free(location->context);
	}
	free(match->locations.items);
	free(match->label);
	free(match->file);
	*match = (struct match){};
}

void matches_free(match_vec *matches)
{
	vec_for_each(match, matches)
		match_free(match);
	free(matches->items);
}
