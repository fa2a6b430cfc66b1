// SPDX-License-Identifier: GPL-2.0
#include "host/annotate/hotspots.h"
#include "host/annotate/source_totals.h"
#include "host/cfg/stub.h"
#include "host/dwarf/function.h"
#include "host/elf/imports.h"
#include "host/elf/symbol_name.h"
#include "host/resolve/files.h"

#define DEFAULT_PLT_ENTRY_SIZE 16

/* Unwind data describes a whole PLT as one function.  Returns the entry at @address, or NULL. */
static const struct function *create_plt_function(struct binary *binary, u64 address)
{
	GElf_Shdr header;
	const char *section = binary_find_section(binary, address, &header), *import;
	__autofree char *path = NULL;
	struct function *function;

	if (!section || strncmp(section, ".plt", 4) || !arch_find(binary->machine))
		return NULL;
	address -= (address - header.sh_addr) % (header.sh_entsize ?: DEFAULT_PLT_ENTRY_SIZE);
	import = binary_find_import(binary, stub_get_got_slot(binary, address));
	path = import ? get_symbol_path(binary, import) : xstrdup("*");
	function = xcalloc(1, sizeof(*function));
	function->name = xasprintf("%s" PLT_SUFFIX, path);
	function->entry = import ? address : header.sh_addr;
	return function;
}

const struct function *find_sampled_function(struct binary *binary, u64 address)
{
	const struct function *function = binary_find_function(binary, address);

	if (function && !function->anonymous)
		return function;
	return create_plt_function(binary, address) ?: function;
}

const char *get_pseudo_function_name(unsigned int kind)
{
	static const char *const names[NR_MARKERS] = {
		[UNATTRIBUTED_KERNEL] = "[kernel]",
		[UNATTRIBUTED_NO_FILE] = "[unreadable file]",
		[UNATTRIBUTED_MAPS_LOST] = "[mappings lost]",
		[UNATTRIBUTED_FETCH] = "[instruction fetch]",
		[UNATTRIBUTED_VDSO] = "[vdso]",
		[UNATTRIBUTED_ANONYMOUS] = "[anonymous]",
		[MARKER_TRUNCATED] = "[truncated]",
		[MARKER_OVERFLOW] = "[overflow]",
	};

	return names[kind];
}

static void add_pseudo_functions(struct profile *profile)
{
	for (size_t i = 0; i < NR_UNATTRIBUTED; i++) {
		struct source_total total = { .binary = get_pseudo_function_name(i),
					      .weight = profile->samples->unattributed[i] };

		if (!total.weight.samples)
			continue;
		*vec_add(&profile->files) = total;
		total.function = xstrdup(total.binary);
		*vec_add(&profile->functions) = total;
	}
}

/* The sites are sorted by file.  A path that was mapped in several versions gets one row. */
static struct source_total *get_file_total(struct profile *profile, u32 file)
{
	const char *path = profile->samples->files.items[file].path;
	struct source_total *total = vec_find(known, &profile->files, !strcmp(known->binary, path));

	total = total ?: vec_add(&profile->files);
	total->binary = path;
	return total;
}

void hotspots_build(struct profile *profile, struct samples *samples,
		    struct binary *const *binaries)
{
	struct source_total *file_total = NULL;
	insn_weight_vec insn_weights = {};

	profile_init(profile, samples, binaries);
	/* Probes and stack frames then resolve with the debug files that were found for these. */
	for (size_t i = 0; i < samples->files.nr; i++)
		if (binaries[i])
			cache_binary(binaries[i]);
	add_pseudo_functions(profile);
	vec_for_each(site, &samples->sites) {
		struct binary *binary = binaries[site->key.file];

		if (!file_total || site->key.file != site[-1].key.file)
			file_total = get_file_total(profile, site->key.file);
		weight_add(&file_total->weight, site->weight);
		*vec_add(&insn_weights) = (struct insn_weight){
			.address = site->key.address,
			.function = binary ? find_sampled_function(binary, site->key.address) :
					     NULL,
			.file = site->key.file,
			.type = NO_TYPE,
			.weight = site->weight,
		};
	}
	profile_add_source_totals(profile, &insn_weights);
	source_totals_sort(&profile->files);
	free(insn_weights.items);
}
