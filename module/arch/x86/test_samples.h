/* SPDX-License-Identifier: GPL-2.0 */
/* Sample x86-64 instructions for tests/arch_test.c; see arch/generic/test_sample.h. */
#ifndef PROBESTAT_ARCH_X86_TEST_SAMPLES_H
#define PROBESTAT_ARCH_X86_TEST_SAMPLES_H

#include "arch/generic/test_sample.h"
#include "decode.c"
#include "emulate.c"

#define HAS_EMULATOR true

static const struct sample samples[] = {
	SAMPLE("nop", "\x90", KERNEL),
	SAMPLE("jmp .+18", "\xeb\x10", KERNEL, true, 18),
	SAMPLE("bnd jmp .-10", "\xf2\xe9\xf0\xff\xff\xff", KERNEL, true, -10),
	SAMPLE("jne .+262", "\x0f\x85\x00\x01\x00\x00", KERNEL, true, 262),
	SAMPLE("jrcxz .", "\xe3\xfe", SINGLE, true),
	SAMPLE("rep ret", "\xf3\xc3", EMULATED, true),
	SAMPLE("ret $8", "\xc2\x08\x00", SINGLE, true),
	SAMPLE("call *%rax", "\xff\xd0", SINGLE, true),
	SAMPLE("endbr64", "\xf3\x0f\x1e\xfa", EMULATED),
	SAMPLE("rdsspq %rax", "\xf3\x48\x0f\x1e\xc8", SINGLE),
	SAMPLE("nopw 0(%rax,%rax)", "\x66\x0f\x1f\x44\x00\x00", EMULATED),
	SAMPLE("sub $8, %rsp", "\x48\x83\xec\x08", EMULATED),
	SAMPLE("cmpl $0, (%rdi)", "\x83\x3f\x00", EMULATED),
	SAMPLE("addl $1, (%rdi)", "\x83\x07\x01", SINGLE),
	SAMPLE("adc %eax, %eax", "\x11\xc0", SINGLE),
	SAMPLE("mov %gs:(%rdi), %eax", "\x65\x8b\x07", SINGLE),
	SAMPLE("vxorpd %xmm0, %xmm0, %xmm0", "\xc5\xf9\x57\xc0", SINGLE),
	SAMPLE("vmovdqu %xmm0, (%rdi)", "\xc5\xfa\x7f\x07", REFUSED),
	SAMPLE("vcmpps", "\xc5\xf8\xc2\xc1\x00", REFUSED),
	SAMPLE("vfnmadd132ss", "\xc4\xe2\x71\x9d\xc2", REFUSED),
	SAMPLE("vmovdqu64 %zmm0, (%rdi)", "\x62\xf1\xfe\x48\x7f\x07", REFUSED),
	SAMPLE("xchg %r8, %rax", "\x49\x90", REFUSED),
	SAMPLE("notrack jmp *%rax", "\x3e\xff\xe0", REFUSED),
	SAMPLE("lock incl (%rdi)", "\xf0\xff\x07", REFUSED),
	SAMPLE("rep stos", "\xf3\x48\xab", REFUSED),
	SAMPLE("syscall", "\x0f\x05", REFUSED),
	SAMPLE("pushf", "\x9c", REFUSED),
	SAMPLE("int3", "\xcc", REFUSED),
	SAMPLE("mov $imm32, cut short", "\xb8\x01\x02", REFUSED),
	SAMPLE("a prefix alone", "\x66", REFUSED),
};

#endif
