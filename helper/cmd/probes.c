// SPDX-License-Identifier: GPL-2.0
/* The probes of a session: resolved here or read from a plan, and tied to its keys and counters. */
#include <unistd.h>

#include "cmd/formulas.h"
#include "cmd/host_commands.h"
#include "cmd/kernel_probes.h"
#include "cmd/probes.h"
#include "host/resolve/describe.h"
#include "lib/output.h"
#include "runtime/kernel/sites.h"
#include "runtime/plan/file.h"
#include "runtime/plan/verify.h"
#include "runtime/report/keys.h"

/* Opens @path as the unopened file of @plan that it matches.  Returns false if there is none. */
static bool bind_matching_file(struct plan *plan, const char *path)
{
	int fd = open_regular(path);

	if (fd < 0)
		return false;
	vec_for_each(file, &plan->files) {
		if (file->fd < 0 && !file->kernel && plan_file_matches(file, fd)) {
			file->fd = fd;
			return true;
		}
	}
	close(fd);
	return false;
}

/* Dies, naming the difference, unless @path has the build-id and code of @file. */
static void check_file_matches(const struct plan_file *file, const char *path)
{
	int fd = open_regular(path);

	if (fd < 0)
		die_errno("cannot open %s", path);
	plan_check_file(file, fd, path);
	close(fd);
}

/*
 * A board seldom has the program where the host had it.  So -x and the target's own executable
 * come before the paths in the plan, and a process in a container gets its own files.
 */
static void find_files(struct plan *plan, const struct options *options)
{
	__autofree char *executable = target_find_executable(&options->target);
	pid_t pid = target_get_pid(&options->target);

	vec_for_each(path, &options->paths) {
		if (bind_matching_file(plan, *path))
			continue;
		if (plan->files.nr)
			check_file_matches(&plan->files.items[0], *path);
		die("-x %s is not needed for any file of the plan; drop it", *path);
	}
	if (executable && bind_matching_file(plan, executable))
		executable[0] = '\0';
	vec_for_each(file, &plan->files) {
		__autofree char *namespace_path = xasprintf("/proc/%d/root/%s", pid, file->path);

		if (file->fd >= 0 || file->kernel ||
		    (pid && bind_matching_file(plan, namespace_path)))
			continue;
		if (executable && executable[0] &&
		    (!strcmp(get_basename(executable), get_basename(file->path)) ||
		     (plan->files.nr == 1 && access(file->path, F_OK))))
			check_file_matches(file, executable);
	}
}

static char *get_variable_keys(const char *by)
{
	__autofree char *copy = xstrdup(by ?: "");
	char *variables = xcalloc(strlen(copy) + 2, 1), *end = variables;

	for (char *rest = by ? copy : NULL; rest;) {
		const char *word = strsep(&rest, ",");

		if (parse_key(word) == PROBESTAT_KEY_VAR)
			end += sprintf(end, "%s,", word);
	}
	return variables;
}

static void load_saved(struct plan *plan, const struct options *options)
{
	if ((options->operands.nr && !has_only_kernel_functions(options, 0)) ||
	    options->kernel_images.nr || options->condition || options->copies || options->sysroot)
		die("with --plan, the probes, -k, --if, --copies and --sysroot are those given to\n"
		    "`probestat plan`; drop them here");
	plan_load(plan, options->plan);
	if (options->by) {
		__autofree char *planned = get_variable_keys(plan->by);
		__autofree char *requested = get_variable_keys(options->by);

		if (strcmp(planned, requested))
			die("--by %s has other variables than %s; give it to `probestat plan`",
			    options->by, options->plan);
	}
	find_files(plan, options);
	plan_bind_kernel_sites(plan);
	add_kernel_operands(plan, options);
}

static void parse_keys(const char *by, u32 keys[PROBESTAT_MAX_KEYS])
{
	__autofree char *copy = xstrdup(by ?: "");
	char *rest = by ? copy : NULL;

	for (size_t n = 0; rest; n++) {
		const char *word = strsep(&rest, ",");

		if (n == PROBESTAT_MAX_KEYS || !*word)
			die("--by takes one to %d keys with commas between them, not '%s'",
			    PROBESTAT_MAX_KEYS, by);
		keys[n] = parse_key(word);
		for (size_t i = 0; i < n; i++)
			if (keys[i] == keys[n] && keys[n] != PROBESTAT_KEY_VAR)
				die("--by has %s twice; give it once", word);
	}
}

