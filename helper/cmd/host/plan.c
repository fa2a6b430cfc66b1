// SPDX-License-Identifier: GPL-2.0
/* plan: resolves probes where the debug information is, for a machine that has none. */
#include <unistd.h>

#include "cmd/formulas.h"
#include "cmd/host/plan.h"
#include "cmd/host_commands.h"
#include "cmd/probes.h"
#include "host/resolve/syntax.h"
#include "lib/input.h"
#include "lib/output.h"
#include "lib/proc_maps.h"
#include "runtime/plan/file.h"
#include "runtime/plan/verify.h"

#define MAX_LISTED_REFUSALS 10

static void add_implied_variable(void *context, const char *pattern, const char *name)
{
	struct request *request = context;

	*vec_add(&request->implied) = (struct implied_request){ xstrdup_or_null(pattern),
								xstrdup(name) };
}

struct request build_request_from_options(const struct options *options)
{
	struct request request = {
		.executable = target_find_executable(&options->target),
		.pid = target_get_pid(&options->target),
		.sysroot = options->sysroot,
		.by = options->by,
		.condition = options->condition,
		.events = (const char *const *)options->event_names.items,
		.nr_events = options->event_names.nr,
		.lines = options->lines,
		.copies = options->copies,
		.kernel_functions = options->kernel_functions,
		.kernel_images = { options->kernel_images.items, options->kernel_images.nr },
		.offline = options->command == CMD_PLAN,
		.traces = options->command == CMD_TRACE || options->command == CMD_PLAN,
		.independent_probes = options->max_calls || options->max_overhead,
	};

	vec_for_each(operand, &options->operands)
		*vec_add(&request.probes) = (struct probe_request){ operand->text,
								    operand->file.path,
								    operand->file.kernel };
	formulas_list_variables(options, add_implied_variable, &request);
	return request;
}

void request_free(struct request *request)
{
	free((char *)request->executable);
	free(request->probes.items);
	vec_for_each(implied, &request->implied) {
		free(implied->pattern);
		free(implied->variable);
	}
	free(request->implied.items);
}

/* A range and a marker have one row, whatever the number of copies. */
static void check_copies_used(const struct options *options)
{
	bool used = false;

	vec_for_each(operand, &options->operands) {
		struct probe probe;

		probe_parse(&probe, operand->text);
		used |= !probe.range && probe.from.kind != POINT_MARKER &&
			probe.from.kind != POINT_BEGIN && probe.from.kind != POINT_END;
		probe_free(&probe);
	}
	if (!used)
		die("--copies applies to functions and lines, and no probe is one; drop it");
}

/* Dies if a process or thread in @ids runs another file than @executable, which @first runs. */
static void check_same_executable(const id_list *ids, pid_t first, const struct stat *executable)
{
	vec_for_each(id, ids) {
		__autofree char *link = xasprintf("/proc/%d/exe", *id);
		struct stat other;

		if (!stat(link, &other) && !is_same_inode(&other, executable))
			die("%d and %d run different executables, but only one would be probed;\n"
			    "name each before its probes: -x /proc/%d/exe PROBE... -x %s PROBE...",
			    first, *id, first, link);
	}
}

/* A probe without -x defaults to the executable of the first target, so all must share it. */
static void check_default_executable(const struct plan *plan, const struct request *request,
				     const struct target *target)
{
	struct stat executable;

	if (!request->pid || !request->probes.nr || request->probes.items[0].file ||
	    stat(request->executable, &executable))
		return;
	vec_for_each(file, &plan->files) {
		if (is_open_as(file->fd, &executable)) {
			check_same_executable(&target->pids, request->pid, &executable);
			check_same_executable(&target->tids, request->pid, &executable);
		}
	}
}

/* Whether a file of @plan has the inode number @inode.  Device numbers differ on overlayfs. */
static bool plan_has_inode(const struct plan *plan, u64 inode)
{
	struct stat status;

	return vec_find(file, &plan->files, !fstat(file->fd, &status) && status.st_ino == inode);
}

/* Whether some -x gives the path of a file called @name, and so says which one is meant. */
static bool is_given_by_path(const struct options *options, const char *name)
{
	vec_for_each(path, &options->paths) {
		__autofree char *real_path = realpath(*path, NULL);

		if (strchr(*path, '/') && !strcmp(get_basename(real_path ?: *path), name))
			return true;
	}
	return false;
}

/*
 * A library without a path is looked up in the first target.  Dies if a process or thread in @ids
 * maps a file that only has the name of one in @plan.
 */
static void check_same_libraries(const struct plan *plan, const struct options *options,
				 const id_list *ids)
{
	pid_t first = target_get_pid(&options->target);

	vec_for_each(id, ids) {
		code_mapping_vec mappings = {};

		if (*id == first || !read_code_mappings(*id, &mappings))
			continue;
		vec_for_each(mapping, &mappings) {
			const char *name = get_basename(mapping->path);

			if (vec_find(file, &plan->files, !strcmp(get_basename(file->path), name)) &&
			    !plan_has_inode(plan, mapping->inode) &&
			    !is_given_by_path(options, name))
				die("%d maps another %s than %d, but only one would be probed;\n"
				    "give each by its path, as in -x /proc/%d/root%s PROBE...",
				    *id, name, first, *id, mapping->path);
		}
		free_code_mappings(&mappings);
	}
}

void build_plan_from_options(struct plan *plan, const struct options *options)
{
	struct request request;

	if (options->copies)
		check_copies_used(options);
	request = build_request_from_options(options);
	resolve_plan(plan, &request);
	check_default_executable(plan, &request, &options->target);
	check_same_libraries(plan, options, &options->target.pids);
	check_same_libraries(plan, options, &options->target.tids);
	request_free(&request);
}

/* The plan keeps refused probes, but the user should learn of them before it is on a board. */
static void print_refusals(const struct plan *plan)
{
	size_t count = 0;

	vec_for_each(probe, &plan->probes)
		if (probe->refusal && count++ < MAX_LISTED_REFUSALS)
			print_notice("%s is refused: %s", probe->name, probe->refusal);
	if (count > MAX_LISTED_REFUSALS)
		print_notice("%zu of %zu probes are refused; --dry-run lists them all", count,
			     plan->probes.nr);
}

int cmd_plan(const struct options *options)
{
	static struct plan plan;
	struct output *out;

	if (!options->operands.nr)
		die("there is no probe; name one, as in `probestat plan -o FILE -x ./prog main`");
	if (!options->output)
		die("plan needs a file to write; give -o FILE, or --dry-run to see the sites");
	out = output_open(options->output, STDOUT_FILENO);
	probes_load(&plan, options);
	vec_for_each(file, &plan.files) {
		if (file->by_address || file->module)
			continue;
		file->checksum = plan_compute_checksum(file->fd, file->path);
		input_check_unmodified(file->fd, file->path);
	}
	plan_save(&plan, out->file);
	output_close(out);
	print_refusals(&plan);
	return 0;
}
