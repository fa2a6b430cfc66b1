/* SPDX-License-Identifier: GPL-2.0 */
/* For assembly.  None of these functions has call frame information. */
/* clang-format off */

.macro function name
	.text
	.balign 16
	.globl \name
	.type \name, %function
\name:
.endm

.macro end name
	.size \name, . - \name
.endm

/* Has the driver call it. */
.macro shape name, argument=0
	.pushsection .data
	.dc.a \name, \argument
	.popsection
.endm

	.section .note.GNU-stack, "", %progbits
	.data
	.balign 8
	.globl shapes
shapes:
