// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "host/report_reader/symbolise.h"
#include "host/resolve/describe.h"
#include "host/resolve/files.h"
#include "runtime/report/raw_callers.h"
#include "runtime/report/keys.h"
#include "runtime/report/slowest.h"

struct known_build {
	char *build_id;
	struct binary *binary; /* NULL if it was not found */
	bool is_unused; /* it is from -x, and no frame has had its build-id */
};

struct symboliser {
	struct request request;
	VEC(struct known_build) builds;
	struct plan plan; /* only the entries of probes, for the search for tail calls */
};

struct renamed_caller {
	u32 probe;
	char *old_text;
	char *new_text;
};

typedef VEC(struct renamed_caller) rename_vec;

static void add_path(struct symboliser *symboliser, const char *path)
{
	struct binary *binary = resolve_binary(&symboliser->request, path);

	if (!binary->build_id)
		die("%s has no build-id, by which a saved frame finds its file; "
		    "link with -Wl,--build-id, and measure again",
		    path);
	*vec_add(&symboliser->builds) = (struct known_build){ xstrdup(binary->build_id), binary,
							      true };
}

static struct binary *search_sysroot(const struct request *request, const struct stack_frame *frame)
{
	int fd = request->sysroot && frame->binary && frame->binary[0] == '/' ?
			 open_in_root(request->sysroot, frame->binary) :
			 -1;
	bool is_loadable = fd >= 0 && binary_is_loadable(fd);
	struct binary *binary;

	if (fd >= 0)
		close(fd);
	if (!is_loadable)
		return NULL;
	binary = resolve_binary(request, frame->binary);
	return !strcmp(binary->build_id ?: "", frame->build_id) ? binary : NULL;
}

static struct binary *find_binary(struct symboliser *symboliser, const struct stack_frame *frame)
{
	struct known_build *build;

	if (!frame->build_id)
		return NULL;
	build = vec_find(each, &symboliser->builds, !strcmp(each->build_id, frame->build_id));
	if (!build) {
		build = vec_add(&symboliser->builds);
		build->build_id = xstrdup(frame->build_id);
		build->binary = search_sysroot(&symboliser->request, frame);
		if (!build->binary && symboliser->request.sysroot)
			print_notice("%s has no %s with build-id %s; give that file with -x",
				     symboliser->request.sysroot, frame->binary ?: "file",
				     frame->build_id);
	}
	build->is_unused = false;
	return build->binary;
}

/* Appends the frames at the offset of @frame to @stack.  Returns false if they tell no more. */
static bool describe_frame(struct symboliser *symboliser, const struct stack_frame *frame,
			   struct stack *stack)
{
	struct binary *binary = find_binary(symboliser, frame);
	size_t first = stack->frames.nr;

	if (!binary)
		return false;
	describe_location(stack,
			  &(struct code_location){ frame->offset, binary->fd, frame->instance });
	if (!stack->frames.items[first].function) {
		while (stack->frames.nr > first)
			frame_free(&stack->frames.items[--stack->frames.nr]);
		return false;
	}
	for (size_t i = first; i < stack->frames.nr; i++) {
		free(stack->frames.items[i].binary);
		stack->frames.items[i].binary = xstrdup_or_null(frame->binary);
	}
	return true;
}

static void symbolise_stack(struct symboliser *symboliser, struct stack *stack)
{
	struct stack old = *stack;

	stack->frames = (typeof(stack->frames)){};
	vec_for_each(frame, &old.frames) {
		if (describe_frame(symboliser, frame, stack))
			frame_free(frame);
		else
			*vec_add(&stack->frames) = *frame;
	}
	free(old.frames.items);
}

/* Adds to symboliser->plan a file for each entry of a probe in @report that has callers. */
static void add_entries(struct symboliser *symboliser, const struct report *report)
{
	vec_for_each(caller, &report->raw_callers) {
		vec_for_each(entry, &caller->entries.frames) {
			struct binary *binary = find_binary(symboliser, entry);
			struct plan_file *file;

			if (!binary)
				continue;
			file = vec_add(&symboliser->plan.files);
			file->fd = binary->fd;
			*vec_add(&file->sites) = (struct probestat_site){ .offset = entry->offset,
									  .nr_actions = 1 };
			*vec_add(&file->actions) = (struct probestat_action){
				.kind = PROBESTAT_ACTION_ENTER,
				.probe = caller->probe,
			};
		}
	}
}

