// SPDX-License-Identifier: GPL-2.0
/* Attributes each sample to a member of a type, or records why that is impossible. */
#include "host/annotate/globals.h"
#include "host/annotate/member_path.h"
#include "host/annotate/profile.h"
#include "host/annotate/sites.h"
#include "host/annotate/source_totals.h"
#include "host/annotate/value.h"
#include "host/dwarf/die_name.h"
#include "host/dwarf/function.h"
#include "host/dwarf/type_name.h"
#include "host/elf/debug_file.h"
#include "lib/progress.h"

static const struct profile_reason reason_texts[NR_ACCESS_STATUSES] = {
	[ACCESS_STATUS_NO_BINARY] = { "no_binary", "the file that ran was not found here", {} },
	[ACCESS_STATUS_NO_DEBUG_INFO] = { "no_debug_info", "no DWARF describes the code", {} },
	[ACCESS_STATUS_UNDECODED] = { "undecoded", "the code cannot be followed", {} },
	[ACCESS_STATUS_NO_ACCESS] = { "no_access", "the instruction touches no memory", {} },
	[ACCESS_STATUS_STACK] = { "stack", "a spill, a saved register or a return address", {} },
	[ACCESS_STATUS_THREAD_LOCAL] = { "thread_local", "relative to the thread pointer", {} },
	[ACCESS_STATUS_NO_VARIABLE] = { "no_variable", "a constant, a jump table or the GOT", {} },
	[ACCESS_STATUS_SEVERAL] = { "several", "the instruction touches several addresses", {} },
	[ACCESS_STATUS_UNTYPED] = { "untyped", "nothing gives the pointer a type", {} },
	[ACCESS_STATUS_VARIES] = { "varies", "a computed offset could reach any member", {} },
	[ACCESS_STATUS_OUTSIDE] = { "outside",
				    "the offset is in no member of the pointer's type",
				    {} },
};

static const char *const unattributed_meanings[] = {
	[UNATTRIBUTED_KERNEL] = "in the kernel",
	[UNATTRIBUTED_NO_FILE] = "in generated code, the vDSO or a file that was gone",
	[UNATTRIBUTED_MAPS_LOST] = "changes to the mappings were lost; raise --ring-size",
	[UNATTRIBUTED_FETCH] = "a fault in fetching the instruction",
};

/* From a layout, or from what its copies have in common, to an index in profile.types. */
struct type_entry {
	u64 key;
	u32 type;
};

struct profile_builder {
	struct profile *profile;
	struct weight status_weights[NR_ACCESS_STATUSES];
	TABLE(struct type_entry) by_layout;
	TABLE(struct type_entry) by_hash;
	insn_weight_vec insn_weights;
	bool *counted; /* parallel to samples->sites */
	struct type_layout *selected_type; /* the selected struct, or NULL */
	struct program *selected_program;
};

static const char *skip_keyword(const char *name)
{
	static const char *const keywords[] = { "struct ", "class ", "union " };

	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (!strncmp(name, keywords[i], strlen(keywords[i])))
			return name + strlen(keywords[i]);
	return name;
}

static char *format_full_name(struct program *program, struct type_layout *layout)
{
	char *plain = type_format_name(&layout->named), *full;
	struct function_name name;

	if (!layout_is_record(layout) || !dwarf_diename(&layout->named))
		return plain;
	name = get_die_name(program->binary, &layout->named);
	full = xasprintf("%.*s%s", (int)(skip_keyword(plain) - plain), plain, name.path);
	name_free(&name);
	free(plain);
	return full;
}

static u32 get_type_index(struct profile_builder *builder, struct program *program,
			  struct type_layout *layout)
{
	struct type_entry *entry = table_find(&builder->by_layout, (uintptr_t)layout);
	struct profile *profile = builder->profile;
	char *name;
	u64 key;

