// SPDX-License-Identifier: GPL-2.0
/*
 * Each thread has a stack of open spans.  Nothing tells us when a frame is unwound; we learn it
 * from the next hit in a frame that is no deeper.  A tail call reuses its caller's frame, so
 * several calls can be open at one position, and end together.
 *
 * A hit far above the open spans may instead be on the stack of another fibre, and addresses cannot
 * tell which.  Those spans stay open, and a new segment of the stack begins on top of them.  A hit
 * in the frame of an open span drops all spans that were opened later, in any segment.  So fibres
 * are paired by the order of their hits, whatever the order of their stacks in memory.
 */
#include <linux/string.h>

#include "accounting.h"
#include "call_tree.h"
#include "hit.h"
#include "lib/budget.h"
#include "lib/row_table.h"
#include "return_site.h"
#include "span_stack.h"
#include "stack_position.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/span.h"
#include "types/task.h"
#include "types/thread.h"
#include "window.h"

#define INITIAL_DEPTH 8
/* As ps_span.function: the span is closed, but has others on top of it. */
#define NO_FUNCTION U32_MAX

/* The action for a span that ends at no action's site; its adjust is 0. */
static const struct probestat_action empty_action;

void ps_span_stack_init(struct ps_span_stack *spans)
{
	INIT_LIST_HEAD(&spans->ranges);
}

static size_t get_stack_size(const struct ps_span_stack *spans)
{
	return (void *)spans->last - (void *)spans->stack + spans->span_size;
}

static struct ps_span *get_span(const struct ps_span_stack *spans, u32 index)
{
	return (void *)spans->stack + index * spans->span_size;
}

static u32 count_spans(const struct ps_span_stack *spans)
{
	return (size_t)((void *)spans->top - (void *)spans->stack) / spans->span_size + 1;
}

/* Removes the segments whose spans have all been popped; pop_span() leaves them. */
static void trim_segments(struct ps_span_stack *spans)
{
	for (; spans->nr_segments; spans->nr_segments--) {
		struct ps_span *first = get_span(spans, spans->segments[spans->nr_segments - 1]);

		if (first <= spans->top &&
		    first->position > ps_span_get_below(spans, first)->position)
			break;
	}
}

/* Starts a new segment at the next span to be pushed. */
static noinline void add_segment(struct ps_span_stack *spans)
{
	trim_segments(spans);
	if (!WARN_ON_ONCE(spans->nr_segments == PS_MAX_SEGMENTS))
		spans->segments[spans->nr_segments++] = count_spans(spans);
}

/* Segment 0 starts at the sentinel, and segment spans->nr_segments is the top one. */
static struct ps_span *get_segment_start(const struct ps_span_stack *spans, u32 segment)
{
	return get_span(spans, segment ? spans->segments[segment - 1] : 0);
}

/* Returns the first span of @segment that is deeper than @position, or the segment's end. */
static struct ps_span *find_deeper_span(const struct ps_span_stack *spans, u32 segment,
					unsigned long position)
{
	u32 high = segment < spans->nr_segments ? spans->segments[segment] : count_spans(spans);
	u32 low = segment ? spans->segments[segment - 1] : 0;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (get_span(spans, middle)->position < position)
			high = middle;
		else
			low = middle + 1;
	}
	return get_span(spans, low);
}

/* Returns the last span that was opened at @position, or NULL. */
static struct ps_span *find_position(struct ps_span_stack *spans, unsigned long position)
{
	u32 segment;

	trim_segments(spans);
	for (segment = spans->nr_segments + 1; segment--;) {
		struct ps_span *deeper = find_deeper_span(spans, segment, position);

		if (deeper > get_segment_start(spans, segment) &&
		    ps_span_get_below(spans, deeper)->position == position)
			return ps_span_get_below(spans, deeper);
	}
	return NULL;
}

/*
 * Doubles the capacity of the stack.  Returns PS_MEASURED, PROBESTAT_TOO_DEEP or
 * PROBESTAT_NO_MEMORY.
 */
