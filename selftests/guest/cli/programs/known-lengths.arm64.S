/* SPDX-License-Identifier: GPL-2.0 */
/* length_xN is 10N instructions long, and main calls it N times. */

#define MULTIPLES 1, 2, 3, 4, 5, 6, 7, 8, 9, 10

	.text
	.irp n, MULTIPLES
	.type length_x\n, %function
length_x\n:
	.cfi_startproc
	.rept 10 * \n - 1
	add x0, x0, #1
	.endr
	ret
	.cfi_endproc
	.size length_x\n, . - length_x\n
	.endr

	.globl main
	.type main, %function
main:
	.cfi_startproc
	stp x29, x30, [sp, #-16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	.irp n, MULTIPLES
	.rept \n
	bl length_x\n
	.endr
	.endr
	mov w0, #0
	ldp x29, x30, [sp], #16
	.cfi_def_cfa_offset 0
	.cfi_restore x29
	.cfi_restore x30
	ret
	.cfi_endproc
	.size main, . - main

	.section .note.GNU-stack, "", %progbits
