// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "host/elf/debug_file.h"
#include "host/elf/symbols.h"
#include "host/resolve/files.h"
#include "host/resolve/kernel.h"
#include "host/resolve/source_function.h"
#include "runtime/arch/native.h"
#include "runtime/kernel/sites.h"

#define INLINED_ONLY "it is inlined everywhere, so it has no entry and no return"

/* The functions that one probe's name matches in the debug information of a -k file. */
struct described_image {
	struct binary *binary;
	struct source_functions functions;
};

struct kernel_query {
	struct kernel_resolver *resolver;
	const struct probe *probe;
	VEC(struct described_image) images;
};

static const char *get_module_name(const struct binary *bin)
{
	return bin->module_name ?: KERNEL_IMAGE;
}

bool is_kernel_function(const struct request *request, const struct probe_request *probe_request,
			const struct probe *probe)
{
	enum point_kind kind = probe->from.kind;

	if (!probe_request->kernel || !request->kernel_functions)
		return false;
	if (!probe->range &&
	    (kind == POINT_FUNCTION || kind == POINT_ENTRY || kind == POINT_RETURN))
		return true;
	if (!probe_request->file || !request->traces || probe->range)
		die("'%s' is not a function; in the kernel, a line or an offset needs\n"
		    "`probestat trace -k VMLINUX`, and a range is not possible",
		    probe->text);
	return false;
}

/* Modules are all linked at one address, so each file gets a range of its own. */
static void add_file_symbols(struct kernel_resolver *resolver, struct binary *bin)
{
	u64 base = bin->module_name ? (u64)resolver->images.nr << 32 : 0;

	vec_for_each(symbol, binary_get_symbols(bin))
		if (symbol->code)
			*vec_add(&resolver->file_symbols) = (struct kernel_symbol){
				base + symbol->address, symbol->name, get_module_name(bin)
			};
}

static void load_symbols(struct kernel_resolver *resolver)
{
	const struct request *request = resolver->request;

	vec_for_each(path, &request->kernel_images) {
		struct binary *bin = open_kernel_binary(*path);

		if (vec_find(other, &resolver->images,
			     !strcmp(get_module_name(*other), get_module_name(bin))))
			die("-k gives two files for %s; drop one", get_module_name(bin));
		*vec_add(&resolver->images) = bin;
		bin->is_offline = request->offline;
		if (request->offline)
			add_file_symbols(resolver, bin);
	}
	if (request->offline && !resolver->images.nr)
		die("a plan takes kernel functions from a vmlinux or a .ko; give it with -k, or\n"
		    "give --kernel and the functions on the board, beside --plan");
	vec_sort_by_address(&resolver->file_symbols);
	resolver->symbols = request->offline ? &resolver->file_symbols : kallsyms_get_symbols();
}

/* A file has its symbols of one name in the same order as kallsyms. */
static const struct symbol *find_file_symbol(struct binary *bin,
					     const struct kernel_function *function)
{
	const char *name = function->symbol->name;

	for (const struct symbol *symbol = NULL;
	     (symbol = binary_next_symbol(bin, name, symbol));) {
		u32 ordinal = 1;

		for (const struct symbol *other = NULL;
		     (other = binary_next_symbol(bin, name, other));)
			ordinal += other->code && other->address < symbol->address;
		if (symbol->code && ordinal == function->ordinal)
			return symbol;
	}
	return NULL;
}

static void describe_probe(struct plan_probe *probe, const struct described_image *image,
			   u64 address)
{
	const struct source_function *source =
		vec_find(source, &image->functions,
			 vec_find(copy, &source->copies,
				  !copy->inlined && copy->address == address));

	if (!source)
		return;
	probe->source = xstrdup_or_null(source->file);
	probe->line = source->line;
	/* The calls that were inlined are not counted. */
	probe->approximate = vec_find(copy, &source->copies, copy->inlined);
}

static struct probestat_program fetch_variables(void *context,
						const struct kernel_function *function)
{
	const struct kernel_query *query = context;
	struct kernel_resolver *resolver = query->resolver;
	u32 index = resolver->plan->probes.nr - 1;
	struct vars_site site = { .kind = VARS_AT_ENTRY, .kernel_symbol = function->symbol->name };
	const struct described_image *image =
		vec_find(image, &query->images,
			 !strcmp(get_module_name(image->binary), function->symbol->module));
	const struct symbol *symbol = image ? find_file_symbol(image->binary, function) : NULL;

	if (symbol) {
		site.binary = image->binary;
		site.address = symbol->address;
		describe_probe(&resolver->plan->probes.items[index], image, symbol->address);
	}
	vars_add_probe(resolver->vars, index, query->probe->variables);
	return vars_fetch(resolver->vars, index, &site);
}

/* As in user space, a function that a glob matches but that cannot be probed gets a row. */
static void add_inlined_functions(const struct kernel_query *query,
				  const struct kernel_functions *functions)
{
	struct plan *plan = query->resolver->plan;

	vec_for_each(image, &query->images) {
		vec_for_each(source, &image->functions) {
			if (vec_find(copy, &source->copies, !copy->inlined))
				continue;
			if (!functions->nr)
				die("cannot probe %s: " INLINED_ONLY ";\n"
				    "probe its caller, or trace its copies with -k but without --kernel",
				    source->label);
			if (functions->is_glob)
				*vec_add(&plan->probes) = (struct plan_probe){
					.name = xstrdup(source->label),
					.source = xstrdup_or_null(source->file),
					.line = source->line,
					.refusal = xstrdup(INLINED_ONLY),
				};
		}
	}
}

void resolve_kernel_probe(struct kernel_resolver *resolver, const struct probe *probe)
{
	struct kernel_query query = { .resolver = resolver, .probe = probe };
	__autofree char *module = xstrdup(probe->from.qualifier ?: "*");
	struct kernel_functions functions;

	if (resolver->request->lines || resolver->request->copies)
		die("--lines and --copies are for user space, and %s is in the kernel; drop them",
		    probe->text);
	if (!resolver->symbols)
		load_symbols(resolver);
	functions = kernel_functions_find(resolver->symbols, probe->text);
	module[strcspn(module, "#")] = '\0';
	normalize_module_name(module);
	vec_for_each(bin, &resolver->images)
		if (!fnmatch(module, get_module_name(*bin), 0))
			*vec_add(&query.images) = (struct described_image){
				*bin, source_functions_find(*bin, probe->from.name, NULL)
			};

	plan_add_kernel_functions(resolver->plan, &functions, probe->variables, fetch_variables,
				  &query);
	add_inlined_functions(&query, &functions);
	if (!functions.nr)
		die_missing_kernel_function(resolver->symbols, probe->text);
	kernel_functions_free(&functions);
	vec_for_each(image, &query.images)
		source_functions_free(&image->functions);
	free(query.images.items);
}

void kernel_resolver_finish(struct kernel_resolver *resolver)
{
	struct plan *plan = resolver->plan;

	if (resolver->symbols && !plan->machine)
		plan->machine = resolver->images.nr ? resolver->images.items[0]->machine :
						      NATIVE_MACHINE;
	vec_for_each(image, &resolver->images) {
		struct binary *bin = *image;

		if (bin->machine != plan->machine)
			die("%s is for another architecture than the rest; make a plan for each",
			    bin->path);
		*vec_add(&plan->files) = (struct plan_file){
			.path = xstrdup(bin->path),
			.fd = bin->fd,
			.kernel = true,
			.module = xstrdup_or_null(bin->module_name),
			.build_id = xstrdup_or_null(bin->build_id),
		};
	}
	free(resolver->images.items);
	free(resolver->file_symbols.items);
}
