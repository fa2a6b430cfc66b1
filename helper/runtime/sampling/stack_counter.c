// SPDX-License-Identifier: GPL-2.0
#include "runtime/sampling/stack_counter.h"

/* This bounds the recorder's memory at about 20 MiB. */
#define MAX_NODES (1 << 19)

static bool locate_in_maps(void *context, u64 address, struct code_location *location)
{
	struct stack_counter *counter = context;
	struct sample_node_key key = maps_find_frame(counter->maps, counter->sample, address);

	if (key.file == NO_SAMPLE_FILE)
		return false;
	location->fd = counter->maps->samples->files.items[key.file].fd;
	location->offset = key.offset;
	return true;
}

static struct sample_node_key get_frame(struct stack_counter *counter,
					const struct code_location *location)
{
	const struct samples *samples = counter->maps->samples;
	const struct sample_file *file;

	if (location->fd < 0)
		return maps_find_frame(counter->maps, counter->sample, location->offset);
	file = vec_find(each, &samples->files, each->fd == location->fd);
	return (struct sample_node_key){ .file = file - samples->files.items,
					 .offset = location->offset };
}

/* Advances *@node, an index plus one, to its child for @frame.  Returns false at MAX_NODES. */
static bool descend_to_frame(struct samples *samples, u32 *node, struct sample_node_key frame)
{
	struct sample_node *child;

	frame.parent = *node;
	child = samples->nodes.nr < MAX_NODES ? table_get(&samples->nodes, frame) :
						table_find(&samples->nodes, frame);
	if (child)
		*node = child - samples->nodes.items + 1;
	return child;
}

static struct sample_node_key make_marker(u64 marker)
{
	return (struct sample_node_key){ .file = NO_SAMPLE_FILE, .offset = marker };
}

void count_stack(struct stack_counter *counter, const struct probestat_sample *sample,
		 enum unattributed_reason reason)
{
	const struct probestat_stack *stack = item_get_stack(&sample->item, sizeof(*sample));
	struct unwinder unwinder = { locate_in_maps, counter, counter->step };
	struct backtrace *backtrace = &counter->backtrace;
	struct samples *samples = counter->maps->samples;
	bool fits = true;
	u32 node = 0;

	counter->sample = sample;
	/* A kernel thread has no user stack. */
	if (stack) {
		unwind_stack(&unwinder, stack, backtrace);
		samples->frame_pointer_stacks += backtrace->frame_pointers;
	} else {
		backtrace->locations.nr = 0;
		backtrace->truncated = reason != UNATTRIBUTED_KERNEL;
	}
	if (backtrace->truncated)
		fits = descend_to_frame(samples, &node, make_marker(MARKER_TRUNCATED));
	for (size_t i = backtrace->locations.nr; fits && i--;)
		fits = descend_to_frame(samples, &node,
					get_frame(counter, &backtrace->locations.items[i]));
	if (fits && (reason == UNATTRIBUTED_KERNEL || reason == UNATTRIBUTED_FETCH))
		fits = descend_to_frame(samples, &node, make_marker(reason));
	else if (fits && !backtrace->locations.nr)
		fits = descend_to_frame(samples, &node,
					maps_find_frame(counter->maps, sample, sample->ip));
	weight_add(fits ? &samples->nodes.items[node - 1].weight :
			  &table_get(&samples->nodes, make_marker(MARKER_OVERFLOW))->weight,
		   (struct weight){ 1, sample->period });
}
