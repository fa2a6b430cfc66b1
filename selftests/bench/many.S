/* SPDX-License-Identifier: GPL-2.0 */
/* The functions many_0000 to many_9999, and a table of them.  It suits x86-64 and arm64. */
	.macro	function name
	.text
	.globl	\name
	.type	\name, %function
\name:	.cfi_startproc
	nop
	ret
	.cfi_endproc
	.size	\name, . - \name
	.data
	.quad	\name
	.endm

	.macro	functions prefix, digits
	.if	\digits
	.irpc	digit, 0123456789
	functions \prefix\digit, (\digits - 1)
	.endr
	.else
	function \prefix
	.endif
	.endm

	.data
	.balign	8
	.globl	many
many:	functions many_, 4
	.quad	0

	.section .note.GNU-stack, "", %progbits
