// SPDX-License-Identifier: GPL-2.0
/* list functions, lines, vars and markers. */
#include <sys/param.h>

#include "cmd/host/plan.h"
#include "cmd/host_commands.h"
#include "cmd/listing.h"
#include "host/elf/debug_file.h"
#include "host/placement/emit.h"
#include "host/resolve/explain.h"
#include "host/resolve/files.h"
#include "host/resolve/lines.h"
#include "host/resolve/markers.h"
#include "host/resolve/match.h"
#include "host/variables/list.h"
#include "lib/progress.h"
#include "lib/source_file.h"

#define MAX_TYPE_WIDTH 48

/* One operand, in its file. */
struct list_query {
	struct listing *listing;
	struct binary *bin;
	struct probe probe;
};

static void add_address(struct listing *listing, const char *key, u64 address)
{
	char text[24];

	snprintf(text, sizeof(text), "%#llx", address);
	listing_add_text(listing, key, address ? text : NULL);
}

static void add_source(struct listing *listing, const char *file, u32 line)
{
	if (listing->json.file) {
		json_write_string(&listing->json, "file", file);
		if (file)
			json_write_u64(&listing->json, "line", line);
		else
			json_write_null(&listing->json, "line");
	} else if (file) {
		columns_addf(&listing->columns, "%s:%u", get_basename(file), line);
	} else {
		columns_add(&listing->columns, "");
	}
}

static struct source_functions find_functions(const struct list_query *query)
{
	const struct point *point = &query->probe.from;
	struct source_functions functions;

	if (point->kind != POINT_FUNCTION)
		die("'%s' is not the name of a function, or a glob", query->probe.text);
	progress_begin("finding functions");
	functions = source_functions_find(query->bin, point->name, point->qualifier);
	progress_end();
	if (!functions.nr)
		die("%s", explain_missing_function(query->bin, point->name, point->qualifier));
	return functions;
}

static void list_functions(struct list_query *query)
{
	struct source_functions functions = find_functions(query);
	struct listing *listing = query->listing;

	listing->columns.align = "llll";
	vec_for_each(source_function, &functions) {
		u64 address = 0, inlined = 0;

		vec_for_each(instance, &source_function->copies) {
			inlined += instance->inlined;
			if (!instance->inlined &&
			    (!address || !strchr(instance->function->name, '.')))
				address = instance->address;
		}
		listing_begin_row(listing);
		listing_add_text(listing, "name", source_function->label);
		add_address(listing, "address", source_function->indirect ? 0 : address);
		add_source(listing, source_function->file, source_function->line);
		if (listing->json.file) {
			json_write_u64(&listing->json, "inlined", inlined);
			json_write_bool(&listing->json, "ifunc", source_function->indirect);
		} else if (inlined) {
			columns_addf(&listing->columns, "inlined in %llu place%s", inlined,
				     inlined > 1 ? "s" : "");
		} else {
			columns_add(&listing->columns, source_function->indirect ? "IFUNC" : "");
		}
		listing_end_row(listing);
	}
	source_functions_free(&functions);
}

static void add_line(struct listing *listing, const struct source_function *source_function,
		     u32 line, bool code, const char *text)
{
	if (!listing->json.file) {
		columns_addf(&listing->columns, "%c %5u  %s", code ? '*' : ' ', line, text);
		return;
	}
	listing_begin_row(listing);
	json_write_string(&listing->json, "function", source_function->label);
	add_source(listing, source_function->file, line);
	json_write_bool(&listing->json, "code", code);
	json_write_string(&listing->json, "text", text);
	listing_end_row(listing);
}

static void list_function_lines(struct list_query *query,
				const struct source_function *source_function)
{
	struct line_instances lines = lines_partition_function(query->bin, source_function);
	struct listing *listing = query->listing;
	struct source source;
	bool readable;
	u32 next = source_function->line;

	if (!lines.nr)
		die("cannot find the lines of %s: %s", source_function->label,
		    binary_format_debug_hint(query->bin));
	readable = source_open(&source, source_function->file);
	if (!listing->json.file)
		columns_addf(&listing->columns, "%s in %s%s", source_function->label,
			     source_function->file, readable ? "" : ", which cannot be read");
	vec_for_each(instance, &lines) {
		if (!instance->named)
			continue;
		for (next = readable ? next : MAX(next, instance->line); next <= instance->line;
		     next++) {
			__autofree char *text = source_read_line(&source, next);

			add_line(listing, source_function, next, next == instance->line, text);
			/* Damaged DWARF can put a line billions past the end of the file. */
			if (!*text && instance->line - next > UINT16_MAX)
				next = instance->line - 1;
		}
	}
	source_close(&source);
	lines_free(&lines);
}

static void list_lines(struct list_query *query)
{
	struct source_functions functions = find_functions(query);

	query->listing->columns.align = "l";
	vec_for_each(source_function, &functions)
		if (source_function->file || !functions.glob || !binary_get_dwarf(query->bin))
			list_function_lines(query, source_function);
	source_functions_free(&functions);
}

