// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads resume one fibre in turn.  Each call that yields begins in one thread and ends in the
 * other, in the frame of a call that began there earlier.
 */
#include <pthread.h>
#include <semaphore.h>
#include <ucontext.h>

#include "flow.h"

#define CALL_COUNT 10

static ucontext_t fibre_context, scheduler_context;
static sem_t semaphores[2];
static volatile int is_finished;

/* It tail-calls swapcontext(). */
static probed void yield_fibre(void)
{
	swapcontext(&fibre_context, &scheduler_context);
}

probed void migrate_in_call(void)
{
	yield_fibre();
	no_tail_call();
}

probed void migrate_in_tail_call(void)
{
	yield_fibre();
}

inlined void migrate_inlined(void)
{
	touch(1);
	yield_fibre();
	touch(1);
}

probed void touch_two_pages(void)
{
	touch(2);
	no_tail_call();
}

#define DEFINE_LOOP(name, function)                           \
	static probed void name(void)                         \
	{                                                     \
		for (volatile int i = 0; i < CALL_COUNT; i++) \
			function();                           \
	}

DEFINE_LOOP(repeat_call, migrate_in_call)
DEFINE_LOOP(repeat_tail_call, migrate_in_tail_call)
DEFINE_LOOP(repeat_inlined, migrate_inlined)

static void run_fibre(void)
{
	repeat_call();
	repeat_tail_call();
	repeat_inlined();
	for (int i = 0; i < CALL_COUNT; i++) {
		touch_two_pages();
		yield_fibre();
	}
	is_finished = 1;
}

static void *run_scheduler(void *argument)
{
	long index = (long)argument;

	while (!is_finished) {
		require(!sem_wait(&semaphores[index]));
		if (!is_finished)
			require(!swapcontext(&scheduler_context, &fibre_context));
		require(!sem_post(&semaphores[!index]));
	}
	return NULL;
}

int main(void)
{
	static char stack[1 << 16];
	pthread_t thread;

	warm_up();
	require(!getcontext(&fibre_context));
	fibre_context.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	fibre_context.uc_link = &scheduler_context;
	makecontext(&fibre_context, run_fibre, 0);

	require(!sem_init(&semaphores[0], 0, 1) && !sem_init(&semaphores[1], 0, 0));
	require(!pthread_create(&thread, NULL, run_scheduler, (void *)1));
	run_scheduler(NULL);
	require(!pthread_join(thread, NULL));
	return 0;
}
