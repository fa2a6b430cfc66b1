/* SPDX-License-Identifier: GPL-2.0 */
#define BEGIN(name) .text; .globl name; .type name, %function; name: .cfi_startproc
/* Makes up the 1,000 instructions, of which @used are outside this macro. */
#define FILL(used) .rept 1000 - (used); nop; .endr
#define END(name) .cfi_endproc; .size name, . - name
