// SPDX-License-Identifier: GPL-2.0
/* The decoders.  selftests/guest/emulation/emulate.c compares the emulators with the CPU. */
#include <kunit/test.h>
#include <linux/random.h>

#include "arch/test_samples.h"
#include "suites.h"

#define START 0x10000

static void classifies_samples(struct kunit *test)
{
	const struct sample *sample;

	for (sample = samples; sample < samples + ARRAY_SIZE(samples); sample++) {
		struct pt_regs regs = {};
		struct ps_insn insn;
		bool refused = ps_insn_decode(&insn, (const u8 *)sample->bytes, sample->size);

		KUNIT_EXPECT_EQ_MSG(test, refused ? REFUSED : (int)insn.step, (int)sample->step,
				    "%s", sample->text);
		if (refused)
			continue;
		KUNIT_EXPECT_EQ_MSG(test, insn.is_branch, sample->is_branch, "%s", sample->text);
		instruction_pointer_set(&regs, START);
		if (sample->distance)
			KUNIT_EXPECT_EQ_MSG(test, (long)ps_insn_get_target(&insn, &regs),
					    START + sample->distance, "%s", sample->text);
	}
}

/* The bytes end where their allocation does, so KASAN sees a read beyond them. */
static void survives_random_bytes(struct kunit *test)
{
	u8 *buffer = kunit_kmalloc(test, PS_INSN_MAX_BYTES, GFP_KERNEL);
	unsigned int i, emulated_count = 0;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, buffer);
	for (i = 0; i < 5000; i++) {
		size_t size = i % (PS_INSN_MAX_BYTES + 1);
		struct ps_insn insn;

		get_random_bytes(buffer, PS_INSN_MAX_BYTES);
		if (ps_insn_decode(&insn, buffer + PS_INSN_MAX_BYTES - size, size))
			continue;
		KUNIT_ASSERT_TRUE(test, size > 0);
		KUNIT_ASSERT_TRUE(test, insn.step == EMULATED || insn.step == insn.fallback);
		KUNIT_ASSERT_TRUE(test, insn.is_branch || !(insn.is_conditional || insn.is_call));
		emulated_count += insn.step == EMULATED;
	}
	KUNIT_EXPECT_EQ(test, emulated_count > 0, HAS_EMULATOR);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(classifies_samples),
	KUNIT_CASE(survives_random_bytes),
	{},
};

struct kunit_suite ps_arch_suite = {
	.name = "probestat-arch",
	.test_cases = cases,
};
