/* SPDX-License-Identifier: GPL-2.0 */
#include "thousand.inc"

BEGIN(by_kernel)
	adr	x0, .
	FILL(2)
	ret
END(by_kernel)

BEGIN(by_module)
	add	x0, x0, #1
	FILL(2)
	ret
END(by_module)

BEGIN(by_cpu)
	ldar	x0, [sp]
	FILL(2)
	ret
END(by_cpu)

BEGIN(by_push)
	str	x19, [sp, #-16]!
	.cfi_def_cfa_offset 16
	FILL(3)
	ldr	x19, [sp], #16
	.cfi_def_cfa_offset 0
	ret
END(by_push)

BEGIN(nesting)
	stp	x29, x30, [sp, #-16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x30, -8
	bl	by_kernel
	bl	by_module
	bl	by_cpu
	FILL(6)
	ldp	x29, x30, [sp], #16
	.cfi_def_cfa_offset 0
	.cfi_restore x30
	ret
END(nesting)

	.section .note.GNU-stack, "", %progbits