/* The text that the full helper would have given @caller, or NULL if its file is not found. */
static char *format_caller(struct symboliser *symboliser, const struct raw_caller *caller)
{
	struct binary *binary = find_binary(symboliser, &caller->frame);
	u64 key = caller->frame.offset | (caller->is_jump ? PROBESTAT_CALLER_JUMP : 0);

	if (caller->frame.instance != INNERMOST_INSTANCE)
		key |= PROBESTAT_CALLER_INLINED | (u64)(u16)caller->frame.instance << 32;
	return binary ? resolve_caller(&symboliser->plan, caller->probe, binary->fd, key) : NULL;
}

static int compare_old_texts(const void *left, const void *right)
{
	const struct renamed_caller *a = left, *b = right;

	return compare_u64(a->probe, b->probe) ?: strcmp(a->old_text, b->old_text);
}

static int compare_new_texts(const void *left, const void *right)
{
	const struct renamed_caller *a = left, *b = right;

	return compare_u64(a->probe, b->probe)		?:
		       strcmp(a->new_text, b->new_text) ?:
							  strcmp(a->old_text, b->old_text);
}

/* @renames is sorted by compare_old_texts(). */
static void rename_keys(struct report *report, const rename_vec *renames, size_t index)
{
	vec_for_each(probe, &report->probes) {
		vec_for_each(group, &probe->groups) {
			struct report_key *key = &group->keys[index];
			const struct renamed_caller lookup = {
				.probe = probe - report->probes.items,
				.old_text = key->text ?: "",
			};
			const struct renamed_caller *found = bsearch(&lookup, renames->items,
								     renames->nr, sizeof(lookup),
								     compare_old_texts);

			if (found) {
				free(key->text);
				key->text = xstrdup(found->new_text);
			}
		}
	}
}

static void symbolise_callers(struct symboliser *symboliser, struct report *report)
{
	rename_vec renames = {};
	size_t kept = 0;

	vec_for_each(caller, &report->raw_callers) {
		char *text = format_caller(symboliser, caller);

		if (!text) {
			report->raw_callers.items[kept++] = *caller;
			continue;
		}
		*vec_add(&renames) = (struct renamed_caller){ caller->probe, xstrdup(caller->text),
							      text };
		raw_caller_free(caller);
	}
	report->raw_callers.nr = kept;
	if (!renames.nr)
		return;

	/* Saved percentiles cannot be added, so two calls on one line keep their two rows. */
	vec_sort(&renames, compare_new_texts);
	for (struct renamed_caller *each = &renames.items[renames.nr - 1]; each > renames.items;
	     each--)
		if (each->probe == each[-1].probe && !strcmp(each->new_text, each[-1].new_text) &&
		    compare_old_texts(each, each - 1))
			append_format(&each->new_text, " ", "(%s)", each->old_text);
	vec_sort(&renames, compare_old_texts);

	for (size_t i = 0; i < report->nr_keys; i++)
		if (!strcmp(report->keys[i], builtin_key_names[PROBESTAT_KEY_CALLER]))
			rename_keys(report, &renames, i);
	vec_for_each(each, &renames) {
		free(each->old_text);
		free(each->new_text);
	}
	free(renames.items);
}

void saved_symbolise(struct saved *saved, const char *const *paths, size_t path_count,
		     const char *sysroot)
{
	struct symboliser symboliser = { .request.sysroot = sysroot };

	if (sysroot && access(sysroot, X_OK))
		die_errno("cannot use --sysroot %s", sysroot);
	for (size_t i = 0; i < path_count; i++)
		add_path(&symboliser, paths[i]);
	vec_for_each(report, &saved->reports)
		add_entries(&symboliser, report);
	vec_for_each(report, &saved->reports) {
		symbolise_callers(&symboliser, report);
		vec_for_each(probe, &report->probes)
			vec_for_each(call, &probe->slowest)
				symbolise_stack(&symboliser, &call->stack);
	}
	vec_for_each(build, &symboliser.builds) {
		if (build->is_unused)
			die("%s has no stack or caller to symbolise in %s, whose build-id is %s;\n"
			    "give the build that was measured, or drop that -x",
			    saved->name, build->binary->path, build->build_id);
		free(build->build_id);
	}
	free(symboliser.builds.items);
	vec_for_each(file, &symboliser.plan.files) {
		free(file->sites.items);
		free(file->actions.items);
	}
	free(symboliser.plan.files.items);
}
