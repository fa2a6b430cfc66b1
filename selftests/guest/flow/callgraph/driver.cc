// SPDX-License-Identifier: GPL-2.0
// Runs each call graph.  It prints a checksum, which probes must not change.
#include <stdio.h>
#include <ucontext.h>
#include <vector>

#include "callgraph.h"

volatile unsigned int sink;
jmp_buf *catcher;
// libgcc chooses its atomic instructions by this.
extern bool has_lse_atomics asm("__aarch64_have_lse_atomics");

static std::vector<root> roots __attribute__((init_priority(200)));
static unsigned int sum;

// The unwinder calls these.  The C library's versions, and their costs, depend on the CPU.
extern "C" void *__wrap_memcpy(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		static_cast<volatile char *>(to)[i] = static_cast<const char *>(from)[i];
	return to;
}

extern "C" void *__wrap_memset(void *to, int value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		static_cast<volatile char *>(to)[i] = value;
	return to;
}

extern "C" size_t __wrap_strlen(const volatile char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}

void rarely(void)
{
	sink = 1;
}

driver::driver(root first, root second)
{
	roots.push_back(first);
	roots.push_back(second);
}

static void run(void)
{
	// The first throw sorts the unwind tables.
	try {
		throw 1;
	} catch (int) {
	}
	for (root function : roots)
		for (unsigned int i = 0; i < 16; i++)
			sum = sum * 31 + function(7, i * 2654435761U);
}

int main()
{
	// What the C library's functions cost can depend on alignment, so this address is fixed.
	alignas(4096) static char stack[1 << 20];
	static ucontext_t outside, inside;

	has_lse_atomics = false;
	getcontext(&inside);
	inside.uc_stack.ss_sp = stack;
	inside.uc_stack.ss_size = sizeof(stack);
	inside.uc_link = &outside;
	makecontext(&inside, run, 0);
	swapcontext(&outside, &inside);
	printf("%u\n", sum);
}
