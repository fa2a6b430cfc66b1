// SPDX-License-Identifier: GPL-2.0
/* Event lists, parsed against the mock sysfs tree in sysfs/. */
#include "fuzz.h"
#include "runtime/events/events.h"

static struct counters counters;

static void process_input(const char *data, size_t length)
{
	/* Names become paths, which must stay inside the mock tree. */
	if (memmem(data, length, "..", 2))
		return;
	sysfs_root = "sysfs";
	for (const char *list = data; list;) {
		__autofree char *event = take_next_event(&list);

		free(get_event_name(event));
	}
	events_parse(&counters, data, length % 2);
	for (size_t i = 0; i < counters.nr; i++) {
		const struct probestat_counter *def = &counters.defs[i];

		ensure(*counters.names[i] && memchr(def->name, 0, sizeof(def->name)));
		ensure(def->nr_events && def->nr_events <= PROBESTAT_MAX_PMUS);
	}
}

static void free_state(void)
{
	for (size_t i = 0; i < PROBESTAT_MAX_COUNTERS; i++)
		free(counters.names[i]);
	counters = (struct counters){};
}