static noinline unsigned int grow_stack(struct ps_hit *hit)
{
	struct ps_span_stack *spans = &hit->thread->spans;
	size_t used = spans->stack ? get_stack_size(spans) : 0, size;
	struct ps_span *stack;

	hit->is_uncalibrated = true;
	spans->span_size = ps_get_span_size(hit->session);
	if (used / spans->span_size > PROBESTAT_MAX_DEPTH)
		return PROBESTAT_TOO_DEEP;
	/* The sentinel is extra. */
	size = used ? 2 * used - spans->span_size : (INITIAL_DEPTH + 1) * spans->span_size;
	stack = ps_budget_alloc(&hit->session->budget, size);
	if (!stack)
		return PROBESTAT_NO_MEMORY;

	stack->position = ULONG_MAX;
	stack->tree_node = &ps_tree_top;
	if (used)
		memcpy(stack, spans->stack, used);
	ps_budget_free(&hit->session->budget, spans->stack, used);
	spans->top = (void *)stack + ((void *)spans->top - (void *)spans->stack);
	spans->last = (void *)stack + size - spans->span_size;
	spans->stack = stack;
	return PS_MEASURED;
}

/* Returns the element above the top, or NULL if the probe is disabled or the stack cannot grow. */
static __always_inline struct ps_span *reserve_span(struct ps_hit *hit,
						    const struct probestat_action *action)
{
	struct ps_probe *probe = hit->session->probes[action->probe];
	struct ps_span_stack *spans = &hit->thread->spans;
	unsigned int outcome;

	if (unlikely(ps_window_get_state(&probe->window) >= PS_WINDOW_DISABLED))
		return NULL;
	if (unlikely(spans->top == spans->last)) {
		outcome = grow_stack(hit);
		if (outcome != PS_MEASURED) {
			if (ps_probe_is_enabled(probe))
				ps_record_miss(hit, probe, outcome);
			return NULL;
		}
	}
	return ps_span_get_above(spans, spans->top);
}

/*
 * Some actions open a span only because none is open, and so may be in the middle of one that began
 * before the window.  Frames that existed then are reached from the deepest upwards, so only a new
 * highest position is in doubt.
 */
static bool may_have_begun_earlier(struct ps_span_stack *spans,
				   const struct probestat_action *action,
				   const struct ps_span *span)
{
	struct ps_window_mark *mark;

	if (!span->generation ||
	    !(action->kind == PROBESTAT_ACTION_RESUME || action->flags & PROBESTAT_ACTION_PIECE ||
	      (action->kind == PROBESTAT_ACTION_ENTER && span->probe->has_loops)))
		return false;
	for (mark = spans->marks; mark < spans->marks + PS_MAX_WINDOW_MARKS; mark++)
		if (mark->probe == span->probe && mark->copy == span->copy)
			break;
	if (mark == spans->marks + PS_MAX_WINDOW_MARKS)
		mark = &spans->marks[spans->mark_count++ % PS_MAX_WINDOW_MARKS];
	else if (mark->generation == span->generation && mark->position >= span->position)
		return false;
	*mark = (struct ps_window_mark){ span->probe, span->copy, span->generation,
					 span->position };
	return true;
}

/* Gives @span a row only if its probe is enabled.  A span with a row holds ps_window_get(). */
static noinline void open_scheduled_span(struct ps_hit *hit, const struct probestat_action *action,
					 struct ps_span *span)
{
	struct ps_probe *probe = hit->session->probes[action->probe];
	enum ps_window_state state = ps_window_get(hit->session, probe, &span->generation);

	if (state != PS_WINDOW_ENABLED) {
		/* If the probe has just been disabled, the span is stale already. */
		span->generation -= state != PS_WINDOW_DRAINING;
		ps_record_skip(span, probe);
		return;
	}
	ps_record_open(hit, action, span);
	if (!span->row)
		ps_window_put(hit->session, probe);
	else if (may_have_begun_earlier(&hit->thread->spans, action, span))
		span->outcome = PROBESTAT_DISARMED;
}

static __always_inline void open_span(struct ps_hit *hit, const struct probestat_action *action,
				      struct ps_span *span, enum ps_span_kind kind)
{
	ps_span_init(&hit->thread->spans, span, action, kind);
	if (unlikely(hit->session->is_scheduled))
		open_scheduled_span(hit, action, span);
	else
		ps_record_open(hit, action, span);
}

/* Positions in Go are relative to a goroutine's stack, so the goroutine identifies that stack. */
static unsigned long get_stack_address(const struct ps_span *span)
{
	return span->goroutine ?: span->position;
}

/* Shrinks @claim to exclude the range from @start to @end, which does not contain its origin. */
static void exclude_range(struct ps_stack_claim *claim, unsigned long start, unsigned long end)
{
	if (end <= claim->origin)
		claim->start = max(claim->start, end);
	else
		claim->end = min(claim->end, start);
}

