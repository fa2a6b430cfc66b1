/* SPDX-License-Identifier: GPL-2.0 */
/* Macros that define the module's functions, in C and in arm64 assembly. */
#ifndef PROBESTAT_TEST_DEFINE_H
#define PROBESTAT_TEST_DEFINE_H

/* Global and weak, so that the compiler neither inlines nor clones it. */
#define DEFINE_FUNCTION(name)              \
	long pstest_##name(long argument); \
	__weak long pstest_##name(long argument)

#define DEFINE_ASSEMBLY(name, code)                                                                \
	long name(long argument);                                                                  \
	asm(".pushsection .text; .balign 4; .global " #name "; .type " #name ", %function\n" #name \
	    ": " code "; .size " #name ", . - " #name "; .popsection")

#endif
