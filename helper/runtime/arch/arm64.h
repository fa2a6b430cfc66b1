/* SPDX-License-Identifier: GPL-2.0 */
/* The definitions of native.h for arm64. */
#pragma once

#include "lib/types.h"

/* Whether user-mode instructions and branches are deterministic. */
#define HAS_EXACT_USER_COUNTS true

/* The functions of cmd/self_test.c, which follow each other in this order. */
#define CODE_LEAF_BODY                            \
	"\x04\x02\x80\xd2" /* mov x4, #16 */      \
	"\x04\x00\x00\x39" /* 1: strb w4, [x0] */ \
	"\x00\x00\x01\x8b" /* add x0, x0, x1 */   \
	"\x84\x04\x00\xf1" /* subs x4, x4, #1 */  \
	"\xa1\xff\xff\x54" /* b.ne 1b */
#define CODE_LEAF_RETURN "\xc0\x03\x5f\xd6" /* ret */
#define CODE_OUTER_BODY                          \
	"\xe3\x03\x1e\xaa" /* mov x3, x30 */     \
	"\xf9\xff\xff\x97" /* 1: bl leaf */      \
	"\x42\x04\x00\xf1" /* subs x2, x2, #1 */ \
	"\xc1\xff\xff\x54" /* b.ne 1b */
#define CODE_OUTER_RETURN "\x60\x00\x5f\xd6" /* ret x3 */

/* A branch to the label 1 that is not taken.  Some PMUs do not count it. */
#define ASM_UNTAKEN_BRANCH "cbnz xzr, 1f"

/* The instructions of the calibration routine. */
#define CODE_START ""
#define CODE_KERNEL "\x00\x00\x00\x10" /* adr x0, . */
#define CODE_MODULE "\x00\x04\x00\x91" /* add x0, x0, #1 */
#define CODE_SINGLE "\x00\x0c\xc0\xda" /* rev x0, x0 */
#define CODE_IDLE "\xe0\x03\x00\xaa" /* mov x0, x0 */
#define CODE_NOP "\x1f\x20\x03\xd5" /* nop */
#define CODE_RETURN "\xc0\x03\x5f\xd6"
#define RETURN_ADDRESS_FLAGS 0 /* it is in the link register */
#define DWARF_FRAME 31 /* sp */

/* The calling convention, in DWARF register numbers. */
#define ARGUMENT_REGS 0, 1, 2, 3, 4, 5, 6, 7
#define RESULT_REG 0

/* The kernel's UPROBE_SWBP_INSN. */
#define CODE_BREAKPOINT "\xa0\x00\x20\xd4" /* brk #5 */

/* Frame records.  The offsets are from the frame pointer. */
#define STACK_POINTER_REG 31
#define FRAME_POINTER_REG 29
#define SAVED_POINTER_OFFSET 0
#define RETURN_ADDRESS_OFFSET 8
/* Whether the caller's stack pointer follows from the record, so that CFI can take over again. */
#define FRAME_RECORD_ENDS_FRAME false

/* Removes the pointer authentication code. */
static inline u64 strip_code_address(u64 address)
{
	/* xpaclri, a nop on a CPU without pointer authentication */
	asm("mov x30, %0\n\thint #7\n\tmov %0, x30" : "+r"(address) : : "x30");
	return address;
}

/* glibc has no hwcaps subdirectories for Arm. */
static inline int get_hwcaps_level(void)
{
	return 1;
}
