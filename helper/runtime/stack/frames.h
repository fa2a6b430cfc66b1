/* SPDX-License-Identifier: GPL-2.0 */
/* A user stack as source-level frames, and their text and JSON. */
#pragma once

#include "lib/json_writer.h"

/* As an inlined instance: the innermost one that contains the instruction. */
#define INNERMOST_INSTANCE UINT32_MAX

/* Owns its strings, each of which is NULL if it is unknown. */
struct stack_frame {
	char *function;
	char *source; /* path */
	u32 line;
	bool inlined; /* in the next frame, which has the same @binary and @offset */

	char *binary; /* path on the target; NULL if the code is in no file */
	char *build_id; /* in hex; only if no DWARF describes the function, to symbolise it later */
	u64 offset; /* in @binary, or else the address; for a caller, the last byte of its call */
	u32 instance; /* with @build_id: see code_location.instance */
};

struct stack {
	VEC(struct stack_frame) frames; /* innermost first */
	bool truncated; /* the outer frames are missing */
	bool frame_pointers; /* they were followed, which skips a function that has none */
};

void frame_free(struct stack_frame *frame);
/* Frees the frames of @stack, and zeroes it. */
void stack_free(struct stack *stack);
/* Returns a copy of @stack that has its own strings. */
struct stack stack_duplicate(const struct stack *stack);
/* "parse lex.c:120 (inlined)" or "libc.so.6+0x2724a", unescaped.  The caller frees it. */
char *frame_format(const struct stack_frame *frame);
/* Writes the binary, offset, build-id and instance of @frame as members of the open object. */
void frame_print_origin(struct json_writer *json, const struct stack_frame *frame);
/* Writes @frame as an element of an array. */
void frame_print_json(struct json_writer *json, const struct stack_frame *frame);
/* Writes "stack" and its flags as members of the open object. */
void stack_print_json(struct json_writer *json, const struct stack *stack);
/* The remark that follows the last frame, or NULL. */
const char *stack_get_remark(const struct stack *stack);
