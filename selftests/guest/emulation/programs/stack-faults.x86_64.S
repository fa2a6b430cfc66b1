/* SPDX-License-Identifier: GPL-2.0 */
/* on_stack(top) calls a function with its stack at @top, so the call writes just below that. */
	.text
	.globl	on_stack
	.type	on_stack, @function
on_stack:
	.cfi_startproc
	mov	%rsp, %rax
	.cfi_def_cfa_register %rax
	mov	%rdi, %rsp
	call	1f
	mov	%rax, %rsp
	.cfi_def_cfa_register %rsp
	ret
	.cfi_endproc
	.size	on_stack, . - on_stack

	.type	nothing, @function
nothing:
1:	ret
	.size	nothing, . - nothing

	.section .note.GNU-stack, "", @progbits
