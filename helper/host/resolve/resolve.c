// SPDX-License-Identifier: GPL-2.0
#include "host/elf/symbols.h"
#include "host/placement/emit.h"
#include "host/placement/setjmp_sites.h"
#include "host/placement/summaries.h"
#include "host/resolve/files.h"
#include "host/resolve/kernel.h"
#include "host/resolve/match.h"
#include "lib/progress.h"

#define RESOLVING_LABEL "resolving probes"
/* A probe with more matches shows progress of its own. */
#define MAX_QUICK_MATCHES 1000

struct probed_file {
	struct binary *binary;
	struct site_selector *selector;
	struct range text; /* of a kernel: the code that is not freed after boot */
};

/* A probe that two globs match gets one row. */
struct planned_probe {
	struct {
		u64 binary;
		u64 address;
		u64 text; /* a hash of the name and the variables */
	} key;
	u32 probe; /* plus one */
};

struct resolver {
	struct plan *plan;
	const struct request *request;
	struct vars *vars;
	struct kernel_resolver kernel;
	VEC(struct probed_file) files;
	TABLE(struct planned_probe) planned;
	const struct probe_request *last; /* the latest whose file was looked up */
	struct binary *last_binary;
};

/* The matches of one point, and the file that they are in. */
struct point_matches {
	struct binary *binary;
	match_vec matches;
};

static struct probestat_program fetch_variables(void *pointer, u32 probe, u64 address)
{
	struct location_context *context = pointer;

	context->site.address = address;
	return vars_fetch(context->vars, probe, &context->site);
}

static bool needs_result(void *pointer, u32 probe)
{
	const struct location_context *context = pointer;

	return vars_needs_result(context->vars, probe);
}

static struct probed_file *get_probed_file(struct resolver *resolver, struct binary *bin)
{
	struct selector_options options = {
		.kernel = bin->kernel,
		.fetch = fetch_variables,
		.needs_result = needs_result,
	};
	struct probed_file file = { .binary = bin, .text.end = UINT64_MAX };

	vec_for_each(known, &resolver->files) {
		if (known->binary == bin)
			return known;
		if (known->binary->machine != bin->machine)
			die("%s and %s are for different architectures; make a plan for each",
			    known->binary->path, bin->path);
	}
	if (bin->module_name)
		die("%s is a module, of which only whole functions can be probed; add --kernel",
		    bin->path);
	if (bin->kernel) {
		const struct symbol *end = binary_lookup_symbol(bin, "_etext");

		file.text.start = binary_lookup_symbol(bin, "_stext")->address;
		file.text.end = end ? end->address : UINT64_MAX;
	}
	options.kernel_text = file.text.start;
	options.independent_probes = resolver->request->independent_probes;
	file.selector = selector_new(bin, &options);
	*vec_add(&resolver->files) = file;
	return &resolver->files.items[resolver->files.nr - 1];
}

/* Returns the index of the new probe, and sets @fetches if it has variables. */
static u32 add_probe(struct resolver *resolver, const char *name, enum probestat_probe_kind kind,
		     const struct match *match, const char *variables, bool *fetches)
{
	struct plan_probe *probe = vec_add(&resolver->plan->probes);
	u32 index = resolver->plan->probes.nr - 1;

	if (index == PROBESTAT_MAX_PROBES)
		die("there are more than %u probes; use a narrower glob", PROBESTAT_MAX_PROBES);
	probe->name = xstrdup(name);
	probe->def.kind = kind;
	memcpy(probe->def.name, name, strnlen(name, sizeof(probe->def.name) - 1));
	if (match && match->file) {
		probe->source = xstrdup(match->file);
		probe->line = match->line;
	}
	*fetches = vars_add_probe(resolver->vars, index, variables);
	return index;
}

static void set_variables(struct resolver *resolver, struct probe_location *location, bool fetches)
{
	location->variables = fetches && !location->part_call_only;
	((struct location_context *)location->context)->vars = resolver->vars;
}