/* Takes claim->origin from another thread's @spans, and excludes from @claim what they retain. */
static void transfer_stack(struct ps_span_stack *spans, struct ps_stack_claim *claim)
{
	struct ps_stack_claim *other = &spans->claim;
	unsigned long origin = claim->origin;
	struct ps_span *span;

	if (ps_is_claimed(spans, origin)) {
		if (other->origin <= origin)
			other->end = origin - (origin - other->origin) / 2;
		else
			other->start = other->origin - (other->origin - origin) / 2;
	}
	exclude_range(claim, other->start, other->end);

	for (span = spans->top; span != spans->stack; span = ps_span_get_below(spans, span)) {
		unsigned long address = get_stack_address(span);

		if (address == origin)
			span->outcome = PROBESTAT_SWITCHED;
		else
			exclude_range(claim, address, address + 1);
	}
}

/*
 * A fibre or goroutine that migrates leaves its open spans in the previous thread, where the end of
 * a later call in the same frame would match them.  So opening a span at @address invalidates those
 * of other threads there.  The thread then claims the unused range around @address, within which it
 * need not search again.  Drops thread->lock temporarily.
 */
static noinline void claim_stack(struct ps_hit *hit, unsigned long address)
{
	struct ps_stack_claim claim = { .start = 1, .end = ULONG_MAX, .origin = address };
	struct ps_thread *thread = hit->thread, *other;
	struct ps_session *session = hit->session;

	/* Positions on an alternate signal stack are offsets, which all threads have in common. */
	if (address <= thread->spans.signal_stack_size)
		return;
	hit->is_uncalibrated = true;
	if (get_nr_threads(current) == 1) {
		thread->spans.claim = claim;
		return;
	}

	mutex_unlock(&thread->lock);
	mutex_lock(&session->threads.lock);
	list_for_each_entry(other, &session->threads.list, node) {
		if (other == thread || !same_thread_group(other->task->tsk, current))
			continue;
		/* An exited thread's stack can be reused before its spans are closed. */
		if (data_race(other->task->tsk->flags) & PF_EXITING)
			continue;
		ps_row_table_lock(&other->table);
		transfer_stack(&other->spans, &claim);
		ps_row_table_unlock(&other->table);
	}
	mutex_lock(&thread->lock);
	thread->spans.claim = claim;
	mutex_unlock(&session->threads.lock);
}

static __always_inline void push_span(struct ps_hit *hit, const struct probestat_action *action,
				      struct ps_stack_position location, enum ps_span_kind kind)
{
	struct ps_span *span = reserve_span(hit, action);

	if (unlikely(!span))
		return;
	if (unlikely(hit->thread->spans.top->position < location.position))
		add_segment(&hit->thread->spans);
	span->position = location.position;
	span->goroutine = location.goroutine;
	hit->thread->spans.top = span;
	open_span(hit, action, span, kind);
	if (unlikely(!ps_is_claimed(&hit->thread->spans, get_stack_address(span))))
		claim_stack(hit, get_stack_address(span));
}

/*
 * Whether @span is a call in a tail call.  A chain of those can have any length, so each search
 * stops at the last one, which represents the earlier ones.
 */
static bool is_tail_caller(const struct ps_span *span)
{
	return span->in_tail_call && span->kind == PS_SPAN_CALL;
}

static bool began_later(const struct ps_span *other, const struct ps_span *span)
{
	return other->sequence > span->sequence && other->row && !other->paused &&
	       other->probe->kind == PROBESTAT_PROBE_SPAN;
}

/* Whether no span that began after @span is still running. */
static bool is_innermost(struct ps_span_stack *spans, struct ps_span *span)
{
	struct ps_span *other;

	if (unlikely(!list_empty(&spans->ranges)) &&
	    began_later(list_last_entry(&spans->ranges, struct ps_span, node), span))
		return false;
	if (likely(span == spans->top && span->kind == PS_SPAN_CALL))
		return true;

	/* Only spans of one position can be out of order, since they can be resumed. */
	for (other = spans->top; other > spans->stack; other = ps_span_get_below(spans, other)) {
		if (began_later(other, span))
			return false;
		if (other->position != spans->top->position ||
		    (is_tail_caller(other) && other->sequence < span->sequence))
			break;
	}
	return true;
}

/* In a scheduled session: whether hits of @span may have been missed since it was opened. */
static bool is_stale(const struct ps_span *span)
{
	return span->generation != ps_window_get_generation(&span->probe->window);
}

/* Measures @span if @outcome is PS_MEASURED or it is paused, and drops it otherwise. */
static __always_inline void close_span(struct ps_hit *hit, const struct probestat_action *action,
				       struct ps_span *span, unsigned int outcome)
{
	struct ps_span_stack *spans = &hit->thread->spans;

