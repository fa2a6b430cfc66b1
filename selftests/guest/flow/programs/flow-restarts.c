// SPDX-License-Identifier: GPL-2.0
/* Functions whose first instruction raises SIGSEGV.  Each is called CALL_COUNT times. */
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

#include "flow.h"

#define CALL_COUNT 10

#if defined(__x86_64__)
#define CONTEXT_IP gregs[REG_RIP]
#elif defined(__aarch64__)
#define CONTEXT_IP pc
#else
#define CONTEXT_IP arm_pc
#endif

#define DEFINE_LOAD(name)                   \
	probed int name(const int *address) \
	{                                   \
		return *address;            \
	}

DEFINE_LOAD(load_restarted)
DEFINE_LOAD(load_restarted_twice)
DEFINE_LOAD(load_nested)
DEFINE_LOAD(load_before_signal)
DEFINE_LOAD(load_abandoned)
DEFINE_LOAD(load_redirected)

static int *pages[2];
static sigjmp_buf jump_buffer;
static volatile int fault_count;

/* With one instruction, GCC for arm64 would record no inlined instance. */
inlined int load_inlined(const volatile int *address)
{
	int first = address[0];

	return first ^ address[1];
}

static probed int call_load_inlined(const int *address)
{
	return load_inlined(address);
}

probed void set_protection(int *page, int protection)
{
	require(!mprotect(page, PAGE, protection));
}

static int return_zero(void)
{
	return 0;
}

static void unprotect(int number, siginfo_t *info, void *context)
{
	touch(1);
	set_protection(info->si_addr, PROT_READ);
}

static void unprotect_second_time(int number, siginfo_t *info, void *context)
{
	if (fault_count++ % 2)
		unprotect(number, info, context);
}

static void fault_again(int number, siginfo_t *info, void *context)
{
	if (info->si_addr == pages[0]) {
		set_protection(pages[1], PROT_NONE);
		load_nested(pages[1]);
	}
	unprotect(number, info, context);
}

/* SIGUSR1 is blocked here, so it arrives between this handler's return and the restart. */
static void unprotect_and_raise(int number, siginfo_t *info, void *context)
{
	unprotect(number, info, context);
	raise(SIGUSR1);
}

static void handle_user_signal(int number, siginfo_t *info, void *context)
{
	set_protection(pages[1], PROT_NONE);
}

static void jump_out(int number, siginfo_t *info, void *context)
{
	siglongjmp(jump_buffer, 1);
}

static void redirect(int number, siginfo_t *info, void *context)
{
	((ucontext_t *)context)->uc_mcontext.CONTEXT_IP = (unsigned long)return_zero;
}

static void set_handler(int number, void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_NODEFER };

	sigaddset(&action.sa_mask, SIGUSR1);
	require(!sigaction(number, &action, NULL));
}

/* From the second call on, @load has the same registers each time. */
probed void run_loads(int (*load)(const int *), void (*handler)(int, siginfo_t *, void *))
{
	set_handler(SIGSEGV, handler);
	for (volatile int i = 0; i < CALL_COUNT; i++) {
		set_protection(pages[0], PROT_NONE);
		if (!sigsetjmp(jump_buffer, 1))
			load(pages[0]);
	}
}

int main(void)
{
	for (int i = 0; i < 2; i++) {
		pages[i] = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		require(pages[i] != MAP_FAILED);
	}
	warm_up();
	set_handler(SIGUSR1, handle_user_signal);
	run_loads(load_restarted, unprotect);
	run_loads(call_load_inlined, unprotect);
	run_loads(load_restarted_twice, unprotect_second_time);
	run_loads(load_nested, fault_again);
	run_loads(load_before_signal, unprotect_and_raise);
	run_loads(load_abandoned, jump_out);
	run_loads(load_redirected, redirect);
	/* Without a later hit, the last call would be unfinished instead of unwound. */
	set_protection(pages[0], PROT_READ);
	return 0;
}
