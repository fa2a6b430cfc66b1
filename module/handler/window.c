// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

#include "hit.h"
#include "lib/sync.h"
#include "span_stack.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/site_set.h"
#include "types/thread.h"
#include "uprobe/site.h"
#include "window.h"

/*
 * A return site of an enabled probe is parked after this many consecutive hits that ended no call.
 * The next tail call to need it must wait for a worker.
 */
#define MAX_IDLE_HITS 100

/* A breakpoint is not removed inside a span that has had fewer traps than this. */
#define MIN_TRAPS_FOR_REMOVAL 16

static int replace_state(int word, enum ps_window_state state)
{
	return (word & ~PS_WINDOW_STATE_MASK) | state;
}

/* Disables @probe, unless its state is no longer @word.  Its open spans become stale. */
static void disable_probe(struct ps_session *session, struct ps_probe *probe, int word)
{
	u32 next = (u32)replace_state(word, PS_WINDOW_DISABLED) + BIT(PS_WINDOW_GENERATION_SHIFT);

	if (atomic_cmpxchg(&probe->window.state, word, next) != word)
		return;
	if (probe->kind == PROBESTAT_PROBE_SPAN)
		atomic_dec(&session->windows.live_span_probes);
	atomic_inc_return_release(&session->windows.sequence);
	if (atomic_read(&probe->window.open_spans) ||
	    (probe->needs_worker && READ_ONCE(session->control.state) == PS_RUNNING))
		ps_queue_cleanup(session);
}

static void end_drain(struct ps_session *session, struct ps_probe *probe)
{
	int word = atomic_read(&probe->window.state);

	if ((word & PS_WINDOW_STATE_MASK) == PS_WINDOW_DRAINING)
		disable_probe(session, probe, word);
}

/* Makes @probe drain, if it is enabled.  For any context. */
void ps_window_close(struct ps_session *session, struct ps_probe *probe)
{
	struct ps_window *window = &probe->window;
	int word = atomic_read(&window->state);
	u32 max_drain_hits = READ_ONCE(window->max_drain_hits);

	if ((word & PS_WINDOW_STATE_MASK) != PS_WINDOW_ENABLED)
		return;
	atomic64_set(&window->closed_at,
		     min_t(s64, ktime_get_mono_fast_ns(), atomic64_read(&window->deadline)));
	atomic64_set(&window->last_drain_hit,
		     max_drain_hits ? atomic64_read(&window->hits) + max_drain_hits : S64_MAX);
	/* Fully ordered: either this sees the span, or ps_window_get() sees the new state. */
	if (atomic_cmpxchg(&window->state, word, replace_state(word, PS_WINDOW_DRAINING)) == word &&
	    !atomic_read(&window->open_spans))
		end_drain(session, probe);
}

/* Disables @probe without waiting for its open spans.  For any context. */
void ps_window_abort(struct ps_session *session, struct ps_probe *probe)
{
	int word;

	ps_window_close(session, probe);
	word = atomic_read(&probe->window.state);
	if ((word & PS_WINDOW_STATE_MASK) != PS_WINDOW_DISABLED)
		disable_probe(session, probe, word);
}

/* A deadline needs no timer: until its next hit, an expired probe costs nothing. */
void ps_window_check_deadline(struct ps_session *session, struct ps_probe *probe)
{
	s64 deadline = atomic64_read(&probe->window.deadline);

	if (deadline != S64_MAX && ktime_get_mono_fast_ns() >= deadline)
		ps_window_close(session, probe);
}

/* Charges a trap to @probe, and enforces its limits.  For any context. */
static void charge_probe(struct ps_session *session, struct ps_probe *probe)
{
	struct ps_window *window = &probe->window;
	s64 hits = atomic64_inc_return(&window->hits);

	if (ps_window_get_state(window) == PS_WINDOW_DRAINING) {
		/* Pairs with the atomic_cmpxchg() in ps_window_close(). */
		smp_rmb();
		if (hits > atomic64_read(&window->last_drain_hit))
			end_drain(session, probe);
	} else if (hits > atomic64_read(&window->last_hit)) {
		ps_window_close(session, probe);
	} else {
		ps_window_check_deadline(session, probe);
	}
}

/*
 * For a span that is about to open: returns the state of @probe, and sets *@generation.  If that is
 * PS_WINDOW_ENABLED, the probe keeps its sites until ps_window_put(), within max_drain_hits.
 */
