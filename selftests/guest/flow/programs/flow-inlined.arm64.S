/* SPDX-License-Identifier: GPL-2.0 */
/* The number in the name of each inlined function is how often the driver's calls enter it. */
#include "flow-inlined.h"

/* The path around the copy shares a spill with it. */
function spills
	stp	x29, x30, [sp, #-32]!
	mov	x29, sp
	cbz	x0, 4f
1:
2:	str	x0, [x1]
4:	str	x0, [x29, #16]
3:	ldp	x29, x30, [sp], #32
	ret
end_around spills, spilled_5
shape spills, 0
shape spills, 1

/* This store is real, so each path has a call of its own. */
function stores
	cbz	x0, 4f
1:
2:	str	x0, [x1]
4:	str	x0, [x1, #8]
3:	ret
end_around stores, stored_10
shape stores, 0
shape stores, 1

/* The copy is a loop, and no site can stand for the moment after the store before it. */
function loops
	str	x0, [x1]
1:
2:	subs	x0, x0, #1
	b.ne	2b
3:	ret
end_around loops, looped_5
shape loops, 4

end_unit