	if (unlikely(span->in_tail_call)) {
		spans->nr_tails--;
		if (span->return_site)
			ps_return_site_release(span);
	}
	if (unlikely(!span->row))
		return;
	if (unlikely(hit->session->is_scheduled) && is_stale(span))
		ps_record_drop(span->row, span, PROBESTAT_DISARMED);
	else if (unlikely(span->paused))
		ps_record_close(hit, action, span);
	else if (likely(outcome == PS_MEASURED))
		ps_record_finish(hit, action, span, is_innermost(spans, span));
	else
		ps_record_drop(span->row, span, outcome);
	if (unlikely(hit->session->is_scheduled))
		ps_window_put(hit->session, span->probe);
}

static __always_inline void pop_span(struct ps_hit *hit, const struct probestat_action *action,
				     unsigned int outcome)
{
	struct ps_span_stack *spans = &hit->thread->spans;

	close_span(hit, action, spans->top, outcome);
	spans->top = ps_span_get_below(spans, spans->top);
}

static noinline void drop_top_span(struct ps_hit *hit, unsigned int reason)
{
	struct ps_span *top = hit->thread->spans.top;
	struct ps_span *below = ps_span_get_below(&hit->thread->spans, top);

	if (top->in_tail_call && below->position == top->position)
		below->return_site_error = top->return_site_error;
	/* A tail call whose return address has no uprobe is indistinguishable from unwinding. */
	if (top->in_tail_call && top->kind == PS_SPAN_RANGE)
		reason = PROBESTAT_LEFT;
	else if (top->in_tail_call && top->return_site_error)
		reason = top->return_site_error;
	hit->is_uncalibrated = true;
	pop_span(hit, &empty_action, reason);
}

/* Closes a span that may have others of its position above it. */
static void remove_span(struct ps_hit *hit, const struct probestat_action *action,
			struct ps_span *span, unsigned int outcome)
{
	struct ps_span_stack *spans = &hit->thread->spans;

	close_span(hit, action, span, outcome);
	if (span != spans->top)
		memmove(span, ps_span_get_above(spans, span), (void *)spans->top - (void *)span);
	spans->top = ps_span_get_below(spans, spans->top);
}

static void drop_above(struct ps_hit *hit, const struct ps_span *span)
{
	while (hit->thread->spans.top > span)
		drop_top_span(hit, PROBESTAT_UNWOUND);
}

/* In Go, location.goroutine identifies the stack, so all spans are in one segment. */
static void unwind_in_go(struct ps_hit *hit, struct ps_stack_position location)
{
	for (;;) {
		struct ps_span *top = hit->thread->spans.top;

		if (location.goroutine && top->goroutine && top->goroutine != location.goroutine)
			drop_top_span(hit, PROBESTAT_SWITCHED);
		else if (top->position < location.position)
			drop_top_span(hit, PROBESTAT_UNWOUND);
		else
			return;
	}
}

static void drop_position(struct ps_hit *hit, unsigned long position, unsigned int reason)
{
	while (hit->thread->spans.top->position == position)
		drop_top_span(hit, reason);
}

/* Whether the entry that @action marks is the next link of the tail call of @top. */
static noinline bool continues_tail_call(struct ps_hit *hit, const struct probestat_action *action,
					 struct ps_span *top)
{
	struct ps_span_stack *spans = &hit->thread->spans;
	struct ps_span *span;

	if (!top->in_tail_call)
		return false;
	if (top->target == instruction_pointer(hit->regs) + action->distance)
		return true;

	/*
	 * It went through code without probes.  That code may also have been unwound, and the same
	 * call made again, which is the better guess if this function is in the chain already.
	 */
	if (top->return_address != ps_get_return_address(hit, action))
		return false;
	for (span = top; span->position == top->position; span = ps_span_get_below(spans, span))
		if (span->function == action->function)
			return false;
	return true;
}

/* Whether the PROBESTAT_ACTION_PIECE @action is reached from an open span of its own probe. */
static noinline bool is_inside_own_call(struct ps_hit *hit, const struct probestat_action *action)
{
	struct ps_span_stack *spans = &hit->thread->spans;
	struct ps_span *span;

	if (spans->top == spans->stack)
		return false;
	for (span = spans->top; span->position == spans->top->position;
	     span = ps_span_get_below(spans, span))
		if (span->probe->index == action->probe && !span->paused)
			return true;
	return false;
}

static __always_inline void enter_call(struct ps_hit *hit, const struct probestat_action *action,
				       struct ps_stack_position location, struct ps_span *top)
{
	if (unlikely(top->position == location.position) && !hit->entered) {
		if (continues_tail_call(hit, action, top))
			hit->jump_address = top->jump_address;
		else
			drop_position(hit, location.position, PROBESTAT_UNWOUND);
	}
	hit->entered = true;

	if (unlikely(action->flags & PROBESTAT_ACTION_PIECE) &&
	    hit->thread->spans.top->position >= location.position &&
	    is_inside_own_call(hit, action))
		return;
	push_span(hit, action, location, PS_SPAN_CALL);
}

/*
 * Whether @top belongs to the function that @action is in, or to a tail call that led there.  If
 * not, it was unwound, and another call has taken its frame.
 */
static __always_inline bool matches_function(struct ps_hit *hit,
					     const struct probestat_action *action,
					     const struct ps_span *top)
{
	unsigned long address;

	if (likely(top->function == action->function))
		return true;
	if (!top->in_tail_call)
		return false;
	address = ps_get_return_address(hit, action);
	return !address || !top->return_address || address == top->return_address;
}

/* Ends the spans at the top span's position, as its function returns. */
static __always_inline void end_returning_spans(struct ps_hit *hit,
						const struct probestat_action *action)
{
	struct ps_span_stack *spans = &hit->thread->spans;
	unsigned long position = spans->top->position;
	u32 function;

	do {
		function = spans->top->function;
		pop_span(hit, action,
			 spans->top->kind == PS_SPAN_RANGE ? PROBESTAT_LEFT : PS_MEASURED);
		if (likely(spans->top->position != position))
			return;
	} while (spans->top->in_tail_call || spans->top->function == function);

	drop_position(hit, position, PROBESTAT_UNWOUND);
}

static noinline void begin_tail_call(struct ps_hit *hit, const struct probestat_action *action)
{
	struct ps_span_stack *spans = &hit->thread->spans;
	struct ps_span *span, *end, *top = spans->top;
	unsigned long return_address = ps_get_return_address(hit, action);
	unsigned long target = ps_get_jump_target(hit, action);
	bool has_measured_span = false, last = false;
	u8 return_site_error = 0;

	for (end = top; end->position == top->position && !last;
	     end = ps_span_get_below(spans, end)) {
		if (!end->in_tail_call && end->function != top->function)
			break;
		last = is_tail_caller(end);
		has_measured_span |= last ? end->has_measured_span :
					    end->row && !end->paused && end->kind != PS_SPAN_RANGE;
		spans->nr_tails += !end->in_tail_call;
		end->in_tail_call = true;
		end->return_address = return_address;
		end->target = target;
		end->jump_address = instruction_pointer(hit->regs);
	}

	/* The jump may yet turn out to stay in the function, so the spans remain open. */
	if (has_measured_span && action->flags & PROBESTAT_ACTION_LAND &&
	    !ps_return_site_ensure_armed(hit, top))
		return_site_error = hit->thread->return_site_request.file ? PROBESTAT_TIMEOUT :
									    PROBESTAT_NO_LANDING;
	for (span = top; span != end; span = ps_span_get_below(spans, span)) {
		span->has_measured_span = has_measured_span;
		span->return_site_error = return_site_error;
	}
}

/* Ends the calls that return to where the hit is.  Returns whether there were any. */
bool ps_span_stack_end_tail_calls(struct ps_hit *hit)
{
	struct ps_stack_position location = ps_get_stack_position(hit,
								  user_stack_pointer(hit->regs));
	struct ps_span_stack *spans = &hit->thread->spans;
	struct ps_span *span = spans->top;

	if (span->position < location.position || spans->nr_segments) {
		hit->is_uncalibrated = true;
		span = find_position(spans, location.position);
	}
	if (!span || span->position != location.position || span->goroutine != location.goroutine ||
	    !span->in_tail_call || !ps_is_after_return(hit->regs, span->return_address))
		return false;

	if (hit->session->config.flags & PROBESTAT_CONFIG_GO)
		unwind_in_go(hit, location);
	else
		drop_above(hit, span);
	if (spans->top != span)
		return false;
	end_returning_spans(hit, &empty_action);
	return true;
}

/* Searches the spans at @position, from @span down. */
static struct ps_span *find_open_span(struct ps_hit *hit, const struct probestat_action *action,
				      struct ps_span *span, unsigned long position)
{
	struct ps_span_stack *spans = &hit->thread->spans;

	for (; span->position == position && !is_tail_caller(span);
	     span = ps_span_get_below(spans, span))
		if (span->kind != PS_SPAN_CALL && span->probe->index == action->probe &&
		    span->copy == action->copy)
			return span;
	return NULL;
}

