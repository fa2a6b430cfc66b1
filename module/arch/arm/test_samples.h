/* SPDX-License-Identifier: GPL-2.0 */
/* Sample A32 instructions for tests/arch_test.c; see arch/generic/test_sample.h. */
#ifndef PROBESTAT_ARCH_ARM_TEST_SAMPLES_H
#define PROBESTAT_ARCH_ARM_TEST_SAMPLES_H

#include "arch/generic/test_sample.h"
#include "decode.c"

#define HAS_EMULATOR false

static const struct sample samples[] = {
	SAMPLE("b .+8", "\x00\x00\x00\xea", KERNEL, true, 8),
	SAMPLE("bx lr", "\x1e\xff\x2f\xe1", KERNEL, true),
	SAMPLE("mov ip, sp", "\x0d\xc0\xa0\xe1", KERNEL),
	SAMPLE("push {r4, lr}", "\x10\x40\x2d\xe9", SINGLE),
	SAMPLE("pop {r4, pc}", "\x10\x80\xbd\xe8", SINGLE, true),
	SAMPLE("mov pc, lr", "\x0e\xf0\xa0\xe1", SINGLE, true),
	SAMPLE("vpush {d8}", "\x02\x8b\x2d\xed", REFUSED),
	SAMPLE("ldrex r0, [r1]", "\x9f\x0f\x91\xe1", REFUSED),
	SAMPLE("svc #0", "\x00\x00\x00\xef", REFUSED),
};

#endif
