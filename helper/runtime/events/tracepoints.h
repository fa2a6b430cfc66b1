/* SPDX-License-Identifier: GPL-2.0 */
/* Reads this machine's tracepoints from tracefs. */
#pragma once

#include "runtime/events/events.h"

/* Dies, naming the event @name, if tracefs cannot be read. */
void require_tracefs(const char *name);
/* Sets @event to the tracepoint @name, which is "system:event".  Returns false if there is none. */
bool find_tracepoint(const char *name, struct probestat_event *event);
/* Calls @visit for each tracepoint that matches the glob @pattern, which is "system:event". */
void tracepoints_for_each(const char *pattern, event_visitor *visit, void *context);
