/* SPDX-License-Identifier: GPL-2.0 */
/* Functions of known length: the number in each name is the instructions that a call runs. */
#include "flow-shapes.h"

	.arch armv8.3-a

function only_ret_1
	ret
end only_ret_1
shape only_ret_1

function leaf_3
	add	x0, x0, #1
	add	x0, x0, #2
	ret
end leaf_3
shape leaf_3

/* Its first instructions would be stepped. */
function multiplies_4
	mul	x0, x0, x0
	lsl	x0, x0, #1
	add	x0, x0, #1
	ret
end multiplies_4
shape multiplies_4, 3

function nests_9
	stp	x29, x30, [sp, #-16]!
	bl	helper
	bl	helper
	ldp	x29, x30, [sp], #16
	ret
end nests_9
shape nests_9

function helper
	add	x0, x0, #1
	ret
end helper

function nests_probed_12
	stp	x29, x30, [sp, #-16]!
	bl	leaf_3
	bl	multiplies_4
	ldp	x29, x30, [sp], #16
	ret
end nests_probed_12
shape nests_probed_12

function signs_8
	bti	c
	paciasp
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	mov	x0, #4
	ldp	x29, x30, [sp], #16
	autiasp
	ret
end signs_8
shape signs_8

function loops_to_entry_21
	subs	x0, x0, #1
	b.ne	loops_to_entry_21
	ret
end loops_to_entry_21
shape loops_to_entry_21, 10

function tail_4
	mov	x0, #1
	b	helper
end tail_4
shape tail_4

function wraps_6
	cbz	x0, 1f
	b	passes_on
1:	ret
end wraps_6
shape wraps_6, 1

function passes_on
	add	x0, x0, #2
	b	helper
end passes_on

function tail_taken_3
	cbnz	x0, helper
	ret
end tail_taken_3
shape tail_taken_3, 1

function tail_not_taken_2
	cbnz	x0, helper
	ret
end tail_not_taken_2
shape tail_not_taken_2

function tail_indirect_4
	adr	x16, helper
	br	x16
end tail_indirect_4
shape tail_indirect_4

function falls_4
	mov	x0, #5
	add	x0, x0, #1
end falls_4
shape falls_4
	.type fallen_into, %function
fallen_into:
	add	x0, x0, #1
	ret
end fallen_into

function table_10
	cmp	w0, #2
	b.hi	1f
	adrp	x1, cases
	add	x1, x1, :lo12:cases
	ldrb	w1, [x1, w0, uxtw]
	adr	x2, 1f
	add	x1, x2, w1, sxtb #2
	br	x1
1:	ret
2:	mov	x0, #8
	ret
3:	mov	x0, #9
	ret
end table_10
shape table_10, 2
	.section .rodata
cases:	.byte	0, (2b - 1b) / 4, (3b - 1b) / 4

function cold_4
	cbnz	x0, cold_4.cold
1:	ret
end cold_4
shape cold_4, 1
	.section .text.unlikely, "ax"
	.type cold_4.cold, %function
cold_4.cold:
	mov	x0, #2
	b	1b
end cold_4.cold

/* As a linker leaves it, that has moved an instruction out of line for an erratum. */
function detours_4
	b	2f
1:	ret
end detours_4
shape detours_4
2:	add	x0, x0, #1
	b	1b

/* The constant is the encoding of two returns. */
function literal_3
	ldr	x0, 1f
	lsr	x0, x0, #8
	ret
	.balign 8
1:	.quad	0xd65f03c0d65f03c0
end literal_3
shape literal_3

function exclusive_6
	mov	x2, x1
1:	ldxr	x0, [x2]
	add	x0, x0, #1
	stxr	w3, x0, [x2]
	cbnz	w3, 1b
	ret
end exclusive_6
shape exclusive_6

	.text
	.globl no_size_2
	.type no_size_2, %function
no_size_2:
	mov	x0, #6
	ret
shape no_size_2

/* These are never run, since the emulated CPU has no pointer authentication. */
function authenticates
	paciasp
	stp	x29, x30, [sp, #-16]!
	bl	helper
	ldp	x29, x30, [sp], #16
	retaa
end authenticates

function starts_refused
	ldxr	x0, [x1]
	clrex
	ret
end starts_refused

shape 0
