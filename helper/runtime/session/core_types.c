// SPDX-License-Identifier: GPL-2.0
#include "runtime/session/core_types.h"

/* Moves the thread to those of @cpus that are in @allowed, or to all if that is NULL. */
static bool set_affinity(const cpu_list *cpus, const struct cpu_mask *allowed)
{
	struct cpu_mask mask = {};

	vec_for_each(cpu, cpus)
		if (!allowed || CPU_ISSET_S(*cpu, sizeof(mask), allowed->sets))
			CPU_SET_S(*cpu, sizeof(mask), mask.sets);
	return !sched_setaffinity(0, sizeof(mask), mask.sets);
}

static bool is_targeted(const struct pmu *pmu, const struct target *target)
{
	return !target || !target->cpus.nr ||
	       vec_find(cpu, &target->cpus, cpu_list_contains(&pmu->cpus, *cpu));
}

bool core_type_iterator_advance(struct core_type_iterator *iterator)
{
	struct cpu_mask *saved = &iterator->saved_affinity;
	bool is_first = !iterator->has_started;
	const pmu_list *pmus = get_pmus();

	iterator->has_started = true;
	if (is_first && sched_getaffinity(0, sizeof(*saved), saved->sets))
		die_errno("cannot read the helper's CPU affinity");
	while (iterator->next_index < pmus->nr) {
		const struct pmu *pmu = &pmus->items[iterator->next_index++];

		/* A CPU outside the affinity may be isolated, so it is the last resort. */
		if (pmu->core && is_targeted(pmu, iterator->target) &&
		    (set_affinity(&pmu->cpus, saved) || set_affinity(&pmu->cpus, NULL))) {
			iterator->pmu = pmu;
			return true;
		}
	}
	return is_first;
}

void core_type_iterator_end(struct core_type_iterator *iterator)
{
	struct cpu_mask *saved = &iterator->saved_affinity;

	if (iterator->pmu && sched_setaffinity(0, sizeof(*saved), saved->sets))
		die_errno("cannot restore the helper's CPU affinity");
}
