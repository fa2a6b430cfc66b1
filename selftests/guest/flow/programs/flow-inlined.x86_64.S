/* SPDX-License-Identifier: GPL-2.0 */
/* The number in the name of each inlined function is how often the driver's calls enter it. */
#include "flow-inlined.h"

/* The path around the copy shares a spill with it. */
function spills
	push	%rbp
	mov	%rsp, %rbp
	test	%rdi, %rdi
	je	4f
1:
2:	incq	(%rsi)
4:	mov	%rdi, -8(%rbp)
3:	mov	%rdi, %rax
	pop	%rbp
	ret
end_around spills, spilled_5
shape spills, 0
shape spills, 1

function realigns
	push	%rbp
	mov	%rsp, %rbp
	push	%rbx
	and	$-64, %rsp
	mov	%rsp, %rbx
	test	%rdi, %rdi
	je	4f
1:
2:	incq	(%rsi)
4:	mov	%rdi, -8(%rbx)
3:	mov	%rdi, %rax
	mov	-8(%rbp), %rbx
	leave
	ret
end_around realigns, realigned_5
shape realigns, 0
shape realigns, 1

/* Here %rbp is no frame pointer, so each path has a call of its own. */
function stores
	push	%rbp
	mov	%rsi, %rbp
	test	%rdi, %rdi
	je	4f
1:
2:	incq	(%rsi)
4:	incq	(%rbp)
3:	mov	%rdi, %rax
	pop	%rbp
	ret
end_around stores, stored_10
shape stores, 0
shape stores, 1

/* The copy is a loop, and no site can stand for the moment after the store before it. */
function loops
	mov	%rdi, %rax
	mov	%rdi, (%rsi)
1:
2:	dec	%rdi
	jne	2b
3:	ret
end_around loops, looped_5
shape loops, 4

/* The copy runs on through the function's return. */
function ends
	mov	%rdi, %rax
1:
2:	incq	(%rsi)
	ret
3:
end_around ends, last_5
shape ends

function never_returns
	ud2
end never_returns

/* Nor for that after the call, but there is none. */
function follows_dead_end
	mov	%rdi, %rax
	test	%rdi, %rdi
	jne	2f
	call	never_returns
1:
2:	dec	%rdi
	jne	2b
3:	ret
end_around follows_dead_end, jumped_to_5
shape follows_dead_end, 3

end_unit
