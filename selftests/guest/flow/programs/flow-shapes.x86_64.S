/* SPDX-License-Identifier: GPL-2.0 */
/* Awkward functions: the number in each name is the page faults that a call takes. */
#include "flow-shapes.h"

function only_ret_0
	ret
end only_ret_0
shape only_ret_0

/* touch(), with a result. */
function faults
	push	%rdi
	call	touch
	pop	%rax
	rep ret
end faults

function multiplies_2
	imul	$2, %rdi, %rdi
	shr	%rdi
	jmp	faults
end multiplies_2
shape multiplies_2, 2

/* These need no site at their jumps. */
function wraps_3
	xor	%eax, %eax
	mov	$3, %edi
	jmp	faults
end wraps_3
shape wraps_3

function wraps_twice_2
	test	%rdi, %rdi
	je	1f
	inc	%rdi
	jmp	passes_on
1:	ret
end wraps_twice_2
shape wraps_twice_2, 1

function passes_on
	mov	%rdi, %rax
	jmp	faults
end passes_on

function wraps_nothing_0
	mov	%rdi, %rax
	test	%rdi, %rdi
	je	1f
	jmp	faults
1:	ret
end wraps_nothing_0
shape wraps_nothing_0

function wraps_pointer_4
	mov	$4, %edi
	jmp	*pointer(%rip)
end wraps_pointer_4
shape wraps_pointer_4
	.section .data.rel.ro, "aw"
pointer: .quad	faults

/* Its load could raise a signal whose handler never returns. */
function loads_first_1
	mov	(%rsi), %rdi
	inc	%rdi
	jmp	faults
end loads_first_1
shape loads_first_1

function loops_to_entry_1
	dec	%rdi
	cmp	$1, %rdi
	jne	loops_to_entry_1
	jmp	faults
end loops_to_entry_1
shape loops_to_entry_1, 10

function tail_taken_3
	mov	%rdi, %rax
	test	%rdi, %rdi
	jne	faults
	ret
end tail_taken_3
shape tail_taken_3, 3

function tail_not_taken_0
	mov	%rdi, %rax
	test	%rdi, %rdi
	jne	faults
	ret
end tail_not_taken_0
shape tail_not_taken_0

/* The jump is over one byte, as is one over a lock prefix. */
function skips_ret_1
	test	%rdi, %rdi
	jne	1f
	ret
1:	jmp	faults
end skips_ret_1
shape skips_ret_1, 1

function skips_lock_1
	test	%rdi, %rdi
	jne	1f
	lock
1:	incq	(%rsi)
	jmp	faults
end skips_lock_1
shape skips_lock_1, 1

function notrack_table_4
	endbr64
	lea	cases(%rip), %rdx
	movslq	(%rdx, %rdi, 4), %rax
	add	%rdx, %rax
	notrack jmp *%rax
1:	ret
2:	mov	$4, %edi
	jmp	faults
end notrack_table_4
shape notrack_table_4, 1
	.section .rodata
cases:	.long	1b - cases, 2b - cases

/* The table, and the constant that looks like returns, are among the code. */
function data_in_text_2
	cmp	$1, %rdi
	ja	1f
	lea	3f(%rip), %rdx
	movslq	(%rdx, %rdi, 4), %rax
	add	%rdx, %rax
	jmp	*%rax
3:	.long	1f - 3b, 2f - 3b
1:	ret
4:	.quad	0xc3c3c3c3c3c3c3c3
2:	mov	4b(%rip), %rax
	mov	%rax, (%rsi)
	mov	$2, %edi
	jmp	faults
end data_in_text_2
shape data_in_text_2, 1

function retpoline
	call	2f
1:	pause
	lfence
	jmp	1b
2:	mov	%rax, (%rsp)
	ret
end retpoline

function return_thunk
	call	2f
1:	pause
	lfence
	jmp	1b
2:	lea	8(%rsp), %rsp
	ret
end return_thunk

function through_retpoline_3
	lea	faults(%rip), %rax
	jmp	retpoline
end through_retpoline_3
shape through_retpoline_3, 3

function through_return_thunk_2
	push	%rbx
	lea	faults(%rip), %rax
	call	retpoline
	pop	%rbx
	jmp	return_thunk
end through_return_thunk_2
shape through_return_thunk_2, 2

function falls_2
	mov	$2, %edi
end falls_2
shape falls_2
	.type fallen_into, %function
fallen_into:
	jmp	faults
end fallen_into

/* It jumps into the middle of another function. */
function shares_code_1
	push	%rbx
	mov	$1, %edi
	jmp	1f
end shares_code_1
shape shares_code_1

function lends_code_2
	push	%rbx
	mov	$2, %edi
1:	call	faults
	pop	%rbx
	ret
end lends_code_2
shape lends_code_2

/* The kernel would take the first for a nop, and the second for a branch. */
function exchanges_0
	mov	%rdi, %r8
	xchg	%r8, %rax
	ret
end exchanges_0
shape exchanges_0, 11

function stores_vector_0
	vpcmpeqb %xmm0, %xmm0, %xmm0
	mov	%rdi, %rax
	vmovdqu	%xmm0, (%rsi)
	ret
end stores_vector_0
shape stores_vector_0

/* Only the edges into this loop can stand for its first instruction. */
function vector_loop_0
	xor	%eax, %eax
1:
	vmovdqu	(%rsi), %xmm0
	inc	%rax
	cmp	%rdi, %rax
	jne	1b
	ret
end vector_loop_0
shape vector_loop_0, 3

/* Some kernels patch a call over a probed 5-byte NOP, and so overwrite the red zone. */
function starts_with_nop5_0
	.byte	0x0f, 0x1f, 0x44, 0x00, 0x00
	mov	%rdi, -8(%rsp)
	mov	%rdi, %rax
	.byte	0xe9, 0x00, 0x00, 0x00, 0x00
	mov	-8(%rsp), %rax
	.byte	0x48, 0x8d, 0x74, 0x26, 0x00
	ret
end starts_with_nop5_0
shape starts_with_nop5_0

function repeats_0
	mov	%rdi, %rcx
	mov	%rsi, %rdi
	mov	$1, %eax
	rep stosb
	ret
end repeats_0
shape repeats_0, 8

	.text
	.globl no_size_1
	.type no_size_1, %function
no_size_1:
	jmp	faults
shape no_size_1, 1

/* It is never run: a trap anywhere from 1 to 2 would start that sequence again. */
function restartable
	mov	%rdi, %rax
1:	mov	(%rsi), %rdx
	mov	%rdx, (%rdi)
2:	ret
end restartable
	.section __rseq_cs, "aw"
	.quad	0, 1b, 2b - 1b, 2b

function overlaps
	mov	$0xc3, %eax
	jmp	overlaps + 1
end overlaps

function hides_data
	lea	1f(%rip), %rax
	jmp	*%rdi
1:	.quad	0xc3c3c3c3c3c3c3c3
end hides_data

function starts_refused
	lock incq (%rsi)
	mov	%rdi, %rax
	ret
end starts_refused
shape starts_refused

shape 0