/* Whether @action shows that another call has taken the position of @span. */
static bool is_replaced(struct ps_hit *hit, const struct probestat_action *action,
			struct ps_span *span)
{
	if (action->kind == PROBESTAT_ACTION_ENTER)
		return !continues_tail_call(hit, action, span);
	return action->kind == PROBESTAT_ACTION_BEGIN &&
	       find_open_span(hit, action, span, span->position);
}

/* Closes the spans at the position of @span, and leaves them to be popped with their segment. */
static void close_replaced(struct ps_hit *hit, struct ps_span *span)
{
	unsigned long position = span->position;

	for (; span->position == position; span = ps_span_get_below(&hit->thread->spans, span)) {
		close_span(hit, &empty_action, span,
			   (span->in_tail_call ? span->return_site_error : 0) ?: PROBESTAT_UNWOUND);
		span->function = NO_FUNCTION;
		span->kind = PS_SPAN_CALL;
		span->paused = true;
		span->in_tail_call = false;
		span->row = NULL;
	}
}

/* Whether all spans from @span to the top are calls that have not jumped out. */
static bool has_only_calls(const struct ps_span_stack *spans, struct ps_span *span)
{
	for (; span <= spans->top; span = ps_span_get_above(spans, span))
		if (span->kind != PS_SPAN_CALL || span->in_tail_call)
			return false;
	return true;
}

/* Whether @deeper, and all that is on top of it, may outlive a hit at @position. */
static bool may_be_on_other_stack(const struct ps_span_stack *spans,
				  const struct probestat_action *action, struct ps_span *deeper,
				  unsigned long position)
{
	/* A CANCEL follows an unwinding.  Only a call is safe from being ended by a later one. */
	if (action->kind == PROBESTAT_ACTION_CANCEL && !has_only_calls(spans, deeper))
		return false;
	return position - deeper->position >= PS_MIN_STACK_DISTANCE &&
	       deeper->position > spans->signal_stack_size && spans->nr_segments < PS_MAX_SEGMENTS;
}

/* For a hit at @position, where no span is open. */
static void drop_or_bypass(struct ps_hit *hit, const struct probestat_action *action,
			   unsigned long position)
{
	struct ps_span_stack *spans = &hit->thread->spans;
	struct ps_span *deeper, *span;

	while (spans->top->position < position) {
		trim_segments(spans);
		deeper = find_deeper_span(spans, spans->nr_segments, position);
		if (!may_be_on_other_stack(spans, action, deeper, position)) {
			drop_above(hit, ps_span_get_below(spans, deeper));
			continue;
		}
		for (span = spans->top; span >= deeper && !span->bypassed;
		     span = ps_span_get_below(spans, span))
			span->bypassed = true;
		return;
	}
}

static noinline void unwind_segments(struct ps_hit *hit, const struct probestat_action *action,
				     unsigned long position)
{
	struct ps_span_stack *spans = &hit->thread->spans;
	struct ps_span *span = find_position(spans, position);

	hit->is_uncalibrated = true;
	/* A stale span in a lower segment does not imply that those above it were unwound. */
	if (span && span < get_segment_start(spans, spans->nr_segments)) {
		if (is_replaced(hit, action, span))
			close_replaced(hit, span);
		if (!matches_function(hit, action, span))
			span = NULL;
	}
	if (span)
		drop_above(hit, span);
	else
		drop_or_bypass(hit, action, position);
}

/*
 * Drops the spans that a hit at @location shows to be unwound, and returns the top one that
 * remains.
 */
static __always_inline struct ps_span *unwind_to(struct ps_hit *hit,
						 const struct probestat_action *action,
						 struct ps_stack_position location)
{
	struct ps_span_stack *spans = &hit->thread->spans;

	if (unlikely(hit->session->config.flags & PROBESTAT_CONFIG_GO))
		unwind_in_go(hit, location);
	else if (unlikely(spans->top->position < location.position) ||
		 (unlikely(spans->nr_segments) && spans->top->position != location.position))
		unwind_segments(hit, action, location.position);
	return spans->top;
}

/* Runs @action for a range or an inlined body that belongs to a stack frame. */
static noinline void run_body_action(struct ps_hit *hit, const struct probestat_action *action,
				     struct ps_stack_position location)
{
	struct ps_span_stack *spans = &hit->thread->spans;
	struct ps_span *span = find_open_span(hit, action, spans->top, location.position);
	bool begins = action->kind == PROBESTAT_ACTION_BEGIN;

