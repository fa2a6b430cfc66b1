// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "host/annotate/print_paths.h"
#include "lib/columns.h"
#include "lib/folded_frame.h"
#include "lib/format.h"

#define MIN_PERCENT 1
/* A deeper node is indented no further, and shows its depth as a number. */
#define MAX_INDENT_DEPTH 32

static void add_path_row(struct columns *table, const struct path_node *node, double total)
{
	const struct stack_frame *frame = node->frame;
	__autofree char *label = xasprintf("%*s", 2 * (int)MIN(node->depth - 1, MAX_INDENT_DEPTH),
					   "");

	columns_add(table, format_percent((double)node->total.period / total).text);
	columns_add(table, node->self.samples ?
				   format_percent((double)node->self.period / total).text :
				   "");
	columns_add(table, format_count(node->total.samples).text);
	if (node->depth - 1 > MAX_INDENT_DEPTH)
		append_format(&label, "", "[%u] ", node->depth);
	append_format(&label, "", "%s", frame->function);
	if (frame->inlined)
		append_format(&label, " ", "(inlined)");
	else if (frame->binary)
		append_format(&label, " ", "(%s)", get_basename(frame->binary));
	columns_end_row_with(table, label);
}

void call_paths_print_text(FILE *out, const struct profile *profile, const struct call_paths *paths)
{
	const struct path_node *root = paths->nodes.items;
	struct columns table = { .align = "rrrl" };
	size_t hidden_count = paths->nodes.nr - 1;
	bool is_shown = true;

	if (!root->total.period)
		return;
	fputc('\n', out);
	columns_add(&table, "total");
	columns_add(&table, "self");
	columns_add(&table, "samples");
	columns_end_row_with(&table, "call path");
	for (const struct path_node *node = root;
	     (node = call_paths_next(paths, node, is_shown));) {
		is_shown = 100 * (double)node->total.period >=
			   MIN_PERCENT * (double)root->total.period;
		if (is_shown)
			add_path_row(&table, node, (double)root->total.period);
		hidden_count -= is_shown;
	}
	columns_print(&table, out);
	if (hidden_count)
		fprintf(out,
			"Hidden: %s paths, each under %d%%. --folded and --json have them all.\n",
			format_count(hidden_count).text, MIN_PERCENT);
	if (profile->samples->frame_pointer_stacks)
		fprintf(out,
			"%s stacks follow frame pointers, which skip functions that have none.\n",
			format_count(profile->samples->frame_pointer_stacks).text);
}

void call_paths_print_folded(FILE *out, const struct call_paths *paths)
{
	__autofree char **names = xcalloc(paths->nodes.nr, sizeof(*names)); /* by depth */

	for (const struct path_node *node = paths->nodes.items;
	     (node = call_paths_next(paths, node, true));) {
		free(names[node->depth]);
		names[node->depth] = escape_folded_frame(node->frame->function);
		if (!node->self.period)
			continue;
		for (u32 depth = 1; depth <= node->depth; depth++)
			fprintf(out, "%s%c", names[depth], depth < node->depth ? ';' : ' ');
		fprintf(out, "%llu\n", node->self.period);
	}
	for (size_t i = 0; i < paths->nodes.nr; i++)
		free(names[i]);
}

static int compare_nodes(const void *left, const void *right)
{
	const struct sample_node *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_weights(a->weight, b->weight) ?: (a > b) - (a < b);
}

void call_paths_print_json(struct json_writer *json, const struct profile *profile,
			   const struct call_paths *paths)
{
	const struct samples *samples = profile->samples;
	VEC(const struct sample_node *) leaves = {};

	vec_for_each(node, &samples->nodes)
		if (node->weight.samples)
			*vec_add(&leaves) = node;
	vec_sort(&leaves, compare_nodes);
	json_write_u64(json, "frame_pointer_stacks", samples->frame_pointer_stacks);
	json_begin_array(json, "stacks");
	vec_for_each(leaf, &leaves) {
		json_begin_object(json, NULL);
		json_write_u64(json, "samples", (*leaf)->weight.samples);
		json_write_u64(json, "period", (*leaf)->weight.period);
		json_begin_array(json, "stack");
		for (u32 next = *leaf - samples->nodes.items + 1; next;
		     next = samples->nodes.items[next - 1].key.parent)
			vec_for_each(frame, &paths->frames[next - 1].frames)
				frame_print_json(json, frame);
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
	free(leaves.items);
}
