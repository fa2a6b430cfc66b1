/* SPDX-License-Identifier: GPL-2.0 */
/* The definitions of native.h for x86-64. */
#pragma once

#include "lib/types.h"

/* Each interrupt adds one user-mode instruction and branch. */
#define HAS_EXACT_USER_COUNTS false

/* The functions of cmd/self_test.c, which follow each other in this order. */
#define CODE_LEAF_BODY                             \
	"\xb9\x10\x00\x00\x00" /* mov $16, %ecx */ \
	"\x88\x0f" /* 1: mov %cl, (%rdi) */        \
	"\x48\x01\xf7" /* add %rsi, %rdi */        \
	"\xff\xc9" /* dec %ecx */                  \
	"\x75\xf7" /* jnz 1b */
#define CODE_LEAF_RETURN "\xc3" /* ret */
#define CODE_OUTER_BODY                           \
	"\x89\xd0" /* mov %edx, %eax */           \
	"\xe8\xea\xff\xff\xff" /* 1: call leaf */ \
	"\xff\xc8" /* dec %eax */                 \
	"\x75\xf7" /* jnz 1b */
#define CODE_OUTER_RETURN "\xc3" /* ret */

/* The instructions of the calibration routine. */
#define CODE_START "\x55\x48\x89\xe5" /* push %rbp; mov %rsp, %rbp */
#define CODE_KERNEL "\x90" /* nop */
/* Where the module cannot emulate, a push still has this cost; see enum probestat_step. */
#define CODE_MODULE "\x50" /* push %rax */
#define CODE_SINGLE "\x0f\xc8" /* bswap %eax */
#define CODE_IDLE "\x48\x89\xc0" /* mov %rax, %rax */
#define CODE_NOP "\x0f\x1f\x40\x00" /* nopl 0(%rax) */
#define CODE_RETURN "\xc9\xc3" /* leave; ret */
#define RETURN_ADDRESS_FLAGS PROBESTAT_ACTION_RETURN_SAVED
#define DWARF_FRAME 6 /* rbp */

/* The calling convention, in DWARF register numbers. */
#define ARGUMENT_REGS 5, 4, 1, 2, 8, 9
#define RESULT_REG 0

/* The kernel's UPROBE_SWBP_INSN. */
#define CODE_BREAKPOINT "\xcc" /* int3 */

/* Frame records.  The offsets are from the frame pointer. */
#define STACK_POINTER_REG 7
#define FRAME_POINTER_REG 6
#define SAVED_POINTER_OFFSET 0
#define RETURN_ADDRESS_OFFSET 8
/* Whether the caller's stack pointer follows from the record, so that CFI can take over again. */
#define FRAME_RECORD_ENDS_FRAME true

static inline u64 strip_code_address(u64 address)
{
	return address;
}

#if defined(__GLIBC__) && __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>

#define CPU_HAS CPU_FEATURE_ACTIVE

/* As the psABI defines it.  The features are glibc's own view, so GLIBC_TUNABLES counts. */
static inline int get_hwcaps_level(void)
{
	if (!(CPU_HAS(CMPXCHG16B) && CPU_HAS(LAHF64_SAHF64) && CPU_HAS(POPCNT) && CPU_HAS(SSE3) &&
	      CPU_HAS(SSSE3) && CPU_HAS(SSE4_1) && CPU_HAS(SSE4_2)))
		return 1;
	if (!(CPU_HAS(AVX) && CPU_HAS(AVX2) && CPU_HAS(BMI1) && CPU_HAS(BMI2) && CPU_HAS(F16C) &&
	      CPU_HAS(FMA) && CPU_HAS(LZCNT) && CPU_HAS(MOVBE)))
		return 2;
	/* AVX512VL comes with these, and glibc's test for it overflows an int. */
	if (!(CPU_HAS(AVX512F) && CPU_HAS(AVX512BW) && CPU_HAS(AVX512CD) && CPU_HAS(AVX512DQ)))
		return 3;
	return 4;
}
#else
static inline int get_hwcaps_level(void)
{
	return 1;
}
#endif