	if (!span)
		begins |= action->kind == PROBESTAT_ACTION_RESUME &&
			  action->flags & PROBESTAT_ACTION_OR_BEGIN;
	else if (begins)
		remove_span(hit, action, span, PROBESTAT_LEFT);
	else if (action->kind == PROBESTAT_ACTION_END)
		remove_span(hit, action, span, PS_MEASURED);
	else if (action->kind == PROBESTAT_ACTION_CANCEL)
		remove_span(hit, action, span, PROBESTAT_UNWOUND);
	else if (action->kind == PROBESTAT_ACTION_PAUSE && !span->paused)
		ps_record_pause(hit, action, span, is_innermost(spans, span));
	else if (action->kind == PROBESTAT_ACTION_RESUME && span->paused)
		ps_record_resume(hit, action, span, ++spans->sequence);

	if (begins)
		push_span(hit, action, location,
			  action->flags & PROBESTAT_ACTION_INLINE ? PS_SPAN_INLINE : PS_SPAN_RANGE);
}

static void close_range(struct ps_hit *hit, const struct probestat_action *action,
			struct ps_span *range, unsigned int outcome)
{
	close_span(hit, action, range, outcome);
	list_del_init(&range->node);
}

/*
 * Runs @action for a range with PROBESTAT_ACTION_THREAD, whose one span is in the probe's base row.
 */
static noinline void run_range_action(struct ps_hit *hit, const struct probestat_action *action)
{
	struct ps_probe *probe = hit->session->probes[action->probe];
	struct ps_row *base = ps_row_table_find_base(&hit->thread->table, probe->index);
	bool begins = action->kind == PROBESTAT_ACTION_BEGIN;
	struct ps_span *range = base ? base->range : NULL;

	if (range && !list_empty(&range->node))
		close_range(hit, action, range, begins ? PROBESTAT_LEFT : PS_MEASURED);
	if (!begins || !ps_probe_is_enabled(probe))
		return;

	if (!range) {
		hit->is_uncalibrated = true;
		base = ps_get_base_row(hit, probe);
		range = base ? ps_budget_alloc(&hit->session->budget,
					       ps_get_span_size(hit->session)) :
			       NULL;
		if (!range)
			return ps_record_miss(hit, probe, PROBESTAT_NO_MEMORY);
		base->range = range;
	}
	list_add_tail(&range->node, &hit->thread->spans.ranges);
	open_span(hit, action, range, PS_SPAN_RANGE);
}

void ps_span_stack_record_point(struct ps_hit *hit, const struct probestat_action *action)
{
	struct ps_span *span = reserve_span(hit, action);

	if (!span)
		return;
	open_span(hit, action, span, PS_SPAN_POINT);
	if (!span->row)
		return;
	ps_record_finish(hit, action, span, false);
	if (unlikely(hit->session->is_scheduled))
		ps_window_put(hit->session, span->probe);
}

/* Whether the hit is at a function's entry only because the function has looped back to it. */
static noinline bool has_looped(struct ps_hit *hit, const struct probestat_action *action)
{
	const struct ps_window *window = &hit->session->probes[action->probe]->window;
	struct ps_span_stack *spans = &hit->thread->spans;

	if (spans->loop_position && spans->loop_function == action->function &&
	    (action->frame_reg == PROBESTAT_NO_FRAME ||
	     spans->loop_position ==
		     ps_get_stack_position(hit, ps_get_frame_address(hit, action)).position)) {
		spans->loop_position = 0;
		hit->looped = true;
	}
	/* If the probe was armed after the jump, that jump may have passed the entry unseen. */
	return hit->looped && spans->window_sequence - READ_ONCE(window->armed_sequence) >=
				      spans->window_sequence - spans->loop_sequence;
}

static __always_inline bool should_run_action(struct ps_hit *hit,
					      const struct probestat_action *action)
{
	if (unlikely(hit->thread->spans.loop_position || hit->looped) &&
	    (action->kind == PROBESTAT_ACTION_ENTER || action->flags & PROBESTAT_ACTION_AT_ENTRY) &&
	    has_looped(hit, action))
		return false;
	return ps_action_applies(action, hit->insn, hit->regs);
}

/*
 * Whether the next action is an alternative to @action.  Code that several functions share has a
 * RETURN or TAIL action for each.
 */
static bool has_sibling(const struct probestat_action *action, const struct probestat_action *end)
{
	return action + 1 < end && action[1].kind == action->kind &&
	       action[1].flags == action->flags;
}

