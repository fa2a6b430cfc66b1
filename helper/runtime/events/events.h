/* SPDX-License-Identifier: GPL-2.0 */
/* Parses perf's event syntax into the module's counter definitions. */
#pragma once

#include "probestat.h"
#include "runtime/events/scale.h"

/* Parallel arrays, in the module's order.  All zeroes is an empty set. */
struct counters {
	bool kernel_mode; /* a hardware event with no modifier counts kernel mode, not user mode */
	size_t nr;
	struct probestat_counter defs[PROBESTAT_MAX_COUNTERS];
	char *names[PROBESTAT_MAX_COUNTERS]; /* as typed, or the name= */
	const char *units[PROBESTAT_MAX_COUNTERS]; /* "ns", or NULL for a count */
	struct event_scale scales[PROBESTAT_MAX_COUNTERS];
};

/* Appends a comma-separated list.  The modifiers p, pp and ppp set the counter's precise. */
void events_parse(struct counters *counters, const char *list, bool per_cpu);

/* Dies if a counter has a modifier that has an effect only on samples. */
void events_check_counting(const struct counters *counters);

/*
 * These two return a copy of @list, for the caller to free.  In the first, each group in braces is
 * replaced by its members, with the group's modifiers; that does not read sysfs.  In the second,
 * each glob of tracepoints in such a list is replaced by its matches.
 */
char *expand_event_groups(const char *list);
char *expand_tracepoint_globs(const char *list);

/* Returns a copy of the first event in *@list, and advances *@list, to NULL after the last. */
char *take_next_event(const char **list);
/*
 * Returns the name= term of @event, or else @event, for the caller to free.  It does not read
 * sysfs.
 */
char *get_event_name(const char *event);

/* The events without -e: the hardware ones that fit, or else the software ones. */
#define DEFAULT_HARDWARE_EVENTS "cycles,instructions,cache-misses,branch-misses"
#define DEFAULT_SOFTWARE_EVENTS "task-clock,page-faults,context-switches"
/* It follows either list. */
#define DEFAULT_LAST_EVENT "duration_time"

/* A counter with one of these flags is duration_time or off-cpu. */
#define WALL_CLOCK_FLAGS (PROBESTAT_COUNTER_WALL_CLOCK | PROBESTAT_COUNTER_OFF_CPU)

/* Calls @visit with each named event that this machine may have, and what kind it is. */
typedef void event_visitor(const char *name, const char *kind, void *context);
void events_for_each(event_visitor *visit, void *context);

static inline u32 counter_count_events(const struct probestat_counter *def)
{
	return def->nr_events + def->more_events.count;
}

/* Returns the event at @index, in def->events or after them in def->more_events. */
struct probestat_event *counter_get_event(struct probestat_counter *def, u32 index);

/* Whether a core PMU counts @event. */
bool event_is_hardware(const struct probestat_event *event);
/* Whether @event is the generic hardware event @id, a PERF_COUNT_HW_*, in whatever spelling. */
bool is_hardware_event(const struct probestat_event *event, u32 id);

/* Where sysfs is mounted.  For tests. */
extern const char *sysfs_root;
