// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: protections MODE
 *
 * Uses or violates arm64's pointer authentication, BTI or MTE, and prints the signal that results.
 */
#include <err.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define GRANULE_SIZE 16
#define STACK_SIZE (64 << 10)
#define TAG_SHIFT 56

#define FUNCTION(name, code)                                                                    \
	asm(".pushsection .text\n .arch armv8.5-a+memtag\n .balign 4\n .globl " #name           \
	    "\n .type " #name ", %function\n" #name ":\n" code "\n .size " #name ", . - " #name \
	    "\n .popsection");                                                                  \
	void name(void *, void *)

/* Returns to an unsigned address: one of 16 NOPs whose authentication code is not zero. */
FUNCTION(forge_return, "bti c; mov x3, x30; adr x2, 3f; mov x4, 16\n"
		       "1: mov x30, x2; paciasp; cmp x30, x2; b.ne 2f\n"
		       "add x2, x2, 4; subs x4, x4, 1; b.ne 1b\n"
		       "2: mov x30, x2; autiasp; ret\n"
		       "3: .rept 16; nop; .endr; ret x3");

FUNCTION(call_pointer, "paciasp; stp x29, x30, [sp, -16]!; blr x0; ldp x29, x30, [sp], 16; retaa");
FUNCTION(jump_by_x16, "bti c; mov x16, x0; br x16");
FUNCTION(jump_by_x0, "bti c; br x0");

FUNCTION(call_pad, "bti c; ret");
FUNCTION(jump_pad, "bti j; ret");
FUNCTION(signing_pad, "paciasp; autiasp; ret");
/* The module emulates the first of these, the CPU steps the second, and the kernel the third. */
FUNCTION(unpadded_add, "add x0, x0, 1; ret");
FUNCTION(unpadded_rev, "rev x0, x0; ret");
FUNCTION(unpadded_ret, "ret");

FUNCTION(load_word, "bti c; ldr x1, [x0]; ret");
FUNCTION(store_word, "bti c; str x1, [x0]; ret");
FUNCTION(store_tag, "bti c; stg x0, [x0]; ret");
FUNCTION(call_on_stack, "paciasp; stp x29, x30, [sp, -16]!; mov x29, sp; mov sp, x1; blr x0\n"
			"mov sp, x29; ldp x29, x30, [sp], 16; retaa");

static void *expected_address;

static void report_signal(int signal, siginfo_t *info, void *context)
{
	const char *cause = signal == SIGILL		  ? "SIGILL" :
			    info->si_code == SEGV_MTESERR ? "SEGV_MTESERR" :
			    info->si_code == SEGV_MTEAERR ? "SEGV_MTEAERR" :
							    "SIGSEGV";

	printf("%s%s\n", cause,
	       expected_address && info->si_addr == expected_address ? " at the target" : "");
	fflush(stdout);
	_exit(0);
}

static void *map_tagged_memory(size_t size, unsigned long check_mode)
{
	void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE | PROT_MTE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED ||
	    prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | check_mode, 0, 0, 0))
		err(1, "cannot enable MTE");
	return memory;
}

/* Gives @tag to the @size bytes at @memory, and returns a pointer that has it. */
static void *set_tag(void *memory, size_t size, uintptr_t tag)
{
	char *tagged = (char *)((uintptr_t)memory | tag << TAG_SHIFT);

	for (size_t offset = 0; offset < size; offset += GRANULE_SIZE)
		store_tag(tagged + offset, nullptr);
	return tagged;
}

static void access_with_wrong_tag(void (*access)(void *, void *), unsigned long check_mode)
{
	void *memory = map_tagged_memory(GRANULE_SIZE, check_mode);

	access(set_tag(memory, GRANULE_SIZE, 5), nullptr);
	expected_address = memory;
	access(memory, nullptr);
	/* An asynchronous fault is delivered at the next entry to the kernel. */
	getppid();
}

__attribute__((noipa)) int read_variables(const int *number, const char *text)
{
	return *number + *text;
}

/* With a third tag in the page, QEMU 7.2 reports false faults. */
static void pass_tagged_pointers(unsigned long check_mode)
{
	char *memory = map_tagged_memory(2 * GRANULE_SIZE, check_mode);
	char *text = set_tag(memory + GRANULE_SIZE, GRANULE_SIZE, 6);
	int *number = set_tag(memory, GRANULE_SIZE, 5);

	*number = 42;
	read_variables(number, strcpy(text, "tagged"));
	getppid();
}

__attribute__((noipa)) void touch_page(void)
{
	*(volatile char *)mmap(nullptr, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

__attribute__((noipa)) void run_middle(void)
{
	touch_page();
}

__attribute__((noipa)) void run_outer(void)
{
	run_middle();
}

static void run_on_tagged_stack(void)
{
	char *stack = set_tag(map_tagged_memory(STACK_SIZE, PR_MTE_TCF_SYNC), STACK_SIZE, 9);

	call_on_stack(run_outer, stack + STACK_SIZE);
}

static void branch_to(void (*branch)(void *, void *), void *target)
{
	expected_address = target;
	branch(target, nullptr);
}

static void take_valid_branches(void)
{
	branch_to(call_pointer, call_pad);
	branch_to(call_pointer, signing_pad);
	branch_to(jump_by_x16, call_pad);
	branch_to(jump_by_x16, jump_pad);
	branch_to(jump_by_x16, signing_pad);
	branch_to(jump_by_x0, jump_pad);
	unpadded_add(nullptr, nullptr);
	unpadded_rev(nullptr, nullptr);
	unpadded_ret(nullptr, nullptr);
}

static void run_mode(const char *mode)
{
	if (!strcmp(mode, "forged-return"))
		forge_return(nullptr, nullptr);
	else if (!strcmp(mode, "valid-branches"))
		take_valid_branches();
	else if (!strcmp(mode, "call-add"))
		branch_to(call_pointer, unpadded_add);
	else if (!strcmp(mode, "call-rev"))
		branch_to(call_pointer, unpadded_rev);
	else if (!strcmp(mode, "call-jump-pad"))
		branch_to(call_pointer, jump_pad);
	else if (!strcmp(mode, "jump-ret"))
		branch_to(jump_by_x16, unpadded_ret);
	else if (!strcmp(mode, "load"))
		access_with_wrong_tag(load_word, PR_MTE_TCF_SYNC);
	else if (!strcmp(mode, "store"))
		access_with_wrong_tag(store_word, PR_MTE_TCF_SYNC);
	else if (!strcmp(mode, "async-store"))
		access_with_wrong_tag(store_word, PR_MTE_TCF_ASYNC);
	else if (!strcmp(mode, "variables"))
		pass_tagged_pointers(PR_MTE_TCF_SYNC);
	else if (!strcmp(mode, "async-variables"))
		pass_tagged_pointers(PR_MTE_TCF_ASYNC);
	else if (!strcmp(mode, "tagged-stack"))
		run_on_tagged_stack();
	else
		errx(1, "unknown mode %s", mode);
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_sigaction = report_signal, .sa_flags = SA_SIGINFO };

	sigaction(SIGILL, &action, nullptr);
	sigaction(SIGSEGV, &action, nullptr);
	run_mode(argv[1]);
	puts("no fault");
	return 0;
}
