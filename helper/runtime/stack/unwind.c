// SPDX-License-Identifier: GPL-2.0
#include "lib/elf_image.h"
#include "runtime/arch/native.h"
#include "runtime/session/items.h"
#include "runtime/stack/unwind.h"

const struct probestat_stack *item_get_stack(const struct probestat_item *item, size_t offset)
{
	const struct probestat_stack *stack = (const void *)((const char *)item + offset);

	if (item->size == offset)
		return NULL;
	check_module_data(item->size >= offset + sizeof(*stack) && !(stack->data_size % 8) &&
			  item->size - offset >= probestat_stack_size(stack));
	return stack;
}

bool stack_read_word(const struct probestat_stack *stack, u64 address, u64 *value)
{
	unsigned long word;

	if (stack->data_size < sizeof(word) ||
	    address - stack->data_address > stack->data_size - sizeof(word))
		return false;
	memcpy(&word, stack->data + (address - stack->data_address), sizeof(word));
	*value = word;
	return true;
}

static struct code_location locate_address(const struct unwinder *unwinder, u64 address)
{
	struct code_location location = { .instance = INNERMOST_INSTANCE };

	if (!unwinder->locate(unwinder->context, address, &location)) {
		location.fd = -1;
		location.offset = address;
	}
	return location;
}

static struct code_location locate_frame(const struct unwinder *unwinder,
					 const struct unwind_state *state)
{
	return locate_address(unwinder, state->ip - state->is_return_address);
}

/* Advances @state to its caller by the frame record that its frame pointer addresses. */
static enum unwind_result follow_frame_pointer(struct unwind_state *state)
{
	u64 pointer = state->regs[FRAME_POINTER_REG], next, address;

	if (!pointer)
		return UNWIND_OUTERMOST;
	/* Code without a frame pointer may have left any value in the register. */
	if (pointer % sizeof(long) || pointer < state->regs[STACK_POINTER_REG] ||
	    !stack_read_word(state->stack, pointer + SAVED_POINTER_OFFSET, &next) ||
	    !stack_read_word(state->stack, pointer + RETURN_ADDRESS_OFFSET, &address))
		return UNWIND_TRUNCATED;
	state->regs[FRAME_POINTER_REG] = next;
	state->regs[STACK_POINTER_REG] = pointer + RETURN_ADDRESS_OFFSET + sizeof(long);
	state->ip = address;
	state->is_return_address = true;
	return address ? UNWIND_STEPPED : UNWIND_TRUNCATED;
}

/*
 * Advances @state from the frame of a probe's site, whose return address the plan has located.  At
 * an entry or a return, the frame pointer is that of the caller.
 */
static enum unwind_result leave_probed_frame(struct unwind_state *state)
{
	const struct probestat_stack *stack = state->stack;

	if (state->regs[FRAME_POINTER_REG] < stack->frame_address)
		follow_frame_pointer(state);
	state->regs[STACK_POINTER_REG] = stack->frame_address;
	state->ip = stack->return_address;
	state->is_return_address = true;
	return UNWIND_STEPPED;
}

static enum unwind_result unwind_frame(const struct unwinder *unwinder, struct unwind_state *state,
				       const struct code_location *location,
				       struct backtrace *backtrace)
{
	enum unwind_result result = UNWIND_NO_CFI;

	if (location->fd >= 0 && (!backtrace->frame_pointers || FRAME_RECORD_ENDS_FRAME))
		result = unwinder->step(state, location);
	if (result != UNWIND_NO_CFI)
		return result;
	if (!backtrace->frame_pointers)
		backtrace->cfi_count = backtrace->locations.nr;
	backtrace->frame_pointers = true;
	/* With PROBESTAT_STACK_RETURNED, the caller's location has been added already. */
	if (backtrace->locations.nr == 1 && state->stack->return_address)
		return leave_probed_frame(state);
	return follow_frame_pointer(state);
}

void unwind_stack(const struct unwinder *unwinder, const struct probestat_stack *stack,
		  struct backtrace *backtrace)
{
	struct unwind_state state = { .stack = stack, .ip = stack->ip };
	struct code_location location = locate_frame(unwinder, &state), first = location;
	/* Damaged CFI can describe a cycle.  Each caller but the first has a word in the copy. */
	size_t max_count = stack->data_size / sizeof(long) + 3, trusted_count;
	enum unwind_result result = UNWIND_TRUNCATED;

	memcpy(state.regs, stack->regs, sizeof(state.regs));
	backtrace->locations.nr = 0;
	backtrace->frame_pointers = false;
	if (stack->start_address) {
		first = locate_address(unwinder, stack->start_address);
		first.instance = stack->instance;
	}
	if (stack->ip || stack->start_address)
		*vec_add(&backtrace->locations) = first;
	if (stack->flags & PROBESTAT_STACK_RETURNED)
		*vec_add(&backtrace->locations) = locate_address(unwinder,
								 stack->return_address - 1);

	trusted_count = backtrace->locations.nr;
	while (stack->ip && backtrace->locations.nr < max_count) {
		result = unwind_frame(unwinder, &state, &location, backtrace);
		if (result != UNWIND_STEPPED)
			break;
		state.ip = strip_code_address(state.ip);
		location = locate_frame(unwinder, &state);
		*vec_add(&backtrace->locations) = location;
		/* A frame pointer may lead to code in no file, as in a JIT, or just to data. */
		if (location.fd >= 0 || !backtrace->frame_pointers)
			trusted_count = backtrace->locations.nr;
	}
	backtrace->truncated = result != UNWIND_OUTERMOST ||
			       trusted_count < backtrace->locations.nr;
	backtrace->locations.nr = trusted_count;
}

void stack_add_location(struct stack *stack, const struct code_location *location)
{
	struct stack_frame *frame = vec_add(&stack->frames);
	struct elf_image image;
	struct build_id build_id = {};

	frame->offset = location->offset;
	frame->instance = location->instance;
	if (location->fd < 0)
		return;
	frame->binary = get_descriptor_path(location->fd);
	if (image_open(&image, location->fd))
		build_id = image_read_build_id(&image);
	frame->build_id = *build_id.hex ? xstrdup(build_id.hex) : NULL;
}