enum ps_window_state ps_window_get(struct ps_session *session, struct ps_probe *probe,
				   u32 *generation)
{
	u32 word;

	/* At a shared site, the hit was charged to another probe. */
	ps_window_check_deadline(session, probe);
	atomic_inc_return(&probe->window.open_spans);
	word = atomic_read(&probe->window.state);
	*generation = word >> PS_WINDOW_GENERATION_SHIFT;
	if ((word & PS_WINDOW_STATE_MASK) != PS_WINDOW_ENABLED)
		ps_window_put(session, probe);
	return word & PS_WINDOW_STATE_MASK;
}

void ps_window_put(struct ps_session *session, struct ps_probe *probe)
{
	if (atomic_dec_and_test(&probe->window.open_spans))
		end_drain(session, probe);
}

/*
 * Counts a call towards max_calls, in any context, and disables @probe at the limit.  Returns false
 * if the limit was already reached.
 */
bool ps_probe_admit(struct ps_session *session, struct ps_probe *probe)
{
	u64 call_number = atomic64_inc_return(&probe->admitted);

	if (call_number >= session->config.max_calls) {
		WRITE_ONCE(probe->is_done, true);
		ps_window_abort(session, probe);
	}
	return call_number <= session->config.max_calls;
}

static bool is_live(const struct ps_probe *probe)
{
	return probe && ps_window_get_state(&probe->window) != PS_WINDOW_DISABLED;
}

/* Returns the first probe that has an action at @session_site and is not disabled, or NULL. */
static struct ps_probe *find_live_probe(const struct ps_session_site *session_site)
{
	struct ps_probe **probes = session_site->session->probes;
	u32 i;

	for (i = 0; i < session_site->nr_actions; i++)
		if (is_live(probes[session_site->actions[i].probe]))
			return probes[session_site->actions[i].probe];
	return NULL;
}

/* Whether a probe needs @session_site for its actions.  A tail call may also be returning there. */
bool ps_session_site_is_needed(const struct ps_session_site *session_site)
{
	if (!session_site->nr_actions)
		return !session_site->return_site_id;
	return find_live_probe(session_site) ||
	       (session_site->detects_unwinding &&
		atomic_read(&session_site->session->windows.live_span_probes));
}

/* Counts a trap for one probe that needs @session_site, which may be NULL.  For any context. */
void ps_windows_count_hit(struct ps_session *session, const struct ps_session_site *session_site)
{
	struct ps_probe *probe = NULL;

	if (session_site)
		probe = find_live_probe(session_site) ?: READ_ONCE(session_site->waiter_probe);
	if (is_live(probe))
		charge_probe(session, probe);
	else
		ps_increment_count(&session->windows.other_hits);
}

/*
 * Starts a hit in a scheduled session.  Returns whether to run the actions of @session_site, which
 * may be NULL.
 */
bool ps_windows_begin_hit(struct ps_hit *hit, struct ps_session_site *session_site)
{
	struct ps_session *session = hit->session;
	bool is_armed = session_site && atomic_read(&session_site->waiter_count) >= 0;
	u32 sequence;

	ps_windows_count_hit(session, is_armed ? session_site : NULL);
	sequence = atomic_read_acquire(&session->windows.sequence);
	if (hit->thread->spans.window_sequence != sequence) {
		hit->thread->spans.window_sequence = sequence;
		hit->is_uncalibrated = true;
		ps_span_stack_drop_stale(hit);
	}
	hit->is_uncalibrated |= !is_armed;
	return is_armed;
}

/* Parks @session_site if it only slows the target.  @ended_call: a tail call returned to it. */
void ps_windows_end_hit(struct ps_hit *hit, struct ps_session_site *session_site, bool ended_call)
{
	if (ps_session_site_is_needed(session_site))
		return;
	if (is_live(READ_ONCE(session_site->waiter_probe))) {
		if (ended_call)
			atomic_set(&session_site->idle_hits, 0);
		if (atomic_inc_return(&session_site->idle_hits) <= MAX_IDLE_HITS)
			return;
	}
	hit->is_uncalibrated = true;
	if (!session_site->semaphore)
		ps_session_site_try_park(session_site, ps_session_site_is_needed);
	else
		ps_queue_cleanup(hit->session);
}

/*
 * Whether @thread, which is in a handler, may remove a parked breakpoint now.  The core does that
 * after the handler, so the cost stays in the open spans, and this widens their error bounds.
 */
bool ps_window_admit_removal(struct ps_thread *thread)
{
	const struct ps_span *top;
	bool is_admitted;

	mutex_lock(&thread->lock);
	top = thread->spans.top;
	is_admitted = top == thread->spans.stack || !top->row || top->paused ||
		      thread->trap_count - top->traps.value >= MIN_TRAPS_FOR_REMOVAL;
	if (is_admitted) {
		thread->trap_count += READ_ONCE(thread->session->removal_traps);
		thread->overhead.removals++;
	}
	mutex_unlock(&thread->lock);
	return is_admitted;
}