/* The variables that are keys come first.  Statistics sum the other listed ones. */
static void sum_listed_variables(struct plan *plan, const struct options *options)
{
	struct probestat_config config = {};
	size_t key_count = 0;
	/* --slowest prints variables of any type.  So does trace, which can share stat's plan. */
	bool required = !options->plan && !options->slowest;

	probes_choose_keys(plan, options, &config);
	for (size_t i = 0; i < PROBESTAT_MAX_KEYS; i++)
		key_count += config.keys[i] == PROBESTAT_KEY_VAR;
	vec_for_each(probe, &plan->probes)
		for (size_t i = key_count; i < probe->vars.nr; i++)
			if (!probe->vars.items[i].hidden)
				sum_variable(probe, i, required);
}

/* --lines names the span of each line FILE:LINE. */
static bool has_line_spans(const struct plan *plan)
{
	vec_for_each(probe, &plan->probes) {
		const char *colon = strrchr(probe->name, ':');
		u64 line;

		if (probe->def.kind == PROBESTAT_PROBE_SPAN && colon && parse_u64(colon + 1, &line))
			return true;
	}
	return false;
}

static void check_options_used(const struct plan *plan, const struct options *options)
{
	if (options->lines && !has_line_spans(plan))
		die("--lines has no function to divide into lines; %s",
		    options->plan ? "give it to `probestat plan` too" :
				    "name one that has debug information, or drop it");
	if (options->max_groups && !options->by && !plan->by && !options->balance && !options->tree)
		die("--max-groups limits the rows of --by, --balance or --tree; "
		    "add one, or drop it");
	if (options->slowest &&
	    !vec_find(probe, &plan->probes, probe->def.kind == PROBESTAT_PROBE_SPAN))
		die("--slowest ranks calls and ranges, and every probe is a point; use trace");
	if (options->stack && vec_find(file, &plan->files, file->kernel))
		die("-g is for probes in user space; drop it, or use --by caller or --tree");
	if (options->command == CMD_PLAN && options->events.nr && !plan->counters.nr)
		die("plan takes events only for --if; give -e and --cpu-event on the board");
	if (options->balance && (plan->probes.nr != 2 || !plan->probes.items[0].vars.nr ||
				 !plan->probes.items[1].vars.nr))
		die("--balance takes two probes with a variable each, as in 'get obj' 'put obj'");
}

void probes_load(struct plan *plan, const struct options *options)
{
	u32 keys[PROBESTAT_MAX_KEYS];

	/* First, so that a bad list is not taken for a missing variable. */
	parse_keys(options->by, keys);
	if (options->plan)
		load_saved(plan, options);
	else if (options->operands.nr)
		build_plan_from_options(plan, options);
	else
		die("there is no probe; name a function, as in `probestat %s main -- ./prog`,\n"
		    "or find the hot ones with `probestat profile -- ./prog`",
		    command_specs[options->command].name);

	check_options_used(plan, options);
	if (options->command == CMD_STAT || options->command == CMD_START)
		sum_listed_variables(plan, options);
	formulas_bind_plan(plan, options, NULL);
	vec_for_each(probe, &plan->probes)
		if ((options->target.all || target_is_restricted(&options->target)) &&
		    (probe->def.kind == PROBESTAT_PROBE_BEGIN ||
		     probe->def.kind == PROBESTAT_PROBE_END))
			die("%s cannot be used with -a, -C or -G; use just -p, or launch a command",
			    probe->name);
}

int probes_show(const struct options *options)
{
	static struct plan plan;
	struct output *out;

	if (options->plan)
		die("--dry-run shows how probes resolve; give it to `probestat plan`");
	probes_load(&plan, options);
	out = output_open(options->output, STDOUT_FILENO);
	resolve_print_sites(&plan, out->file);
	output_close(out);
	return 0;
}

void probes_choose_keys(const struct plan *plan, const struct options *options,
			struct probestat_config *config)
{
	if (!options->balance) {
		parse_keys(options->by ?: plan->by, config->keys);
		return;
	}
	config->keys[0] = PROBESTAT_KEY_VAR;
	config->keys[1] = PROBESTAT_KEY_CALLER;
}

static size_t find_counter_index(const struct counters *counters, const char *name)
{
	for (size_t i = 0; i < counters->nr; i++)
		if (!strcmp(counters->names[i], name))
			return i;
	die("--if needs the event '%s'; add it to -e", name);
}

void probes_bind_counters(struct plan *plan, const struct counters *counters)
{
	vec_for_each(fetch, &plan->fetch)
		if (fetch->op == PROBESTAT_FETCH_COUNTER)
			fetch->arg = find_counter_index(counters, plan->counters.items[fetch->arg]);
}
