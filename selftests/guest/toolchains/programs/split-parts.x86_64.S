/* SPDX-License-Identifier: GPL-2.0 */
/* A function in three parts, named as BOLT names them.  main() calls it with 0, 1 and 2. */
	.text
	.globl main
	.type main, @function
main:
	push	%rbx
	xor	%ebx, %ebx
1:	mov	%ebx, %edi
	call	classify
	inc	%ebx
	cmp	$3, %ebx
	jne	1b
	xor	%eax, %eax
	pop	%rbx
	ret
	.size main, . - main

	.type classify, @function
classify:
	push	%rbx
	test	%edi, %edi
	jne	classify.warm
	pop	%rbx
	ret
	.size classify, . - classify

	.section .text.warm, "ax"
	.type classify.warm, @function
classify.warm:
	cmp	$1, %edi
	jne	classify.cold
	pop	%rbx
	ret
	.size classify.warm, . - classify.warm

	.section .text.cold, "ax"
	.type classify.cold, @function
classify.cold:
	pop	%rbx
	ret
	.size classify.cold, . - classify.cold

	.section .note.GNU-stack, "", @progbits
