/* SPDX-License-Identifier: GPL-2.0 */
/* For tests/arch_test.c: this architecture's decoder, emulator and sample instructions. */
#ifndef PROBESTAT_ARCH_TEST_SAMPLES_H
#define PROBESTAT_ARCH_TEST_SAMPLES_H

#if defined(CONFIG_X86_64)
#include "x86/test_samples.h"
#elif defined(CONFIG_ARM64)
#include "arm64/test_samples.h"
#else
#include "arm/test_samples.h"
#endif

#endif
