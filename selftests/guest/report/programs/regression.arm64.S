/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXTRA
#define EXTRA 0
#endif

.macro counted name, instructions
	.globl \name
	.type \name, %function
\name:
	.cfi_startproc
	.rept \instructions - 1
	add x0, x0, #1
	.endr
	ret
	.cfi_endproc
	.size \name, . - \name
.endm

	.text
	counted work, (100 + EXTRA)
	counted steady, 50

	.section .note.GNU-stack, "", %progbits
