// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>

#include "cmd/stacks.h"
#include "host/resolve/cfi_unwind.h"
#include "host/resolve/describe.h"
#include "host/resolve/tail_frames.h"

struct session_file {
	u32 key; /* PROBESTAT_CALLER_FILE() */
	int fd;
};

/* The frames of a caller, after those of the tail calls between it and its callee. */
struct described_location {
	struct call_key {
		struct code_location callee; /* its fd is -1 if there is none */
		struct code_location caller;
	} key;
	struct stack stack;
};

int resolver_get_file(struct stack_resolver *resolver, u32 number)
{
	struct probestat_file request = { .size = sizeof(request), .file = number };
	struct session_file *file = table_find(&resolver->files, number);

	if (!file) {
		file = table_get(&resolver->files, number);
		file->fd = ioctl(resolver->session->fd, PROBESTAT_GET_FILE, &request);
	}
	return file->fd;
}

static bool locate_in_mappings(void *context, u64 address, struct code_location *location)
{
	struct stack_resolver *resolver = context;
	const struct probestat_stack *copy = resolver->copy;
	const struct probestat_mapping *mapping = (const void *)(copy->data + copy->data_size);

	for (u32 i = 0; i < copy->nr_mappings; i++, mapping++) {
		if (address < mapping->start || address >= mapping->end)
			continue;
		location->fd = resolver_get_file(resolver, PROBESTAT_CALLER_FILE(mapping->key));
		location->offset = PROBESTAT_CALLER_OFFSET(mapping->key) + address - mapping->start;
		return location->fd >= 0;
	}
	return false;
}

static void add_frames(struct stack_resolver *resolver, const struct code_location *location)
{
	const struct backtrace *backtrace = &resolver->backtrace;
	size_t index = location - backtrace->locations.items;
	struct call_key key = { .callee.fd = -1, .caller = *location };
	struct described_location *described;

	/* Frame pointers can skip a frame, so the two need not be adjacent. */
	if (index && (!backtrace->frame_pointers || index < backtrace->cfi_count))
		key.callee = location[-1];
	described = table_get(&resolver->locations, key);
	if (!described->stack.frames.nr) {
		describe_tail_calls(&described->stack, &key.callee, location);
		describe_location(&described->stack, location);
	}
	vec_for_each(frame, &described->stack.frames)
		*vec_add(&resolver->result.frames) = *frame;
}

const struct stack *resolver_describe_stack(struct stack_resolver *resolver,
					    const struct probestat_stack *copy)
{
	/* Not const, so that it takes no room in the file. */
	static struct probestat_stack no_registers;
	const struct unwinder unwinder = { locate_in_mappings, resolver, cfi_unwind_frame };

	resolver->copy = copy ?: &no_registers;
	unwind_stack(&unwinder, resolver->copy, &resolver->backtrace);
	resolver->result.frames.nr = 0;
	resolver->result.truncated = resolver->backtrace.truncated;
	resolver->result.frame_pointers = resolver->backtrace.frame_pointers;
	vec_for_each(location, &resolver->backtrace.locations)
		add_frames(resolver, location);
	return &resolver->result;
}
