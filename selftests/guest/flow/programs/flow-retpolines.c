// SPDX-License-Identifier: GPL-2.0
/* Indirect jumps and calls, for builds in which each goes through a retpoline. */
#include "flow.h"

#define ROUND_COUNT 20

typedef int handler(const unsigned char *code);

static handler *const handlers[];

#define dispatch(code) __attribute__((musttail)) return handlers[*(code)]((code) + 1)

probed int run_halt(const unsigned char *code)
{
	return *code;
}

probed int run_first(const unsigned char *code)
{
	touch(1);
	dispatch(code);
}

probed int run_second(const unsigned char *code)
{
	touch(2);
	dispatch(code);
}

static handler *const handlers[] = { run_halt, run_first, run_second };

inlined void touch_page(void)
{
	*next_page = 1;
	next_page += PAGE;
}

/* It has no frame, so each goto looks like a tail call. */
probed void interpret_in_leaf(const unsigned char *code)
{
	static const void *const labels[] = { &&halt, &&store, &&skip };

	goto *labels[*code++];
store:
	touch_page();
	goto *labels[*code++];
skip:
	goto *labels[*code++];
halt:
}

probed void interpret_in_frame(const unsigned char *code, void (*callee)(int))
{
	static const void *const labels[] = { &&halt, &&store, &&call };

	goto *labels[*code++];
store:
	touch_page();
	goto *labels[*code++];
call:
	callee(2);
	goto *labels[*code++];
halt:
	no_tail_call();
}

int main(void)
{
	static const unsigned char code[] = { 1, 2, 1, 1, 2, 0, 42 };
	int sum = 0;

	warm_up();
	for (int i = 0; i < ROUND_COUNT; i++) {
		const unsigned char *start = code;

		__asm__("" : "+r"(start));
		sum += run_first(start);
		interpret_in_leaf(start);
		interpret_in_frame(start, touch);
	}
	printf("%d\n", sum);
	return 0;
}