static void list_markers(struct list_query *query)
{
	const struct point *point = &query->probe.from;
	bool has_provider = point->kind == POINT_MARKER;
	struct listing *listing = query->listing;
	marker_vec markers;

	if (!has_provider && (point->kind != POINT_FUNCTION || point->qualifier))
		die("'%s' is not the name of a marker; write NAME or %%sdt_PROVIDER:NAME",
		    query->probe.text);
	markers = markers_find(query->bin, has_provider ? point->qualifier : "*", point->name);
	listing->columns.align = "llll";
	vec_for_each(marker, &markers) {
		__autofree char *name = marker_format_label(marker);

		listing_begin_row(listing);
		listing_add_text(listing, "name", name);
		add_address(listing, "address", marker->address);
		if (listing->json.file)
			add_address(listing, "semaphore", marker->semaphore);
		else
			columns_add(&listing->columns, marker->semaphore ? "semaphore" : "");
		listing_add_text(listing, "arguments", marker->arguments);
		listing_end_row(listing);
	}
	free(markers.items);
}

/* Replaces probe_location.context while the variables at that location are listed. */
struct site_listing {
	struct listing *listing;
	const char *probe;
	struct vars_site site;
};

/* Omits the template arguments of a long @type, which would push the other columns out of view. */
static char *abbreviate_type(const char *type)
{
	const char *open = strchr(type, '<'), *close = strrchr(type, '>');

	if (strlen(type) <= MAX_TYPE_WIDTH || !open || !close || close < open)
		return xstrdup(type);
	return xasprintf("%.*s<...%s", (int)(open - type), type, close);
}

static void add_variable(const struct vars_entry *entry, void *context)
{
	struct site_listing *site_listing = context;
	struct listing *listing = site_listing->listing;
	__autofree char *short_type = abbreviate_type(entry->type);

	listing_begin_row(listing);
	if (listing->json.file) {
		json_write_string(&listing->json, "probe", site_listing->probe);
		add_address(listing, "address", site_listing->site.address);
		json_write_string(&listing->json, "name", entry->name);
	} else {
		columns_addf(&listing->columns, "  %s", entry->name);
	}
	listing_add_text(listing, "type", listing->json.file ? entry->type : short_type);
	listing_add_text(listing, "kind", entry->kind);
	listing_add_text(listing, "absent", entry->unavailable_reason);
	listing_end_row(listing);
}

static struct probestat_program list_site(void *context, u32, u64 address)
{
	struct site_listing *site_listing = context;
	struct source_position position = binary_describe_address(site_listing->site.binary,
								  address);
	__autofree char *heading = NULL;

	site_listing->site.address = address;
	heading = position.file ? xasprintf("%s at %#llx, %s:%u", site_listing->probe, address,
					    get_basename(position.file), position.line) :
				  xasprintf("%s at %#llx", site_listing->probe, address);
	if (!site_listing->listing->json.file)
		columns_end_row_with(&site_listing->listing->columns, heading);
	vars_list(&site_listing->site, add_variable, site_listing);
	return (struct probestat_program){};
}

/* A variable's location depends on the instruction, so this selects sites as a plan would. */
static void list_vars(struct list_query *query)
{
	struct selector_options options = { .kernel = query->bin->kernel, .fetch = list_site };
	struct plan_probe unused = { .refusal = "" };
	struct plan plan = { .probes = { &unused, 1, 1 } };
	struct plan_file file = {};
	struct site_selector *selector;
	match_vec matches;

	if (query->probe.from.kind != POINT_MARKER)
		binary_require_dwarf(query->bin, "variables");
	matches = matches_find(query->bin, &query->probe.from, (struct match_options){});
	selector = selector_new(query->bin, &options);
	query->listing->columns.align = "llll";
	vec_for_each(match, &matches) {
		vec_for_each(found, &match->locations) {
			struct site_listing site_listing = {
				query->listing, match->label ?: query->probe.text,
				((struct location_context *)found->context)->site
			};
			struct probe_location location = *found;
			const char *refusal;

			location.variables = true;
			location.context = &site_listing;
			refusal = match->refusal ?: select_point_sites(selector, 0, &location);
			if (refusal && !match->optional)
				die("cannot probe %s: %s", site_listing.probe, refusal);
		}
	}
	selector_finish(selector, &plan, &file);
	matches_free(&matches);
}

static const struct {
	const char *name;
	void (*list)(struct list_query *query);
	const char *required_operand; /* NULL if everything is listed by default */
} topics[] = {
	{ "functions", list_functions, NULL },
	{ "lines", list_lines, "a function" },
	{ "vars", list_vars, "a function, a line or a marker" },
	{ "markers", list_markers, NULL },
};

static void add_code_rows(struct listing *listing)
{
	struct request request = build_request_from_options(listing->options);
	struct probe_request *first = request.probes.items;
	size_t topic_index = 0;

	while (strcmp(topics[topic_index].name, first->text))
		topic_index++;
	if (request.probes.nr == 1 && topics[topic_index].required_operand)
		die("list %s needs %s, as in `probestat list %s -x ./prog main`", first->text,
		    topics[topic_index].required_operand, first->text);
	first->text = "*";
	for (size_t i = request.probes.nr > 1; i < request.probes.nr; i++) {
		struct list_query query = { .listing = listing };
		const char *library;

		probe_parse(&query.probe, first[i].text);
		if (query.probe.range || query.probe.variables)
			die("list takes no range or variables, as in '%s'; give one name or point",
			    first[i].text);
		library = query.probe.from.library;
		query.bin = library ? resolve_binary(&request, library) :
				      open_probe_binary(&request, &first[i]);
		topics[topic_index].list(&query);
		probe_free(&query.probe);
	}
	request_free(&request);
}

int cmd_list_code(const struct options *options)
{
	return listing_print(options, add_code_rows);
}
