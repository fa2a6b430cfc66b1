/* SPDX-License-Identifier: GPL-2.0 */
/* Instructions of Armv8.3 to Armv9.6 that the guests' CPU lacks.  Only main() is ever run. */
	.arch armv9.6-a+cmpbr+pauth-lr

.macro function name
	.globl \name
	.type \name, %function
\name:
.endm

	.text
function main
	mov	x0, #0
	ret

function signs_with_pc
1:	paciasppc
	stp	x29, x30, [sp, #-16]!
	ldp	x29, x30, [sp], #16
	retaasppc 1b

function signs_with_prefix
	pacm
	paciasp
	stp	x29, x30, [sp, #-16]!
	ldp	x29, x30, [sp], #16
	ret

function authenticates_with_pc
1:	nop
	autibsppc 1b
	ret

function compares_and_branches
	mov	x2, x0
	cbgt	x0, x1, 1f
	ret
1:	cbhi	w0, #7, 2f
	ret
2:	cbbeq	w0, w1, 1b
	ret

function computes_last
	paciasp
	str	x0, [x1]
	madd	x0, x0, x1, x2
	retaa

function has_unknown_branch
	mov	x2, x0
	.inst	0x76000000
	ret

	.section .note.GNU-stack, "", %progbits
