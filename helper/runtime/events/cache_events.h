/* SPDX-License-Identifier: GPL-2.0 */
/* The names of perf's generic cache events: CACHE[-OPERATION][-RESULT]. */
#pragma once

#include "runtime/events/events.h"

/* Sets *@config for PERF_TYPE_HW_CACHE.  Returns false if @name is not such an event. */
bool parse_cache_event(const char *name, u64 *config);
/* Calls @visit with the usual name of each. */
void cache_events_for_each(event_visitor *visit, void *context);
/* The sysfs alias of Arm's PMUv3 for the cache event @config, or one that no PMU has. */
const char *get_arm_cache_alias(u64 config);
