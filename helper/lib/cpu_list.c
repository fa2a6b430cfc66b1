// SPDX-License-Identifier: GPL-2.0
#include "lib/cpu_list.h"

bool cpu_list_parse(cpu_list *cpus, const char *text)
{
	__autofree char *copy = xstrdup(text);
	bool is_listed[MAX_CPUS] = {};

	for (char *rest = copy; rest;) {
		char *last_text = strsep(&rest, ","), *first_text = strsep(&last_text, "-");
		u64 first, last;

		if (!parse_u64(first_text, &first) || !parse_u64(last_text ?: first_text, &last) ||
		    first > last || last >= MAX_CPUS)
			return false;
		memset(is_listed + first, true, last - first + 1);
	}
	for (u32 cpu = 0; cpu < MAX_CPUS; cpu++)
		if (is_listed[cpu])
			*vec_add(cpus) = cpu;
	return true;
}

bool cpu_list_contains(const cpu_list *cpus, u32 cpu)
{
	return vec_find(listed, cpus, *listed == cpu);
}
