/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the calling thread on each core type in turn: perf schedules only that type's events. */
#pragma once

#include <sched.h>

#include "runtime/events/pmu.h"
#include "runtime/session/target.h"

/* Large enough for any kernel. */
struct cpu_mask {
	cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
};

struct core_type_iterator {
	const struct target *target;
	const struct pmu *pmu; /* of the current core type; NULL if sysfs names none */
	size_t next_index; /* in get_pmus() */
	bool has_started;
	struct cpu_mask saved_affinity;
};

bool core_type_iterator_advance(struct core_type_iterator *iterator);
void core_type_iterator_end(struct core_type_iterator *iterator);

/*
 * Runs its body at least once.  It leaves out the core types that the -C of @_target excludes, if
 * that is not NULL, and those that the thread's cpuset does.  It restores the thread's affinity.
 */
#define for_each_core_type(iterator, _target)                                           \
	for (__attribute__((cleanup(core_type_iterator_end))) struct core_type_iterator \
		     iterator = { .target = (_target) };                                \
	     core_type_iterator_advance(&iterator);)
