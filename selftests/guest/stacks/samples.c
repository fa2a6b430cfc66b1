// SPDX-License-Identifier: GPL-2.0
/*
 * With stack_size, a sample ends with the registers and the stack of its thread.
 * needs: per-arch
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define STACK_SIZE 16384
#define FAULT_COUNT 5
#define MARKER 0x5a5a1234c3c35678ULL

static __u64 buffer[(1 << 20) / sizeof(__u64)];

static bool has_marker(const struct probestat_stack *stack, const volatile __u64 *marker)
{
	__u64 offset = (unsigned long)marker - stack->data_address, value;

	if (offset + sizeof(value) > stack->data_size)
		return false;
	memcpy(&value, stack->data + offset, sizeof(value));
	return value == MARKER;
}

static void check_limits(void)
{
	struct probestat_config config = { .ring_size = 1 << 16, .stack_size = 1 << 15 };
	int session = open_session();

	is(configure(session, config), -EINVAL, "a stack_size above a quarter ring is EINVAL");
	config.stack_size = 12;
	is(configure(session, config), -EINVAL, "an unaligned stack_size is EINVAL");
	config = (struct probestat_config){ .stack_size = 2 * PROBESTAT_MAX_STACK };
	is(configure(session, config), -ENOSPC, "a stack_size above the limit is ENOSPC");
	config = (struct probestat_config){ .slowest = PROBESTAT_MAX_SLOWEST + 1 };
	is(configure(session, config), -ENOSPC, "a slowest above the limit is ENOSPC");
	close(session);
}

int main(void)
{
	struct probestat_config config = { .ring_size = 1 << 20, .stack_size = STACK_SIZE };
	struct probestat_counter counter = {
		.size = sizeof(counter),
		.flags = PROBESTAT_COUNTER_EXCLUDE_KERNEL,
		.nr_events = 1,
		.period = 1,
		.events = { { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS } },
	};
	int session = open_session(), sample_count = 0, correct_count = 0;
	volatile __u64 marker = MARKER;
	ssize_t length;

	/* Takes the faults of the code that runs while the session samples. */
	touch(1);
	control(-1, PROBESTAT_START);
	is(configure(session, config), 0, "a session takes a stack_size");
	is(request(session, PROBESTAT_ADD_COUNTER, &counter), 0, "it takes a sampling counter");
	add_target(session, PROBESTAT_TARGET_THREAD, 0);
	control(session, PROBESTAT_START);
	touch(FAULT_COUNT);
	control(session, PROBESTAT_STOP);

	length = read(session, buffer, sizeof(buffer));
	for (ssize_t offset = 0; offset < length; sample_count++) {
		const struct probestat_sample *sample = (const void *)((char *)buffer + offset);
		const struct probestat_stack *stack = (const void *)(sample + 1);

		correct_count += sample->item.size ==
					 sizeof(*sample) + probestat_stack_size(stack) &&
				 stack->ip == sample->ip && stack->data_size <= STACK_SIZE &&
				 has_marker(stack, &marker);
		offset += sample->item.size;
	}
	is(sample_count, FAULT_COUNT, "copying stacks adds no sample of a page fault");
	is(correct_count, FAULT_COUNT, "each sample has its instruction and its callers' frames");
	check_limits();
	return finish();
}
