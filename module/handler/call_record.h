/* SPDX-License-Identifier: GPL-2.0 */
/* What is saved of a single call: its stack, and its record among the probe's slowest calls. */
#ifndef PROBESTAT_HANDLER_CALL_RECORD_H
#define PROBESTAT_HANDLER_CALL_RECORD_H

#include <linux/types.h>

struct probestat_action;
struct probestat_stack;
struct ps_hit;
struct ps_span;

struct probestat_stack *ps_capture_stack(struct ps_hit *hit, const struct probestat_action *action,
					 const struct ps_span *span);
void ps_keep_slow_call(struct ps_hit *hit, const struct probestat_action *action,
		       const struct ps_span *span, const u64 *values);

#endif
