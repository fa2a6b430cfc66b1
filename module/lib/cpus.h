/* SPDX-License-Identifier: GPL-2.0 */
/* An iterator over CPUs for code off the fast path. */
#ifndef PROBESTAT_LIB_CPUS_H
#define PROBESTAT_LIB_CPUS_H

#include <linux/cpumask.h>

static noinline __maybe_unused const unsigned long *ps_get_possible_cpus(void)
{
	return cpumask_bits(cpu_possible_mask);
}

/* As for_each_possible_cpu(), whose relocations take 200 bytes of the arm64 module at each use. */
#define ps_for_each_possible_cpu(cpu) \
	for_each_set_bit(cpu, ps_get_possible_cpus(), BITS_PER_TYPE(struct cpumask))

#endif
