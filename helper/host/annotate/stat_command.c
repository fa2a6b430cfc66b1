// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "host/annotate/hotspots.h"
#include "host/annotate/stat_command.h"
#include "host/elf/debug_file.h"
#include "host/resolve/files.h"
#include "host/resolve/source_function.h"
#include "lib/format.h"

#define MAX_PROBES 5
#define MAX_CANDIDATES 10
/* A function needs this fraction of the weight of the hottest one that can be probed. */
#define MIN_RELATIVE_WEIGHT 0.05
/* Probes on the hottest functions can slow a running service by orders of magnitude. */
#define OVERHEAD_OPTION "--max-overhead 5%"
#define PLAN_FILE "hottest.plan"

struct candidate {
	struct binary *binary;
	const struct function *function;
	const char *sysroot;
	const char *target_path;
	char *label; /* the probe's text */
};

typedef VEC(struct candidate) candidate_vec;

static bool is_plain_word(const char *word)
{
	for (const char *c = word; *c; c++)
		if (!isalnum((u8)*c) && !strchr("%+,-./:=@_", *c))
			return false;
	return *word && *word != '=';
}

/* Appends @word, quoted so that a shell reads it as one argument. */
static void append_word(char **command, const char *word)
{
	__autofree char *visible = escape_controls(word), *quoted = NULL;
	bool has_controls = strcmp(visible, word);
	size_t length;
	FILE *out;

	if (is_plain_word(word)) {
		append_format(command, " ", "%s", word);
		return;
	}
	out = open_memory_stream(&quoted, &length);
	fputs(has_controls ? "$'" : "'", out);
	for (const u8 *c = (const u8 *)word; *c; c++) {
		if (has_controls && (*c < ' ' || *c >= 0x7f || *c == '\\' || *c == '\''))
			fprintf(out, "\\%03o", *c);
		else if (*c == '\'')
			fputs("'\\''", out);
		else
			fputc(*c, out);
	}
	fputc('\'', out);
	fclose(out);
	append_format(command, " ", "%s", quoted);
}

/* The label tells the function from overloads, and from static functions of the same name. */
static char *find_label(struct binary *binary, const struct function *function)
{
	__autofree char *path = get_symbol_path(binary, function->name);
	struct source_functions functions = source_functions_find(binary, path, NULL);
	char *label = NULL;

	vec_for_each(source, &functions)
		if (!label &&
		    vec_find(copy, &source->copies, !copy->inlined && copy->function == function))
			label = xstrdup(source->label);
	source_functions_free(&functions);
	return label ?: xstrdup(function->name);
}

/* Sets the label of the candidate, and dies if stat would refuse it. */
static void resolve_candidate(void *context)
{
	struct candidate *candidate = context;
	__autofree char *path = xasprintf("/proc/self/fd/%d", candidate->binary->fd);
	struct probe_request probe = { .file = path };
	struct request request = { .probes = { &probe, 1, 1 }, .sysroot = candidate->sysroot };
	struct plan plan = {};

	candidate->label = find_label(candidate->binary, candidate->function);
	probe.text = candidate->label;
	resolve_plan(&plan, &request);
}

static bool has_option(const struct samples *samples, const char *option)
{
	vec_for_each(argument, &samples->stat_arguments) {
		if (!strcmp(*argument, "--"))
			break;
		if (!strcmp(*argument, option))
			return true;
	}
	return false;
}

/* With a running process, stat finds its files by the paths that it mapped. */
static bool is_attached(const struct samples *samples)
{
	return has_option(samples, "-p") || has_option(samples, "-t");
}

static bool is_at_own_path(const struct binary *binary)
{
	struct stat status;

	return !stat(binary->path, &status) && is_open_as(binary->fd, &status);
}

static candidate_vec select_candidates(struct stat_command *command, const struct profile *profile,
				       bool is_saved, const char *sysroot)
{
	bool needs_path = !is_saved && !is_attached(profile->samples);
	candidate_vec selected = {};
	double min_period = 0;
	size_t tried_count = 0;

	vec_for_each(total, &profile->functions) {
		struct candidate candidate = { .function = total->code,
					       .sysroot = sysroot,
					       .target_path = total->binary };
		const char *refusal = NULL;

		if (!total->code || strstr(total->code->name, PLT_SUFFIX))
			continue;
		if (selected.nr == MAX_PROBES || tried_count++ == MAX_CANDIDATES ||
		    (double)total->weight.period < min_period)
			break;
		candidate.binary = profile->programs[total->file].binary;
		if (needs_path && !is_at_own_path(candidate.binary))
			refusal = "its file is no longer at the path that was mapped";
		else if (selected.nr &&
			 selected.items->binary->machine != candidate.binary->machine)
			refusal = "it is for another architecture than the hottest function";
		else if (!try_call(resolve_candidate, &candidate))
			refusal = strstr(die_message, ": ") ? strstr(die_message, ": ") + 2 :
							      die_message;
		if (refusal) {
			*vec_add(&command->refusals) = xasprintf("%s: %.*s", total->function,
								 (int)strcspn(refusal, "\n"),
								 refusal);
			continue;
		}
		min_period = min_period ?: MIN_RELATIVE_WEIGHT * (double)total->weight.period;
		/* The clones of a function are one probe. */
		if (!vec_find(other, &selected,
			      other->binary == candidate.binary &&
				      !strcmp(other->label, candidate.label)))
			*vec_add(&selected) = candidate;
	}
	return selected;
}

/* Appends "-x FILE PROBE..." for each file, or with @for_board only "-x FILE" as it is there. */
static void append_probes(char **command, const candidate_vec *candidates, bool for_board)
{
	vec_for_each(first, candidates) {
		const char *path = for_board ? first->target_path : first->binary->path;
		__autofree char *qualified = xasprintf("%s%s", strchr(path, '/') ? "" : "./", path);

		if (vec_find(other, candidates, other->binary == first->binary) != first)
			continue;
		append_word(command, "-x");
		append_word(command, qualified);
		vec_for_each(other, candidates)
			if (!for_board && other->binary == first->binary)
				append_word(command, other->label);
	}
}

void stat_command_build(struct stat_command *command, const struct profile *profile, bool is_saved,
			const char *sysroot)
{
	const struct samples *samples = profile->samples;
	char **resolving = is_saved ? &command->plan : &command->stat;
	candidate_vec candidates;

	*command = (struct stat_command){};
	candidates = select_candidates(command, profile, is_saved, sysroot);
	if (!candidates.nr)
		return;
	command->stat = xstrdup(is_saved ? "probestat stat --plan " PLAN_FILE : "probestat stat");
	if (is_saved) {
		command->plan = xstrdup("probestat plan -o " PLAN_FILE);
		append_probes(&command->stat, &candidates, true);
	}
	if (is_attached(samples) || has_option(samples, "-a")) {
		append_format(&command->stat, " ", "%s", OVERHEAD_OPTION);
		if (is_saved)
			append_format(&command->plan, " ", "%s", OVERHEAD_OPTION);
	}
	if (sysroot) {
		append_word(resolving, "--sysroot");
		append_word(resolving, sysroot);
	}
	append_probes(resolving, &candidates, false);
	vec_for_each(argument, &samples->stat_arguments)
		append_word(&command->stat, *argument);
	/* A file of format 1 does not say what was sampled. */
	if (!samples->stat_arguments.nr)
		append_format(&command->stat, " ", "-- COMMAND");
	vec_for_each(candidate, &candidates)
		free(candidate->label);
	free(candidates.items);
}
