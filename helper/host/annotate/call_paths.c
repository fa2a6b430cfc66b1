// SPDX-License-Identifier: GPL-2.0
#include "host/annotate/call_paths.h"
#include "host/annotate/hotspots.h"
#include "host/annotate/source_totals.h"
#include "host/resolve/describe.h"

struct described_frames {
	struct sample_node_key key; /* without the parent */
	struct stack stack;
};

/* A frame without a symbol gets the name that the table of functions has for it. */
static char *format_unnamed_function(struct binary *binary, u64 offset)
{
	const struct function *function = NULL;
	u64 address;

	if (binary && binary_offset_to_address(binary, offset, &address))
		function = find_sampled_function(binary, address);
	return xstrdup(function ? function->name : UNKNOWN_FUNCTION);
}

static void describe_frames(struct stack *stack, const struct profile *profile,
			    struct sample_node_key key)
{
	struct binary *binary;

	if (key.file == NO_SAMPLE_FILE) {
		vec_add(&stack->frames)->function = xstrdup(get_pseudo_function_name(key.offset));
		return;
	}
	binary = profile->programs[key.file].binary;
	describe_location(stack, &(struct code_location){ key.offset, binary ? binary->fd : -1,
							  INNERMOST_INSTANCE });
	vec_for_each(frame, &stack->frames) {
		free(frame->binary);
		frame->binary = xstrdup(profile->samples->files.items[key.file].path);
		frame->function = frame->function ?: format_unnamed_function(binary, key.offset);
	}
}

static u32 get_child(struct call_paths *paths, u32 parent, const struct stack_frame *frame)
{
	struct path_key key = { parent,
				hash_string(hash_string(0, frame->function), frame->binary) };
	struct path_node *child = table_get(&paths->nodes, key);

	child->frame = frame;
	child->depth = paths->nodes.items[parent].depth + 1;
	return child - paths->nodes.items;
}

/* The lightest comes first. */
static int compare_nodes(const void *left, const void *right)
{
	const struct path_node *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_weights(b->total, a->total) ?:
						     strcmp(b->frame->function, a->frame->function);
}

static void link_children(struct call_paths *paths)
{
	struct path_node *nodes = paths->nodes.items;
	size_t count = paths->nodes.nr - 1;
	__autofree struct path_node **sorted = xcalloc(count, sizeof(void *));

	for (size_t i = count; i; i--) {
		weight_add(&nodes[i].total, nodes[i].self);
		weight_add(&nodes[nodes[i].key.parent].total, nodes[i].total);
		sorted[i - 1] = &nodes[i];
	}
	qsort(sorted, count, sizeof(void *), compare_nodes);
	for (size_t i = 0; i < count; i++) {
		struct path_node *parent = &nodes[sorted[i]->key.parent];

		sorted[i]->next_sibling = parent->first_child;
		parent->first_child = sorted[i] - nodes;
	}
}

void call_paths_build(struct call_paths *paths, const struct profile *profile)
{
	const struct samples *samples = profile->samples;
	/* By sample_node_key.parent, the path of that node's innermost frame. */
	__autofree u32 *path_indexes = xcalloc(samples->nodes.nr + 1, sizeof(u32));
	TABLE(struct described_frames) descriptions = {};

	*paths = (struct call_paths){ .frames = xcalloc(samples->nodes.nr, sizeof(struct stack)) };
	table_get(&paths->nodes, ((struct path_key){ .parent = UINT64_MAX }));
	for (size_t i = 0; i < samples->nodes.nr; i++) {
		struct sample_node_key key = samples->nodes.items[i].key;
		u32 path = path_indexes[key.parent];
		struct stack *stack;

		key.parent = 0;
		stack = &table_get(&descriptions, key)->stack;
		if (!stack->frames.nr)
			describe_frames(stack, profile, key);
		paths->frames[i] = *stack;
		for (size_t frame = stack->frames.nr; frame--;)
			path = get_child(paths, path, &stack->frames.items[frame]);
		path_indexes[i + 1] = path;
		weight_add(&paths->nodes.items[path].self, samples->nodes.items[i].weight);
	}
	link_children(paths);
	table_free(&descriptions);
}

const struct path_node *call_paths_next(const struct call_paths *paths,
					const struct path_node *node, bool descend)
{
	const struct path_node *root = paths->nodes.items;

	if (descend && node->first_child)
		return &root[node->first_child];
	while (node != root && !node->next_sibling)
		node = &root[node->key.parent];
	return node == root ? NULL : &root[node->next_sibling];
}