static const char *select_match_sites(struct resolver *resolver, struct binary *bin,
				      struct match *match, u32 index, bool fetches)
{
	bool span = resolver->plan->probes.items[index].def.kind == PROBESTAT_PROBE_SPAN;
	struct probed_file *file = get_probed_file(resolver, bin);
	const char *refusal = match->refusal;
	bool selected = false;

	vec_for_each(location, &match->locations) {
		u64 entry = location->function ? location->function->entry : location->address;

		if (refusal || entry < file->text.start || entry >= file->text.end)
			continue;
		set_variables(resolver, location, fetches);
		refusal = (span ? select_span_sites : select_point_sites)(file->selector, index,
									  location);
		selected = true;
	}
	resolver->plan->probes.items[index].approximate = selector_take_approximate(file->selector);
	return refusal		?:
		       selected ? NULL :
				  "it runs only while the kernel starts, and is then freed";
}

static struct planned_probe *get_planned_probe(struct resolver *resolver, struct binary *bin,
					       const struct match *match, const char *name,
					       const char *variables)
{
	const struct probe_location *first = match->locations.items;
	struct planned_probe entry = {};

	entry.key.binary = (uintptr_t)bin;
	entry.key.address = first->ranges.nr ? first->ranges.items->start : first->address;
	entry.key.text = (u64)elf_gnu_hash(name) << 32 | elf_gnu_hash(variables ?: "");
	return table_get(&resolver->planned, entry.key);
}

static void summarise_matches(struct resolver *resolver, const struct point_matches *found)
{
	function_vec functions = {};

	vec_for_each(match, &found->matches)
		vec_for_each(location, &match->locations)
			if (!match->refusal && location->kind == LOCATION_ENTRY)
				*vec_add(&functions) = location->function;
	selector_summarise_functions(get_probed_file(resolver, found->binary)->selector,
				     &functions);
	free(functions.items);
}

static void add_matches(struct resolver *resolver, const struct probe *probe,
			struct point_matches *found, bool span)
{
	enum probestat_probe_kind kind = span ? PROBESTAT_PROBE_SPAN : PROBESTAT_PROBE_POINT;
	bool is_slow = found->matches.nr > MAX_QUICK_MATCHES;
	const char *first_refusal = NULL;
	bool any_accepted = false, added_previous = false, fetches;

	if (is_slow)
		progress_begin("disassembling functions");
	if (span)
		summarise_matches(resolver, found);
	if (is_slow)
		progress_begin("selecting sites");
	vec_for_each(match, &found->matches) {
		const char *name = match->label ?: probe->text, *refusal;
		const char *variables = match->ignores_variables ? NULL : probe->variables;
		struct planned_probe *slot = get_planned_probe(resolver, found->binary, match, name,
							       variables);
		bool shares_total = match->next_line && added_previous;

		added_previous = !slot->probe;
		if (!slot->probe) {
			u32 index = add_probe(resolver, name, kind, match, variables, &fetches);
			struct plan_probe *added = &resolver->plan->probes.items[index];

			slot->probe = index + 1;
			added->def.flags |= shares_total ? PROBESTAT_PROBE_SHARED_TOTAL : 0;
			refusal = select_match_sites(resolver, found->binary, match, index,
						     fetches);
			added->refusal = xstrdup_or_null(refusal);
		}
		refusal = resolver->plan->probes.items[slot->probe - 1].refusal;
		if (refusal && !match->optional)
			die("cannot probe %s: %s", name, refusal);
		first_refusal = first_refusal ?: refusal;
		any_accepted |= !refusal;
		if (match > found->matches.items)
			match_free(match);
		if (is_slow)
			progress_update(match - found->matches.items, found->matches.nr);
	}
	if (is_slow)
		progress_begin(RESOLVING_LABEL);
	if (!any_accepted)
		die("nothing that %s matches can be probed; of %s: %s", probe->text,
		    found->matches.items->label ?: probe->text, first_refusal);
}

static bool try_file(struct point_matches *found, struct binary *bin, const struct point *point)
{
	if (!bin)
		return false;
	*found = (struct point_matches){
		bin, matches_find(bin, point, (struct match_options){ .tentative = true })
	};
	return found->matches.nr;
}