	if (entry)
		return entry->type;
	name = format_full_name(program, layout);
	key = hash_string(layout->hash, name);
	entry = table_find(&builder->by_hash, key);
	if (entry) {
		free(name);
	} else {
		entry = table_get(&builder->by_hash, key);
		entry->type = profile->types.nr;
		*vec_add(&profile->types) = (struct profile_type){ .name = name, .layout = layout };
	}
	table_get(&builder->by_layout, (uintptr_t)layout)->type = entry->type;
	return entry->type;
}

static struct member_counts *get_member_counts(struct member_counts *parent, struct path_step step)
{
	struct member_counts *member;

	vec_for_each(known, &parent->members)
		if (known->step.first == step.first && known->step.last == step.last)
			return known;
	member = vec_add(&parent->members);
	member->step = step;
	return member;
}

/* Makes @path start at @selected_type if it passes through an embedded struct of that type. */
static void rebase_path(struct member_path *path, const struct type_layout *selected_type)
{
	struct type_layout *layout = path->type;

	for (u32 i = 0; i < path->depth && path->steps[i].first == path->steps[i].last; i++) {
		layout = layout_get_element(layout->fields.items[path->steps[i].first].layout);
		if (layout->hash == selected_type->hash && i + 1 < path->depth) {
			path->type = layout;
			path->depth -= i + 1;
			memmove(path->steps, path->steps + i + 1,
				path->depth * sizeof(*path->steps));
			return;
		}
	}
}

static u32 count_access(struct profile_builder *builder, struct program *program,
			const struct access *access, struct weight weight)
{
	u32 type = get_type_index(builder, program, access->path.type);
	struct member_counts *counts_tree = &builder->profile->types.items[type].counts_tree;

	for (u32 depth = 0;; depth++) {
		weight_add(&counts_tree->counts.weight, weight);
		counts_tree->counts.loads += access->kind & ACCESS_LOAD ? weight.samples : 0;
		counts_tree->counts.stores += access->kind & ACCESS_STORE ? weight.samples : 0;
		if (depth == access->path.depth)
			return type;
		counts_tree = get_member_counts(counts_tree, access->path.steps[depth]);
	}
}

/*
 * A data address in a static variable overrides data flow, unless the variable is untyped storage.
 */
static void use_data_address(struct access *access, struct program *program, u64 address)
{
	bool typed = access->status == ACCESS_STATUS_RESOLVED &&
		     layout_is_record(access->path.type);
	const struct global *global;
	struct points_to points_to;
	struct member_path path;

	if (!program->binary || !binary_get_dwarf(program->binary))
		return;
	global = program_find_global(program, address);
	if (!global)
		return;
	points_to = points_to_make(global->layout, address - global->address, 0);

	if (points_to.base != BASE_TYPE ||
	    path_find(&path, points_to.type, points_to.offset, points_to.stride, access->size) !=
		    PATH_FOUND ||
	    (typed && path.in_bytes && path.type->hash != access->path.type->hash))
		return;
	access->status = ACCESS_STATUS_RESOLVED;
	access->path = path;
}

/* A function that has samples, or code that is in none. */
struct sampled_function {
	struct program *program;
	const struct function *function;
	struct cfg cfg;
	struct access *accesses; /* NULL if it cannot be followed */
};

static struct access get_access(const struct sampled_function *code, u64 address)
{
	const struct insn *insn = code->accesses ? cfg_find_insn(&code->cfg, address) : NULL;

	if (insn)
		return code->accesses[insn - code->cfg.insns.items];
	if (!code->program->binary)
		return (struct access){ .status = ACCESS_STATUS_NO_BINARY };
	if (program_find_function(code->program, address))
		return (struct access){ .status = ACCESS_STATUS_UNDECODED };
	return (struct access){ .status = ACCESS_STATUS_NO_DEBUG_INFO };
}

