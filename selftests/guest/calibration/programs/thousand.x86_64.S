/* SPDX-License-Identifier: GPL-2.0 */
#include "thousand.inc"

BEGIN(by_kernel)
	FILL(1)
	ret
END(by_kernel)

BEGIN(by_module)
	lea	1(%rdi), %eax
	FILL(2)
	ret
END(by_module)

BEGIN(by_cpu)
	incl	-8(%rsp)
	FILL(2)
	ret
END(by_cpu)

BEGIN(by_push)
	push	%rbx
	.cfi_adjust_cfa_offset 8
	FILL(3)
	pop	%rbx
	.cfi_adjust_cfa_offset -8
	ret
END(by_push)

BEGIN(nesting)
	push	%rbx
	.cfi_adjust_cfa_offset 8
	call	by_kernel
	call	by_module
	call	by_cpu
	FILL(6)
	pop	%rbx
	.cfi_adjust_cfa_offset -8
	ret
END(nesting)

	.section .note.GNU-stack, "", %progbits