/* Looks in the other files that were named, then in the program, then in its libraries. */
static bool find_in_other_files(struct resolver *resolver, const struct point *point,
				struct point_matches *found)
{
	const struct request *request = resolver->request;
	path_vec libraries;
	bool done = false;

	vec_for_each(other, &request->probes)
		if (other->file && !other->kernel &&
		    try_file(found, open_probe_binary(request, other), point))
			return true;
	if (try_file(found, open_target_executable(request), point))
		return true;
	libraries = list_target_libraries(request);
	vec_for_each(library, &libraries)
		done = done || try_file(found, resolve_binary(request, *library), point);
	paths_free(&libraries);
	return done;
}

/* The most common cause of a missing function is that the program only imports it. */
static void die_if_in_library(struct resolver *resolver, struct binary *bin, const char *name)
{
	path_vec libraries = list_target_libraries(resolver->request);

	vec_for_each(library, &libraries) {
		struct binary *other = resolve_binary(resolver->request, *library);
		const struct symbol *symbol = binary_lookup_symbol(other, name);

		if (other != bin && symbol && symbol->code && symbol->global)
			die("no function %s in %s, but a library has one; put -x %s before it",
			    name, bin->path, get_basename(*library));
	}
	paths_free(&libraries);
}

/* Finding a library takes longer than finding a name in it. */
static struct binary *get_probe_binary(struct resolver *resolver,
				       const struct probe_request *probe_request)
{
	if (!resolver->last || resolver->last->file != probe_request->file)
		resolver->last_binary = open_probe_binary(resolver->request, probe_request);
	resolver->last = probe_request;
	return resolver->last_binary;
}

static struct point_matches find_matches(struct resolver *resolver,
					 const struct probe_request *probe_request,
					 const struct probe *probe, const struct point *point)
{
	const struct request *request = resolver->request;
	struct match_options options = { .tentative = true };
	struct point_matches found;

	found.binary = point->library ? resolve_binary(request, point->library) :
					get_probe_binary(resolver, probe_request);
	if (!probe->range) {
		options.span = !found.binary->kernel;
		options.copies = request->copies;
		options.lines = request->lines;
	}
	found.matches = matches_find(found.binary, point, options);
	if (found.matches.nr)
		return found;

	if (!point->library && !probe_request->kernel) {
		struct point_matches other;

		if (probe->range && find_in_other_files(resolver, point, &other))
			return other;
		if (point->name && point->kind != POINT_MARKER && !point->qualifier)
			die_if_in_library(resolver, found.binary, point->name);
	}
	options.tentative = false;
	found.matches = matches_find(found.binary, point, options);
	return found;
}

static struct range_end collect_range_end(struct resolver *resolver, const struct probe *probe,
					  struct point_matches *found, bool fetches)
{
	struct range_end end = {};

	vec_for_each(match, &found->matches) {
		if (match->refusal)
			die("cannot probe %s: %s", probe->text, match->refusal);
		vec_for_each(location, &match->locations) {
			set_variables(resolver, location, fetches);
			*vec_add(&end.locations) = *location;
		}
	}
	end.selector = get_probed_file(resolver, found->binary)->selector;
	return end;
}

static void add_range(struct resolver *resolver, const struct probe_request *probe_request,
		      const struct probe *probe)
{
	struct point_matches from = find_matches(resolver, probe_request, probe, &probe->from);
	struct point_matches to = find_matches(resolver, probe_request, probe, &probe->to);
	struct range_end start, end;
	const char *refusal;
	bool fetches;
	u32 index;

	index = add_probe(resolver, probe->text, PROBESTAT_PROBE_SPAN, from.matches.items,
			  probe->variables, &fetches);
	start = collect_range_end(resolver, probe, &from, fetches);
	end = collect_range_end(resolver, probe, &to, false);
	refusal = select_range_sites(index, &start, &end);
	if (refusal)
		die("cannot probe %s: %s", probe->text, refusal);
	resolver->plan->probes.items[index].approximate = selector_take_approximate(start.selector);
	resolver->plan->probes.items[index].approximate |= selector_take_approximate(end.selector);
	free(start.locations.items);
	free(end.locations.items);
	matches_free(&from.matches);
	matches_free(&to.matches);
}

