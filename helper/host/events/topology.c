// SPDX-License-Identifier: GPL-2.0
/* Finds the units of a shared PMU, such as its sockets, that serve given CPUs. */
#include "runtime/events/host_events.h"

/*
 * sysfs does not say which CPUs share a unit of a PMU.  The smallest topology domain of @cpu that
 * has a CPU of the cpumask has that of its unit.
 */
static bool serves_cpu(const struct pmu *pmu, u32 serving_cpu, u32 cpu)
{
	static const char domains[][24] = { "topology/core_cpus", "topology/cluster_cpus",
					    "cache/index3/shared_cpu", "topology/die_cpus",
					    "topology/package_cpus" };

	for (size_t i = 0; i < ARRAY_SIZE(domains); i++) {
		__autofree char *text = read_first_line("%s/devices/system/cpu/cpu%u/%s_list",
							sysfs_root, cpu, domains[i]);
		bool has_unit, has_serving_cpu;
		cpu_list domain = {};

		if (!text || !cpu_list_parse(&domain, text))
			continue;
		has_unit = vec_find(listed, &pmu->cpus, cpu_list_contains(&domain, *listed));
		has_serving_cpu = cpu_list_contains(&domain, serving_cpu);
		free(domain.items);
		if (has_unit)
			return has_serving_cpu;
	}
	return true;
}

cpu_list pmu_find_serving_cpus(const struct pmu *pmu, const cpu_list *cpus)
{
	cpu_list serving_cpus = {};

	vec_for_each(listed, &pmu->cpus)
		if (vec_find(cpu, cpus, serves_cpu(pmu, *listed, *cpu)))
			*vec_add(&serving_cpus) = *listed;
	return serving_cpus;
}
