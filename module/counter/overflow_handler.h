/* SPDX-License-Identifier: GPL-2.0 */
/* The perf overflow handler of sampling counters, which writes a sample to the session's ring. */
#ifndef PROBESTAT_COUNTER_OVERFLOW_HANDLER_H
#define PROBESTAT_COUNTER_OVERFLOW_HANDLER_H

#include <linux/types.h>

struct perf_event;
struct perf_sample_data;
struct pt_regs;

void ps_handle_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs);

#endif