static void count_site(struct profile_builder *builder, const struct sampled_function *code,
		       const struct sample_site *site)
{
	struct profile *profile = builder->profile;
	struct access access = get_access(code, site->key.address);
	struct insn_weight *insn_weight =
		builder->insn_weights.nr ?
			&builder->insn_weights.items[builder->insn_weights.nr - 1] :
			NULL;
	u32 type = NO_TYPE;

	if (site->key.data_address && code->program->binary)
		use_data_address(&access, &profile->programs[site->key.data_file],
				 site->key.data_address);
	if (access.status == ACCESS_STATUS_RESOLVED && builder->selected_type)
		rebase_path(&access.path, builder->selected_type);
	if (access.status == ACCESS_STATUS_RESOLVED)
		type = count_access(builder, code->program, &access, site->weight);
	if (access.status == ACCESS_STATUS_RESOLVED ||
	    (access.kind && access.status != ACCESS_STATUS_STACK &&
	     access.status != ACCESS_STATUS_NO_DEBUG_INFO))
		profile->on_memory += site->weight.samples;
	weight_add(&builder->status_weights[access.status], site->weight);

	if (!insn_weight || insn_weight->address != site->key.address ||
	    insn_weight->file != site->key.file || insn_weight->type != type) {
		insn_weight = vec_add(&builder->insn_weights);
		insn_weight->address = site->key.address;
		insn_weight->function = code->function;
		insn_weight->file = site->key.file;
		insn_weight->type = type;
	}
	weight_add(&insn_weight->weight, site->weight);
}

static void count_range(struct profile_builder *builder, const struct sampled_function *code,
			u32 file, struct range range)
{
	const struct samples *samples = builder->profile->samples;
	size_t end = sites_lower_bound(samples, file, range.end);

	for (size_t i = sites_lower_bound(samples, file, range.start); i < end; i++) {
		if (!builder->counted[i])
			count_site(builder, code, &samples->sites.items[i]);
		builder->counted[i] = true;
	}
}

/* Counts a site and all others in its function, so that one with cold parts is followed once. */
static void count_function(struct profile_builder *builder, size_t index)
{
	const struct sample_site *site = &builder->profile->samples->sites.items[index];
	struct sampled_function code = { .program = &builder->profile->programs[site->key.file] };
	struct binary *binary = code.program->binary;

	code.function = binary ? binary_find_function(binary, site->key.address) : NULL;
	if (code.function && !cfg_build(&code.cfg, binary, code.function)) {
		code.accesses = xcalloc(code.cfg.insns.nr, sizeof(*code.accesses));
		track_function(code.accesses, code.program, &code.cfg);
	}
	count_site(builder, &code, site);
	builder->counted[index] = true;
	for (size_t i = 0; code.function && i < code.function->ranges.nr; i++)
		count_range(builder, &code, site->key.file, code.function->ranges.items[i]);
	cfg_free(&code.cfg);
	free(code.accesses);
}

int compare_weights(struct weight a, struct weight b)
{
	return compare_u64(b.period, a.period) ?: compare_u64(b.samples, a.samples);
}

static int compare_types(const void *a, const void *b)
{
	const struct profile_type *x = a, *y = b;

	return compare_weights(x->counts_tree.counts.weight, y->counts_tree.counts.weight) ?:
		       strcmp(x->name, y->name);
}

static int compare_reasons(const void *a, const void *b)
{
	const struct profile_reason *x = a, *y = b;

	return compare_weights(x->weight, y->weight) ?: strcmp(x->name, y->name);
}

static void add_reason(struct profile *profile, struct profile_reason reason, struct weight weight)
{
	reason.weight = weight;
	if (weight.samples)
		*vec_add(&profile->reasons) = reason;
	weight_add(&profile->unresolved, weight);
}

/* Keywords and outer scopes may be left out. */
static bool type_has_name(const struct profile_type *type, const char *typed)
{
	const char *name = skip_keyword(type->name), *selected_type = skip_keyword(typed);
	size_t extra = strlen(name) - strlen(selected_type);

	return strlen(name) >= strlen(selected_type) && !strcmp(name + extra, selected_type) &&
	       (!extra || name[extra - 1] == ':');
}

