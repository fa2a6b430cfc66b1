/* SPDX-License-Identifier: GPL-2.0 */
/* struct ps_window: whether a probe is enabled, and the limits at which the module disables it. */
#ifndef PROBESTAT_TYPES_WINDOW_H
#define PROBESTAT_TYPES_WINDOW_H

#include <linux/atomic.h>
#include <linux/types.h>

/**
 * enum ps_window_state - the low bits of ps_window.state
 * @PS_WINDOW_ENABLED: entries open spans
 * @PS_WINDOW_DRAINING: the spans that are open are still measured.  Entries stay armed, but open
 *	spans only for pairing: an entry is what shows that an earlier span was unwound.
 * @PS_WINDOW_DISABLED: the probe needs no site, and any span that it still has is stale
 * @PS_WINDOW_ARMING: SET_WINDOWS is inserting its breakpoints; entries do nothing yet
 *
 * SET_WINDOWS leaves DISABLED and ARMING, and turns DRAINING back into ENABLED.  The steps from
 * ENABLED to DRAINING to DISABLED are lock-free, and can be taken in any context.
 */
enum ps_window_state {
	PS_WINDOW_ENABLED,
	PS_WINDOW_DRAINING,
	PS_WINDOW_DISABLED,
	PS_WINDOW_ARMING,
};

#define PS_WINDOW_STATE_MASK 3
#define PS_WINDOW_GENERATION_SHIFT 2

/**
 * struct ps_window - the schedule of one probe
 * @state: an enum ps_window_state, and above it the generation: how often it has become DISABLED
 * @open_spans: its open spans that have a row; only in a session that is scheduled
 * @hits: the traps that were charged to it; only in such a session
 * @last_hit: the value of @hits after which it starts to drain
 * @last_drain_hit: while it drains, the value of @hits after which it drops its open spans
 * @deadline: the time at which it starts to drain
 * @closed_at: the time at which it last ceased to be ENABLED
 * @armed_sequence: ps_session_windows.sequence when its sites were last armed after START
 * @max_drain_hits: probestat_window.max_drain_hits
 * @max_hits: probestat_window.max_hits
 * @duration: probestat_window.duration
 * @disabled_ns: the time between START and @closed_at in which it was not ENABLED
 *
 * The last three fields are under control.lock.  A limit that is not set is S64_MAX.
 */
struct ps_window {
	atomic_t state;
	atomic_t open_spans;
	atomic64_t hits;
	atomic64_t last_hit;
	atomic64_t last_drain_hit;
	atomic64_t deadline;
	atomic64_t closed_at;
	u32 armed_sequence;
	u32 max_drain_hits;
	u32 max_hits;
	u64 duration;
	u64 disabled_ns;
};

static inline enum ps_window_state ps_window_get_state(const struct ps_window *window)
{
	return atomic_read(&window->state) & PS_WINDOW_STATE_MASK;
}

static inline u32 ps_window_get_generation(const struct ps_window *window)
{
	return (u32)atomic_read(&window->state) >> PS_WINDOW_GENERATION_SHIFT;
}

#endif
