// SPDX-License-Identifier: GPL-2.0
/*
 * usage: flow-fibres above|below
 *
 * Two fibres on adjacent stacks switch in mid-call.  The argument says where the second one's is.
 */
#include <setjmp.h>
#include <ucontext.h>

#include "flow.h"

#define STACK_SIZE (1 << 16)
#define CALL_COUNT 5

static ucontext_t main_context, first_context, second_context;
static void (*volatile second_function)(void);
static jmp_buf jump_buffer;

/* These tail-call swapcontext(). */
static probed void switch_to_second(void)
{
	swapcontext(&first_context, &second_context);
}

static probed void switch_to_first(void)
{
	swapcontext(&second_context, &first_context);
}

probed void run_inner(void)
{
	touch(2);
	no_tail_call();
}

probed void run_outer(void)
{
	switch_to_second();
	touch(1);
	no_tail_call();
}

inlined void run_inlined(void)
{
	touch(1);
	switch_to_second();
	touch(3);
}

probed void run_tail_call(void)
{
	touch(4);
	switch_to_second();
}

/* It ends while end_later(), which began after it, is suspended. */
probed void end_earlier(void)
{
	switch_to_second();
	no_tail_call();
}

probed void end_later(void)
{
	switch_to_first();
	no_tail_call();
}

/* It is suspended from before a call in the other fibre until after it. */
probed void run_suspended(void)
{
	switch_to_first();
	touch(1);
	no_tail_call();
}

static void run_second(void)
{
	for (;;) {
		second_function();
		switch_to_first();
	}
}

static void run_first(void)
{
	for (volatile int i = 0; i < CALL_COUNT; i++) {
		second_function = run_inner;
		run_outer();
		run_inlined();
		run_tail_call();
		second_function = end_later;
		end_earlier();
		switch_to_second();
		second_function = run_suspended;
		switch_to_second();
		run_inner();
		switch_to_second();
	}
}

probed void jump_if_requested(int jumps)
{
	if (jumps)
		longjmp(jump_buffer, 1);
	touch(1);
	no_tail_call();
}

/* Its frame is as large as the distance to another stack can be. */
static probed void call_from_large_frame(int jumps)
{
	volatile char padding[STACK_SIZE];

	padding[0] = 0;
	jump_if_requested(jumps);
	padding[0]++;
}

probed void call_after_jump(void)
{
	call_from_large_frame(0);
	no_tail_call();
}

/* It has the frame of call_after_jump(), so jump_if_requested() has one frame under both. */
static probed void call_and_jump(void)
{
	call_from_large_frame(1);
	no_tail_call();
}

static void create_fibre(ucontext_t *context, char *stack, void (*function)(void))
{
	require(!getcontext(context));
	context->uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
	context->uc_link = &main_context;
	makecontext(context, function, 0);
}

int main(int argc, char **argv)
{
	static char stacks[2][STACK_SIZE];
	int above = argc > 1 && !strcmp(argv[1], "above");

	warm_up();
	create_fibre(&first_context, stacks[!above], run_first);
	create_fibre(&second_context, stacks[above], run_second);
	require(!swapcontext(&main_context, &first_context));

	for (volatile int i = 0; i < 100; i++) {
		if (!setjmp(jump_buffer))
			call_and_jump();
		call_after_jump();
	}
	return 0;
}
