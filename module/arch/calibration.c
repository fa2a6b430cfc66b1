// SPDX-License-Identifier: GPL-2.0
/* An object of its own, since it has ftrace's call sites where kprobes use them. */
#include <linux/compiler.h>

#include "calibration.h"

#if defined(CONFIG_X86_64)
#include <asm/asm.h>

/* A function with an entry in the exception table is not optimized. */
notrace noinline void ps_breakpoint_leaf(void)
{
	asm volatile("1: nop; nop; 2:\n" _ASM_EXTABLE(1b, 2b));
}

/* The jump needs five bytes.  The comments keep the compiler from merging equal functions. */
notrace noinline void ps_optimized_leaf(void)
{
	asm volatile(".byte 0x0f, 0x1f, 0x44, 0, 0; nop # optimized");
}

noinline void ps_ftrace_leaf(void)
{
	asm volatile("nop");
}

notrace noinline void ps_baseline_leaf(void)
{
	asm volatile("nop; nop # baseline");
}
#elif defined(CONFIG_ARM64)
/* In assembly, since the compiler may add pointer authentication. */
#define DEFINE_LEAF(name, first_instruction)                                                       \
	asm(".pushsection .text; .balign 4; .global " #name "; .type " #name ", %function\n" #name \
	    ": " first_instruction "; nop; ret; .size " #name ", 12; .popsection")

DEFINE_LEAF(ps_breakpoint_leaf, "mov x9, x30");
DEFINE_LEAF(ps_optimized_leaf, "adr x9, .");
DEFINE_LEAF(ps_ftrace_leaf, "mov x9, x30");
DEFINE_LEAF(ps_baseline_leaf, "mov x9, x30");
#else
#define DEFINE_LEAF(name)                          \
	noinline void name(void)                   \
	{                                          \
		asm volatile("nop; nop @ " #name); \
	}

DEFINE_LEAF(ps_breakpoint_leaf)
DEFINE_LEAF(ps_optimized_leaf)
DEFINE_LEAF(ps_ftrace_leaf)
DEFINE_LEAF(ps_baseline_leaf)
#endif

/* The barrier prevents a tail call. */
#define DEFINE_CALLER(name, leaf) \
	void name(void)           \
	{                         \
		leaf();           \
		barrier();        \
	}

DEFINE_CALLER(ps_call_breakpoint_leaf, ps_breakpoint_leaf)
DEFINE_CALLER(ps_call_optimized_leaf, ps_optimized_leaf)
DEFINE_CALLER(ps_call_ftrace_leaf, ps_ftrace_leaf)
DEFINE_CALLER(ps_call_baseline_leaf, ps_baseline_leaf)
