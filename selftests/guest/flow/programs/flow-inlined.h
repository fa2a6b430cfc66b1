/* SPDX-License-Identifier: GPL-2.0 */
/* For assembly: the DWARF of inlined copies, in shapes that no source is sure to compile to. */
/* clang-format off */
#include "flow-shapes.h"

	.section .debug_abbrev
	.byte	1, 0x11, 1, 0x13, 0x0b, 0x11, 0x01, 0x12, 0x01, 0, 0	/* unit: language, code */
	.byte	2, 0x2e, 1, 0x11, 0x01, 0x12, 0x01, 0, 0		/* function: code */
	.byte	3, 0x1d, 0, 0x03, 0x08, 0x52, 0x01, 0x11, 0x01, 0x12, 0x01, 0, 0
	.byte	0				/* that was a copy: name, entry, code */

	.section .debug_info
	.long	.Lunit_end - . - 4
	.short	4
	.long	0
	.byte	8
	.byte	1, 0x0c
	.quad	.Lcode, .Lcode_end

	.text
.Lcode:

/* Ends @function, in which a copy of @name has the code from label 1 to 3 and begins at 2. */
.macro end_around function, name
	end \function
.Lend_\function:
	.section .debug_info
	.byte	2
	.quad	\function, .Lend_\function
	.byte	3
	.asciz	"\name"
	.quad	2b, 1b, 3b
	.byte	0
.endm

.macro end_unit
	.text
.Lcode_end:
	.section .debug_info
	.byte	0
.Lunit_end:
	shape 0
.endm