static __always_inline void run_frame_action(struct ps_hit *hit,
					     const struct probestat_action *action,
					     const struct probestat_action *end)
{
	struct ps_stack_position location =
		ps_get_stack_position(hit, ps_get_frame_address(hit, action));
	struct ps_span_stack *spans = &hit->thread->spans;
	struct ps_span *top;

	if (unlikely(!spans->top) && grow_stack(hit) != PS_MEASURED) {
		if ((action->kind == PROBESTAT_ACTION_ENTER ||
		     action->kind == PROBESTAT_ACTION_BEGIN) &&
		    ps_probe_is_enabled(hit->session->probes[action->probe]))
			ps_record_miss(hit, hit->session->probes[action->probe],
				       PROBESTAT_NO_MEMORY);
		return;
	}
	top = unwind_to(hit, action, location);

	if (action->kind == PROBESTAT_ACTION_ENTER) {
		enter_call(hit, action, location, top);
	} else if (action->kind == PROBESTAT_ACTION_RETURN ||
		   action->kind == PROBESTAT_ACTION_TAIL) {
		if (top->position != location.position)
			return;
		if (unlikely(!matches_function(hit, action, top))) {
			if (!has_sibling(action, end))
				drop_position(hit, location.position, PROBESTAT_UNWOUND);
		} else if (likely(action->kind == PROBESTAT_ACTION_RETURN)) {
			end_returning_spans(hit, action);
		} else {
			begin_tail_call(hit, action);
		}
	} else if (action->kind == PROBESTAT_ACTION_LOOP) {
		spans->loop_position = location.position;
		spans->loop_function = action->function;
		spans->loop_sequence = spans->window_sequence;
	} else {
		run_body_action(hit, action, location);
	}
}

void ps_span_stack_run_actions(struct ps_hit *hit, const struct probestat_action *actions,
			       u32 count)
{
	const struct probestat_action *action, *end = actions + count;

	for (action = actions; action < end; action++) {
		if (unlikely(!should_run_action(hit, action) ||
			     action->kind == PROBESTAT_ACTION_HOLD))
			continue;
		if (action->kind == PROBESTAT_ACTION_POINT)
			ps_span_stack_record_point(hit, action);
		else if (unlikely(action->flags & PROBESTAT_ACTION_THREAD))
			run_range_action(hit, action);
		else
			run_frame_action(hit, action, end);
	}
}

/* Drops the spans whose probes have been disabled since they were opened, and keeps the others. */
void ps_span_stack_drop_stale(struct ps_hit *hit)
{
	struct ps_span_stack *spans = &hit->thread->spans;
	struct ps_span *span, *next, *last = spans->top;

	/* Unscheduled spans have no generation, and the fast path reads them without a lock. */
	if (!hit->session->is_scheduled)
		return;

	list_for_each_entry_safe(span, next, &spans->ranges, node)
		if (is_stale(span))
			close_range(hit, &empty_action, span, PROBESTAT_DISARMED);

	spans->top = spans->stack;
	spans->nr_segments = 0;
	for (span = spans->stack; span != last;) {
		span = ps_span_get_above(spans, span);
		if (is_stale(span)) {
			/* The last span of a tail call holds the return site for all. */
			if (spans->top->position == span->position && spans->top->in_tail_call &&
			    !spans->top->return_site)
				swap(spans->top->return_site, span->return_site);
			close_span(hit, &empty_action, span, PROBESTAT_DISARMED);
			continue;
		}
		if (spans->top->position < span->position)
			add_segment(spans);
		spans->top = ps_span_get_above(spans, spans->top);
		if (spans->top != span)
			memcpy(spans->top, span, spans->span_size);
	}
}

/* Counts all open spans as unfinished or unwound, and frees the stack. */
void ps_span_stack_abandon(struct ps_hit *hit)
{
	struct ps_budget *budget = &hit->session->budget;
	struct ps_span_stack *spans = &hit->thread->spans;
	struct ps_row *row;

	for (row = NULL; (row = ps_row_table_next(&hit->thread->table, row));) {
		if (row->range && !list_empty(&row->range->node))
			close_range(hit, &empty_action, row->range, PROBESTAT_UNFINISHED);
		ps_budget_free(budget, row->range, ps_get_span_size(hit->session));
		row->range = NULL;
		/* exec() can change the thread's id. */
		row->constant_row = NULL;
	}
	while (spans->top != spans->stack)
		drop_top_span(hit, spans->top->bypassed ? PROBESTAT_UNWOUND : PROBESTAT_UNFINISHED);
	if (spans->stack)
		ps_budget_free(budget, spans->stack, get_stack_size(spans));

	memset(spans, 0, sizeof(*spans));
	ps_span_stack_init(spans);
}
