// SPDX-License-Identifier: GPL-2.0
#include "lib/format.h"
#include "runtime/stack/frames.h"

void frame_free(struct stack_frame *frame)
{
	free(frame->function);
	free(frame->source);
	free(frame->binary);
	free(frame->build_id);
}

void stack_free(struct stack *stack)
{
	vec_for_each(frame, &stack->frames)
		frame_free(frame);
	free(stack->frames.items);
	*stack = (struct stack){};
}

struct stack stack_duplicate(const struct stack *stack)
{
	struct stack copy = { .truncated = stack->truncated,
			      .frame_pointers = stack->frame_pointers };

	vec_for_each(frame, &stack->frames) {
		struct stack_frame *added = vec_add(&copy.frames);

		*added = *frame;
		added->function = xstrdup_or_null(frame->function);
		added->source = xstrdup_or_null(frame->source);
		added->binary = xstrdup_or_null(frame->binary);
		added->build_id = xstrdup_or_null(frame->build_id);
	}
	return copy;
}

char *frame_format(const struct stack_frame *frame)
{
	char *text = xstrdup_or_null(frame->function);

	if (frame->source)
		append_format(&text, " ", "%s:%u", get_basename(frame->source), frame->line);
	else if (frame->binary)
		append_format(&text, " ", "%s+%#llx", get_basename(frame->binary), frame->offset);
	else if (!text)
		text = xasprintf("%#llx", frame->offset);
	if (frame->inlined)
		append_format(&text, " ", "(inlined)");
	return text;
}

void frame_print_origin(struct json_writer *json, const struct stack_frame *frame)
{
	json_write_string(json, "binary", frame->binary);
	json_write_u64(json, "offset", frame->offset);
	if (frame->build_id)
		json_write_string(json, "build_id", frame->build_id);
	if (frame->build_id && frame->instance != INNERMOST_INSTANCE)
		json_write_u64(json, "instance", frame->instance);
}

void frame_print_json(struct json_writer *json, const struct stack_frame *frame)
{
	json_begin_object(json, NULL);
	json_write_string(json, "function", frame->function);
	json_write_string(json, "file", frame->source ? get_basename(frame->source) : NULL);
	if (frame->source)
		json_write_u64(json, "line", frame->line);
	else
		json_write_null(json, "line");
	if (frame->source && strchr(frame->source, '/'))
		json_write_string(json, "path", frame->source);
	if (frame->inlined)
		json_write_bool(json, "inlined", true);
	frame_print_origin(json, frame);
	json_end_object(json);
}

void stack_print_json(struct json_writer *json, const struct stack *stack)
{
	json_begin_array(json, "stack");
	vec_for_each(frame, &stack->frames)
		frame_print_json(json, frame);
	json_end_array(json);
	if (stack->truncated)
		json_write_bool(json, "stack_truncated", true);
	if (stack->frame_pointers)
		json_write_bool(json, "frame_pointers", true);
}

const char *stack_get_remark(const struct stack *stack)
{
	if (stack->frame_pointers)
		return stack->truncated ? "(by frame pointers, truncated)" : "(by frame pointers)";
	return stack->truncated ? "(truncated)" : NULL;
}
