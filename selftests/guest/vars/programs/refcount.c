// SPDX-License-Identifier: GPL-2.0
/* Takes and drops references to 3000 objects, forgets to drop one, and prints its address. */
#include <stdio.h>

#include "vars.h"

struct thread {
	int tid;
	int references;
};

static struct thread threads[3000];

PROBED struct thread *thread__get(struct thread *thread)
{
	thread->references++;
	return thread;
}

PROBED void thread__put(struct thread *thread)
{
	thread->references--;
}

PROBED void visit(struct thread *thread)
{
	thread__put(thread__get(thread));
	USE(thread);
}

PROBED void forget(struct thread *thread)
{
	USE(thread__get(thread));
}

int main(void)
{
	for (int i = 0; i < 3000; i++) {
		threads[i].tid = i;
		visit(&threads[i]);
		if (i == 1234)
			forget(&threads[i]);
	}
	printf("%p\n", (void *)&threads[1234]);
	return 0;
}
