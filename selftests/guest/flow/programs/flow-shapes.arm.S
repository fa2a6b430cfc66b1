/* SPDX-License-Identifier: GPL-2.0 */
/* Awkward A32 functions: the number in each name is the page faults that a call takes. */
#include "flow-shapes.h"

	.syntax unified
	.arm
	.fpu vfp

function only_ret_0
	bx	lr
end only_ret_0
shape only_ret_0

/* touch(), with a result. */
function faults
	push	{r0, lr}
	bl	touch
	pop	{r0, pc}
end faults

function pops_one_2
	push	{lr}
	sub	sp, sp, #4
	bl	faults
	add	sp, sp, #4
	pop	{pc}
end pops_one_2
shape pops_one_2, 2

function returns_early_0
	push	{r4, lr}
	cmp	r0, #0
	popeq	{r4, pc}
	bl	faults
	pop	{r4, pc}
end returns_early_0
shape returns_early_0

function returns_late_3
	cmp	r0, #0
	bxeq	lr
	b	faults
end returns_late_3
shape returns_late_3, 3

function loops_to_entry_1
	sub	r0, r0, #1
	cmp	r0, #1
	bne	loops_to_entry_1
	b	faults
end loops_to_entry_1
shape loops_to_entry_1, 10

function tail_indirect_2
	adr	r3, faults
	bx	r3
end tail_indirect_2
shape tail_indirect_2, 2

function table_4
	cmp	r0, #1
	addls	pc, pc, r0, lsl #2
	bx	lr
	b	1f
	b	2f
1:	bx	lr
2:	mov	r0, #4
	b	faults
end table_4
shape table_4, 1

/* The constant is the encoding of a return. */
function literal_0
	ldr	r0, 1f
	b	2f
1:	.word	0xe12fff1e
2:	lsr	r0, r0, #8
	bx	lr
end literal_0
shape literal_0

function starts_with_vfp_1
	vmov	s0, r0
	vmov	r0, s0
	b	faults
end starts_with_vfp_1
shape starts_with_vfp_1, 1

function starts_refused
	ldrex	r0, [r1]
	clrex
	bx	lr
end starts_refused

	.thumb
function is_thumb
	bx	lr
end is_thumb
shape is_thumb

shape 0