static void add_request(struct resolver *resolver, const struct probe_request *probe_request,
			const struct probe *probe)
{
	enum point_kind kind = probe->from.kind;
	struct point_matches found;
	bool fetches;

	if (kind == POINT_BEGIN || kind == POINT_END) {
		add_probe(resolver, probe->text,
			  kind == POINT_BEGIN ? PROBESTAT_PROBE_BEGIN : PROBESTAT_PROBE_END, NULL,
			  probe->variables, &fetches);
	} else if (is_kernel_function(resolver->request, probe_request, probe)) {
		resolve_kernel_probe(&resolver->kernel, probe);
	} else if (probe->range) {
		add_range(resolver, probe_request, probe);
	} else {
		found = find_matches(resolver, probe_request, probe, &probe->from);
		add_matches(resolver, probe, &found,
			    kind == POINT_FUNCTION && !found.binary->kernel);
		matches_free(&found.matches);
	}
}

/* The C library has an interpreter, as programs do. */
static bool is_library(struct binary *bin)
{
	return bin->relocatable &&
	       (!binary_find_segment(bin, PT_INTERP) || binary_lookup_symbol(bin, "longjmp"));
}

/* A longjmp() out of a library's tail call can arrive in the program, or in another library. */
static void add_setjmp_sites(struct resolver *resolver)
{
	struct binary *library = NULL, *program;
	u32 probe = 0, own_probe;

	vec_for_each(file, &resolver->files)
		if (!library && is_library(file->binary) &&
		    selector_needs_setjmp_sites(file->selector, resolver->plan, &probe))
			library = file->binary;
	if (!library)
		return;
	program = open_target_executable(resolver->request);
	if (program && program->machine == library->machine && binary_may_call_setjmp(program))
		get_probed_file(resolver, program);
	vec_for_each(file, &resolver->files)
		if (!selector_needs_setjmp_sites(file->selector, resolver->plan, &own_probe))
			select_setjmp_sites(file->selector, probe);
}

static void finish_file(struct plan *plan, const struct probed_file *probed)
{
	struct binary *bin = probed->binary;
	struct plan_file file = { .fd = bin->fd, .kernel = bin->kernel };

	selector_finish(probed->selector, plan, &file);
	file.path = xstrdup(bin->path);
	file.build_id = xstrdup_or_null(bin->build_id);
	*vec_add(&plan->files) = file;
	plan->machine = bin->machine;
	plan->go |= bin->go;
	if (bin->debug_error)
		print_notice("inlined copies may be missed: %s", bin->debug_error);
}

void resolve_plan(struct plan *plan, const struct request *request)
{
	struct probe *probes = xcalloc(request->probes.nr, sizeof(*probes));
	struct resolver resolver = { .plan = plan, .request = request };

	/* Parse all probes first, so that a syntax error is reported before any slow search. */
	for (size_t i = 0; i < request->probes.nr; i++)
		probe_parse(&probes[i], request->probes.items[i].text);
	plan->by = xstrdup_or_null(request->by);
	resolver.vars = vars_new(plan, request->by, request->condition, request->events,
				 request->nr_events);
	resolver.kernel =
		(struct kernel_resolver){ .plan = plan, .request = request, .vars = resolver.vars };
	vec_for_each(implied, &request->implied)
		vars_add_implied(resolver.vars, implied->pattern, implied->variable);
	progress_begin(RESOLVING_LABEL);
	for (size_t i = 0; i < request->probes.nr; i++) {
		progress_update(i, i ? request->probes.nr : 0);
		add_request(&resolver, &request->probes.items[i], &probes[i]);
	}
	progress_begin("sorting sites");
	table_free(&resolver.planned);
	add_setjmp_sites(&resolver);
	vec_for_each(file, &resolver.files)
		finish_file(plan, file);
	kernel_resolver_finish(&resolver.kernel);
	vars_finish(resolver.vars);
	progress_end();

	for (size_t i = 0; i < request->probes.nr; i++)
		probe_free(&probes[i]);
	free(probes);
	free(resolver.files.items);
}
