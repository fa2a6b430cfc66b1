// SPDX-License-Identifier: GPL-2.0
/* Each round takes one fault in a call instruction, and one in the kernel. */
#include <sys/mman.h>
#include <sys/utsname.h>

#define PAGE 4096
#define ROUNDS 10

void on_stack(char *top);

static __attribute__((noipa)) int round_of(char *pages)
{
	on_stack(pages + PAGE);
	return !uname((struct utsname *)(pages + PAGE));
}

int main(void)
{
	char *pages = mmap(0, 2 * PAGE * ROUNDS, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct utsname warm;
	int done = uname(&warm);

	for (int i = 0; i < ROUNDS; i++)
		done += round_of(pages + 2 * PAGE * i);
	return done != ROUNDS;
}
