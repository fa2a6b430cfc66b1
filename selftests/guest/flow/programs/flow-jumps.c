// SPDX-License-Identifier: GPL-2.0
/* Calls that end in some other way than by their own return instruction. */
#include <setjmp.h>
#include <signal.h>

#include "flow.h"

void library_touch(void (*toucher)(int pages));

static jmp_buf catcher;
static sigjmp_buf signal_catcher;
static volatile int sink;

probed void tail(void)
{
	touch(3);
	no_tail_call();
}

probed void head(void)
{
	touch(1);
	tail();
}

/* These four lead to functions that are not probed. */
probed void jumps_direct(void)
{
	touch(1);
	touch(2);
}

probed void jumps_indirect(void (*callee)(int))
{
	touch(1);
	callee(4);
}

probed void jumps_plt(void)
{
	touch(1);
	library_touch(touch);
}

probed void jumps_sometimes(int i)
{
	if (i & 1)
		touch(2);
}

probed int is_odd(int n);

probed int is_even(int n)
{
	touch(1);
	return n ? is_odd(n - 1) : 1;
}

probed int is_odd(int n)
{
	touch(1);
	return n ? is_even(n - 1) : 0;
}

probed void switches(int n)
{
	switch (n) {
	case 0:
		return touch(1);
	case 1:
		sink = 7;
		return touch(2);
	case 2:
		sink++;
		return;
	case 3:
		sink *= 3;
		return tail();
	case 4:
		sink -= 9;
		return touch(4);
	case 5:
		sink ^= 5;
		return touch(5);
	}
}

probed void interprets(const unsigned char *code)
{
	static const void *const labels[] = { &&stop, &&one, &&two };

	goto *labels[*code++];
one:
	touch(1);
	goto *labels[*code++];
two:
	touch(2);
	goto *labels[*code++];
stop:
	sink = 0;
}

__attribute__((cold)) probed void complain(void)
{
	touch(2);
	no_tail_call();
}

probed int has_cold_part(int i)
{
	if (i == 3) {
		complain();
		sink = i;
		return -1;
	}
	touch(1);
	return sink;
}

/* Its .cold part starts without a frame, and so has the unwind data of a function. */
probed int leaf_with_cold_part(int i)
{
	if (i == 3) {
		complain();
		return -1;
	}
	return sink;
}

probed void down(int n)
{
	touch(1);
	if (n > 1)
		down(n - 1);
	no_tail_call();
}

probed void deep(int n)
{
	if (n > 1)
		deep(n - 1);
	else
		touch(1);
	no_tail_call();
}

probed void jumper(int jump)
{
	touch(2);
	if (jump)
		longjmp(catcher, 1);
}

probed void jumped_over(int jump)
{
	touch(1);
	jumper(jump);
	no_tail_call();
}

probed void sets_jump(int jump)
{
	if (!setjmp(catcher))
		jumped_over(jump);
	touch(4);
}

probed void in_handler(int number)
{
	touch(2);
	if (number == SIGHUP)
		siglongjmp(signal_catcher, 1);
}

probed void interrupted(int number)
{
	touch(1);
	raise(number);
	touch(1);
	no_tail_call();
}

static void signals(void)
{
	/* It is above the frames that it interrupts. */
	char other_stack[1 << 16];
	stack_t stack = { .ss_sp = other_stack, .ss_size = sizeof(other_stack) };
	struct sigaction action = { .sa_handler = in_handler };

	require(!sigaltstack(&stack, NULL));
	sigaction(SIGUSR1, &action, NULL);
	action.sa_flags = SA_ONSTACK;
	sigaction(SIGUSR2, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
	for (volatile int i = 0; i < 5; i++) {
		interrupted(SIGUSR1);
		interrupted(SIGUSR2);
		if (!sigsetjmp(signal_catcher, 1))
			interrupted(SIGHUP);
	}
	interrupted(SIGUSR2);
	stack.ss_flags = SS_DISABLE;
	require(!sigaltstack(&stack, NULL));
}

probed void never_returns(void)
{
	fflush(stdout);
	_exit(7);
}

int main(void)
{
	warm_up();
	for (int i = 0; i < 20; i++) {
		head();
		jumps_direct();
		jumps_indirect(touch);
		jumps_plt();
		jumps_sometimes(i);
		sets_jump(!(i & 1));
	}
	for (int i = 0; i < 7; i++) {
		switches(i);
		has_cold_part(i);
		leaf_with_cold_part(i);
	}
	interprets((const unsigned char *)"\1\2\2\1");
	require(!is_even(5));
	down(200);
	deep(10000);
	signals();
	puts("done");
	never_returns();
}