static void find_selected_type(struct profile_builder *builder, const char *typed,
			       struct suggestions *near)
{
	const char *name = skip_keyword(typed);
	const char *scope = memrchr(name, ':', strcspn(name, "<"));
	struct profile *profile = builder->profile;

	near->input = scope ? scope + 1 : name;
	for (size_t i = 0; !builder->selected_type && i < profile->samples->files.nr; i++) {
		struct program *program = &profile->programs[i];

		if (!program->binary || !binary_get_dwarf(program->binary))
			continue;
		builder->selected_type = program_find_type(program, near);
		if (builder->selected_type)
			builder->selected_program = program;
	}
}

/* Hides the other types.  If none with samples has the name, it is a typedef or has none. */
static char *select_type(struct profile_builder *builder, const char *typed,
			 struct suggestions *near)
{
	char *hint __autofree = suggestions_format(near);
	struct profile *profile = builder->profile;
	u32 found = NO_TYPE;

	vec_for_each(type, &profile->types)
		profile->selected |= type_has_name(type, typed);
	if (!profile->selected && !builder->selected_type)
		return xasprintf("no sampled file has a type called '%s'%s", typed, hint);
	if (!profile->selected)
		found = get_type_index(builder, builder->selected_program, builder->selected_type);
	profile->selected = true;
	for (u32 i = 0; i < profile->types.nr; i++)
		profile->types.items[i].hidden = i != found &&
						 !type_has_name(&profile->types.items[i], typed);
	return NULL;
}

/* The vDSO and anonymous code have no types either, so they share the reason no_file. */
static void add_unattributed_reasons(struct profile *profile)
{
	const struct weight *weights = profile->samples->unattributed;

	for (size_t i = 0; i < ARRAY_SIZE(unattributed_meanings); i++) {
		struct profile_reason reason = { unattributed_names[i],
						 unattributed_meanings[i],
						 {} };
		struct weight weight = weights[i];

		if (i == UNATTRIBUTED_NO_FILE) {
			weight_add(&weight, weights[UNATTRIBUTED_VDSO]);
			weight_add(&weight, weights[UNATTRIBUTED_ANONYMOUS]);
		}
		add_reason(profile, reason, weight);
	}
}

void profile_init(struct profile *profile, struct samples *samples, struct binary *const *binaries)
{
	*profile = (struct profile){ .samples = samples, .total = samples_get_total(samples) };
	profile->programs = xcalloc(samples->files.nr, sizeof(*profile->programs));
	for (size_t i = 0; i < samples->files.nr; i++)
		profile->programs[i].binary = binaries[i];
	sites_sort(samples);
}

char *profile_build(struct profile *profile, struct samples *samples,
		    struct binary *const *binaries, const char *type)
{
	struct profile_builder builder = { .profile = profile };
	struct suggestions near = {};
	char *error;

	profile_init(profile, samples, binaries);
	if (type)
		find_selected_type(&builder, type, &near);
	builder.counted = xcalloc(samples->sites.nr, sizeof(*builder.counted));
	for (size_t i = 0; i < samples->sites.nr; i++) {
		progress_update(i, samples->sites.nr);
		if (!builder.counted[i])
			count_function(&builder, i);
	}

	add_unattributed_reasons(profile);
	for (size_t i = ACCESS_STATUS_RESOLVED + 1; i < NR_ACCESS_STATUSES; i++)
		add_reason(profile, reason_texts[i], builder.status_weights[i]);
	error = type ? select_type(&builder, type, &near) : NULL;
	profile_add_source_totals(profile, &builder.insn_weights);

	vec_sort(&profile->reasons, compare_reasons);
	vec_sort(&profile->types, compare_types);
	table_free(&builder.by_layout);
	table_free(&builder.by_hash);
	free(builder.insn_weights.items);
	free(builder.counted);
	return error;
}
