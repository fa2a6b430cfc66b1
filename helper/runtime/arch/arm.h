/* SPDX-License-Identifier: GPL-2.0 */
/* The definitions of native.h for 32-bit Arm. */
#pragma once

#include "lib/types.h"

/* Whether user-mode instructions and branches are deterministic. */
#define HAS_EXACT_USER_COUNTS true

/* The functions of cmd/self_test.c, which follow each other in this order. */
#define CODE_LEAF_BODY                            \
	"\x10\xc0\xa0\xe3" /* mov ip, #16 */      \
	"\x00\xc0\xc0\xe5" /* 1: strb ip, [r0] */ \
	"\x01\x00\x80\xe0" /* add r0, r0, r1 */   \
	"\x01\xc0\x5c\xe2" /* subs ip, ip, #1 */  \
	"\xfb\xff\xff\x1a" /* bne 1b */
#define CODE_LEAF_RETURN "\x1e\xff\x2f\xe1" /* bx lr */
#define CODE_OUTER_BODY                          \
	"\x0e\x30\xa0\xe1" /* mov r3, lr */      \
	"\xf7\xff\xff\xeb" /* 1: bl leaf */      \
	"\x01\x20\x52\xe2" /* subs r2, r2, #1 */ \
	"\xfc\xff\xff\x1a" /* bne 1b */
#define CODE_OUTER_RETURN "\x13\xff\x2f\xe1" /* bx r3 */

/* A branch to the label 1 that is not taken.  Some PMUs do not count it. */
#define ASM_UNTAKEN_BRANCH "cmp r0, r0; bne 1f"

/* The instructions of the calibration routine.  The module emulates none. */
#define CODE_START ""
#define CODE_KERNEL "\x0d\xc0\xa0\xe1" /* mov ip, sp */
#define CODE_SINGLE "\x01\x00\x80\xe2" /* add r0, r0, #1 */
#define CODE_MODULE CODE_SINGLE
#define CODE_IDLE "\x00\x00\xa0\xe1" /* mov r0, r0 */
#define CODE_NOP "\x00\xf0\x20\xe3" /* nop */
#define CODE_RETURN "\x1e\xff\x2f\xe1"
#define RETURN_ADDRESS_FLAGS 0 /* it is in the link register */
#define DWARF_FRAME 13 /* sp */

/* The calling convention, in DWARF register numbers. */
#define ARGUMENT_REGS 0, 1, 2, 3
#define RESULT_REG 0

/* The kernel's UPROBE_SWBP_INSN. */
#define CODE_BREAKPOINT "\xf9\x01\xf0\xe7" /* udf #25 */

/* GCC's frame records.  The offsets are from the frame pointer. */
#define STACK_POINTER_REG 13
#define FRAME_POINTER_REG 11
#define SAVED_POINTER_OFFSET (-4)
#define RETURN_ADDRESS_OFFSET 0
/* Whether the caller's stack pointer follows from the record, so that CFI can take over again. */
#define FRAME_RECORD_ENDS_FRAME false

/* Removes the Thumb bit. */
static inline u64 strip_code_address(u64 address)
{
	return address & ~1ULL;
}

/* glibc has no hwcaps subdirectories for Arm. */
static inline int get_hwcaps_level(void)
{
	return 1;
}
