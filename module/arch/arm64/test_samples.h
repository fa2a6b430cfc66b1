/* SPDX-License-Identifier: GPL-2.0 */
/* Sample A64 instructions for tests/arch_test.c; see arch/generic/test_sample.h. */
#ifndef PROBESTAT_ARCH_ARM64_TEST_SAMPLES_H
#define PROBESTAT_ARCH_ARM64_TEST_SAMPLES_H

#include "arch/generic/test_sample.h"
#include "decode.c"
#include "emulate.c"

#define HAS_EMULATOR true

static const struct sample samples[] = {
	SAMPLE("b .-4", "\xff\xff\xff\x17", KERNEL, true, -4),
	SAMPLE("b.ne .+8", "\x41\x00\x00\x54", KERNEL, true, 8),
	SAMPLE("tbz w0, #0, .-8", "\xc0\xff\x07\x36", KERNEL, true, -8),
	SAMPLE("ret", "\xc0\x03\x5f\xd6", KERNEL, true),
	SAMPLE("adrp x0, .", "\x00\x00\x00\x90", KERNEL),
	SAMPLE("bti c", "\x5f\x24\x03\xd5", EMULATED),
	SAMPLE("stp x29, x30, [sp, #-16]!", "\xfd\x7b\xbf\xa9", EMULATED),
	SAMPLE("sub sp, sp, #32", "\xff\x83\x00\xd1", EMULATED),
	SAMPLE("ldr x0, [x0], #8", "\x00\x84\x40\xf8", SINGLE),
	SAMPLE("prfm pldl1keep, [x0]", "\x00\x00\x80\xf9", SINGLE),
	SAMPLE("mrs x0, tpidr_el0", "\x40\xd0\x3b\xd5", SINGLE),
	SAMPLE("ldr q0, literal", "\x40\x00\x00\x9c", REFUSED),
	SAMPLE("bc.eq", "\x50\x00\x00\x54", REFUSED),
	SAMPLE("autiasp", "\xbf\x23\x03\xd5", REFUSED),
	SAMPLE("retaa", "\xff\x0b\x5f\xd6", REFUSED),
	SAMPLE("ldxr x0, [x1]", "\x20\x7c\x5f\xc8", REFUSED),
	SAMPLE("svc #0", "\x01\x00\x00\xd4", REFUSED),
	SAMPLE("half an instruction", "\x1f\x20", REFUSED),
};

#endif
