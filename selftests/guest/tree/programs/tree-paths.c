// SPDX-License-Identifier: GPL-2.0
/* Call paths with known page faults.  The argument names a scenario. */
#include <pthread.h>
#include <setjmp.h>

#include "flow.h"

static jmp_buf catcher;
static volatile int sink;

probed void p_leaf(int pages)
{
	touch(pages);
	no_tail_call();
}

probed void p_dispatch(void (*callback)(int), int pages)
{
	callback(pages);
	no_tail_call();
}

probed void p_cheap(int pages)
{
	p_dispatch(p_leaf, pages);
	touch(1);
	no_tail_call();
}

probed void p_costly(int pages)
{
	p_dispatch(p_leaf, pages);
	p_dispatch(p_cheap, 2);
	no_tail_call();
}

static void run_callbacks(void)
{
	p_costly(400);
	for (int i = 0; i < 3; i++)
		p_cheap(0);
}

inlined void p_inner(int pages)
{
	touch(1);
	p_leaf(pages);
	no_tail_call();
}

inlined void p_outer(int pages)
{
	touch(2);
	p_inner(pages);
	p_leaf(4);
	no_tail_call();
}

probed void p_inlines(int pages)
{
	p_outer(pages);
	p_leaf(8);
	p_inner(16);
	no_tail_call();
}

static void run_inlined(void)
{
	p_inlines(32);
}

probed void p_tail_last(int pages)
{
	touch(1);
	p_leaf(pages);
}

probed void p_tail_first(int pages)
{
	touch(2);
	p_tail_last(pages);
}

probed void p_tail_caller(void)
{
	p_tail_first(4);
	p_leaf(8);
	no_tail_call();
}

probed void p_recurse(int depth)
{
	touch(1);
	if (depth > 1)
		p_recurse(depth - 1);
	no_tail_call();
}

static void run_recursion(void)
{
	p_recurse(3);
	p_recurse(2);
}

static void run_deep_recursion(void)
{
	p_recurse(1500);
}

probed void p_jump(void)
{
	p_leaf(1);
	longjmp(catcher, 1);
}

/* Its frame makes the spans that it encloses look like those of another stack. */
static probed void jump_from_large_frame(void)
{
	volatile char buffer[8192];

	buffer[0] = 0;
	p_jump();
	sink = buffer[0];
}

probed void p_catch(void (*callback)(void))
{
	if (!setjmp(catcher))
		callback();
	p_leaf(2);
	no_tail_call();
}

static void run_unwinding(void)
{
	p_catch(p_jump);
	p_catch(jump_from_large_frame);
	if (!setjmp(catcher))
		jump_from_large_frame();
	p_leaf(4);
	no_tail_call();
}

static void *run_thread(void *unused)
{
	p_cheap(5);
	return unused;
}

static void run_threads(void)
{
	for (int i = 0; i < 3; i++) {
		pthread_t thread;

		require(!pthread_create(&thread, NULL, run_thread, NULL));
		require(!pthread_join(thread, NULL));
	}
	p_cheap(5);
}

probed int p_choose(int pages)
{
	p_leaf(10 * pages);
	touch(pages);
	return pages % 2;
}

static void run_choices(void)
{
	for (int pages = 1; pages <= 3; pages++)
		sink = p_choose(pages);
}

/* Makes a call for each line of stdin, and then prints how many it has made. */
probed void p_serve(void)
{
	char line[16];

	for (int count = 1; fgets(line, sizeof(line), stdin); count++) {
		p_cheap(atoi(line));
		dprintf(STDOUT_FILENO, "done %d\n", count);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		{ "callbacks", run_callbacks }, { "inlined", run_inlined },
		{ "tail", p_tail_caller },	{ "recursion", run_recursion },
		{ "deep", run_deep_recursion }, { "unwinding", run_unwinding },
		{ "threads", run_threads },	{ "choices", run_choices },
		{ "serve", p_serve },
	};

	warm_up();
	for (size_t i = 0; argc == 2 && i < sizeof(scenarios) / sizeof(*scenarios); i++) {
		if (!strcmp(argv[1], scenarios[i].name)) {
			scenarios[i].run();
			return 0;
		}
	}
	return 2;
}
