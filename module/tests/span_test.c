// SPDX-License-Identifier: GPL-2.0
/* Pairing, accounting and the fast path, with synthetic hits: a stack depth and one reading. */
#include <linux/prandom.h>

#include "handler/accounting.c"
#include "handler/call_tree.c"
#include "handler/fast_path.h"
#include "handler/span_stack.c"
#include "handler/stack_position.c"
#include "handler/window.c"
#include "suites.h"

/* Stubs for rings, slowest calls, caller keys and sites, which no test has. */
void ps_session_site_try_park(struct ps_session_site *session_site, ps_site_predicate *is_needed)
{
}

bool ps_ring_is_in_order(struct ps_ring *ring, u64 time)
{
	return true;
}

void ps_ring_write_late(struct ps_ring *ring, struct probestat_item *item, size_t head_size,
			const void *rest, u64 *last_time)
{
}

void ps_ring_write(struct ps_ring *ring, struct probestat_item *item, size_t head_size,
		   const void *rest, const struct probestat_stack *stack, u64 *last_time)
{
}

struct probestat_stack *ps_capture_stack(struct ps_hit *hit, const struct probestat_action *action,
					 const struct ps_span *span)
{
	return NULL;
}

void ps_stack_free(struct ps_budget *budget, const struct probestat_stack *stack)
{
}

void ps_keep_slow_call(struct ps_hit *hit, const struct probestat_action *action,
		       const struct ps_span *span, const u64 *values)
{
}

bool ps_get_caller_key(struct ps_thread *thread, unsigned long address, u64 *key)
{
	return false;
}

bool ps_return_site_ensure_armed(struct ps_hit *hit, struct ps_span *span)
{
	return false;
}

bool ps_return_site_is_cached(const struct ps_thread *thread, unsigned long return_address,
			      unsigned long target)
{
	return false;
}

void ps_return_site_release(struct ps_span *span)
{
}

enum {
	F,
	G,
	H,
	NR_PROBES
};

struct fixture {
	struct ps_session session;
	struct ps_probe probes[NR_PROBES];
	struct ps_probe *pointers[NR_PROBES];
	struct ps_thread *thread;
	struct pt_regs regs;
	struct ps_insn insn;
	u8 read_status;
};

static int set_up(struct kunit *test)
{
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);
	struct ps_thread *thread = kunit_kzalloc(test, struct_size(thread, instances, 1),
						 GFP_KERNEL);
	unsigned int i;

	if (!fixture || !thread)
		return -ENOMEM;
	for (i = 0; i < NR_PROBES; i++) {
		fixture->probes[i].index = i;
		fixture->probes[i].has_simple_end = true;
		atomic64_set(&fixture->probes[i].slowest.threshold, S64_MAX);
		fixture->pointers[i] = &fixture->probes[i];
	}
	fixture->session.probes = fixture->pointers;
	fixture->session.nr_counters = 1;
	fixture->session.budget.max_bytes = LONG_MAX;
	fixture->thread = thread;
	fixture->read_status = PS_MEASURED;
	thread->session = &fixture->session;
	mutex_init(&thread->lock);
	ps_span_stack_init(&thread->spans);
	test->priv = fixture;
	return ps_groups_init(&fixture->session.groups, &fixture->session.config, 1,
			      &fixture->session.budget) ?:
		       ps_row_table_init(&thread->table, &thread->lock, &fixture->session.budget);
}

static struct ps_hit create_hit(struct fixture *fixture)
{
	return (struct ps_hit){
		.session = &fixture->session,
		.thread = fixture->thread,
		.regs = &fixture->regs,
		.insn = &fixture->insn,
		.read_status = fixture->read_status,
	};
}

static void tear_down(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct ps_hit hit = create_hit(fixture);
	struct ps_row *row;
	u32 i;

	ps_span_stack_abandon(&hit);
	for (row = NULL; (row = ps_row_table_next(&fixture->thread->table, row));) {
		u64 outcomes = 0;

		for (i = 0; i <= PS_MEASURED; i++)
			outcomes += row->outcomes[i];
		KUNIT_EXPECT_EQ(test, outcomes, row->hits);
	}
	ps_groups_retire_table(&fixture->session.groups, &fixture->thread->table);
	ps_groups_destroy(&fixture->session.groups);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&fixture->session.budget.bytes), 0);
}

/* The registers are all zero, so the frame's offset is its address. */
static void run_action(struct kunit *test, u8 kind, u16 flags, u32 probe, int depth, u64 now)
{
	struct fixture *fixture = test->priv;
	struct ps_hit hit = create_hit(fixture);
	const struct probestat_action action = {
		.kind = kind,
		.flags = flags | PROBESTAT_ACTION_RETURN_UNKNOWN,
		.probe = probe,
		.function = flags & PROBESTAT_ACTION_INLINE ? F : probe,
		.frame_offset = S32_MAX - 16 * depth,
	};

	fixture->thread->readings[0] = now;
	ps_span_stack_run_actions(&hit, &action, 1);
}

#define ENTER(probe, depth, now) run_action(test, PROBESTAT_ACTION_ENTER, 0, probe, depth, now)
#define RETURN(probe, depth, now) run_action(test, PROBESTAT_ACTION_RETURN, 0, probe, depth, now)
/* G is inlined in F. */
#define BODY(kind, now) \
	run_action(test, PROBESTAT_ACTION_##kind, PROBESTAT_ACTION_INLINE, G, 0, now)
#define RANGE(kind, now) \
	run_action(test, PROBESTAT_ACTION_##kind, PROBESTAT_ACTION_THREAD, G, 0, now)

static const struct ps_row *get_base_row(struct kunit *test, u32 probe)
{
	struct fixture *fixture = test->priv;
	const struct ps_row *row = ps_row_table_find_base(&fixture->thread->table, probe);

	KUNIT_ASSERT_NOT_NULL(test, row);
	return row;
}

static void expect_stats(struct kunit *test, u32 probe, u64 measured, u64 sum, u64 self, u64 total)
{
	const struct ps_row *row = get_base_row(test, probe);

	KUNIT_EXPECT_EQ_MSG(test, row->outcomes[PS_MEASURED], measured, "probe %u", probe);
	KUNIT_EXPECT_EQ_MSG(test, row->summaries->stats.sum, sum, "probe %u", probe);
	KUNIT_EXPECT_EQ_MSG(test, row->summaries->stats.self, self, "probe %u", probe);
	KUNIT_EXPECT_EQ_MSG(test, row->summaries->stats.total, total, "probe %u", probe);
}

static void recursion_counts_once_in_the_total(struct kunit *test)
{
	ENTER(F, 0, 0);
	ENTER(G, 1, 10);
	ENTER(F, 2, 13);
	RETURN(F, 2, 20);
	RETURN(G, 1, 30);
	RETURN(F, 0, 100);
	expect_stats(test, F, 2, 107, 87, 100);
	expect_stats(test, G, 1, 20, 13, 20);
}

static void negative_values_cancel_in_the_sums(struct kunit *test)
{
	ENTER(F, 0, 100);
	RETURN(F, 0, 70);
	ENTER(F, 0, 200);
	RETURN(F, 0, 240);
	expect_stats(test, F, 2, 10, 10, 10);
	KUNIT_EXPECT_EQ(test, get_base_row(test, F)->summaries->stats.min, 0);
	KUNIT_EXPECT_EQ(test, get_base_row(test, F)->summaries->stats.squares_low, 900 + 1600);
}

static void traps_are_counted_for_sum_self_and_total(struct kunit *test)
{
	static const struct {
		u8 kind;
		u8 probe;
		u8 depth;
	} hits[] = {
		{ PROBESTAT_ACTION_ENTER, F, 0 },  { PROBESTAT_ACTION_ENTER, G, 1 },
		{ PROBESTAT_ACTION_ENTER, F, 2 },  { PROBESTAT_ACTION_RETURN, F, 2 },
		{ PROBESTAT_ACTION_RETURN, G, 1 }, { PROBESTAT_ACTION_RETURN, F, 0 },
	};
	const struct probestat_trap_counts outer = { .sum = 6, .self = 3, .total = 5, .max = 5 };
	const struct probestat_trap_counts inner = { .sum = 3, .self = 2, .total = 3, .max = 3 };
	struct fixture *fixture = test->priv;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(hits); i++, fixture->thread->trap_count++)
		run_action(test, hits[i].kind, 0, hits[i].probe, hits[i].depth, 0);
	KUNIT_EXPECT_MEMEQ(test, &get_base_row(test, F)->traps, &outer, sizeof(outer));
	KUNIT_EXPECT_MEMEQ(test, &get_base_row(test, G)->traps, &inner, sizeof(inner));
}

static void an_unwound_span_passes_its_children_up(struct kunit *test)
{
	ENTER(F, 0, 0);
	ENTER(G, 1, 10);
	ENTER(G, 2, 20);
	RETURN(G, 2, 25);
	RETURN(F, 0, 100);
	expect_stats(test, F, 1, 100, 95, 100);
	expect_stats(test, G, 1, 5, 5, 5);
	KUNIT_EXPECT_EQ(test, get_base_row(test, G)->outcomes[PROBESTAT_UNWOUND], 1);
}

static void another_function_cannot_end_an_unwound_call(struct kunit *test)
{
	ENTER(F, 0, 0);
	RETURN(G, 0, 10);
	RETURN(F, 0, 20);
	expect_stats(test, F, 0, 0, 0, 0);
	KUNIT_EXPECT_EQ(test, get_base_row(test, F)->outcomes[PROBESTAT_UNWOUND], 1);
}

static void a_tail_call_ends_with_its_callee(struct kunit *test)
{
	ENTER(F, 0, 0);
	run_action(test, PROBESTAT_ACTION_TAIL, 0, F, 0, 1);
	ENTER(G, 0, 1);
	RETURN(G, 0, 4);
	expect_stats(test, F, 1, 4, 1, 4);
	expect_stats(test, G, 1, 3, 3, 3);
}

static void a_chain_of_tail_calls_can_be_long(struct kunit *test)
{
	const u64 iterations = 20000;
	u64 iteration;

	for (iteration = 0; iteration < iterations; iteration++) {
		ENTER(F, 0, 2 * iteration);
		run_action(test, PROBESTAT_ACTION_TAIL, 0, F, 0, 2 * iteration + 1);
		ENTER(G, 0, 2 * iteration + 1);
		run_action(test, PROBESTAT_ACTION_TAIL, 0, G, 0, 2 * iteration + 2);
	}
	RETURN(G, 0, 2 * iterations);
	expect_stats(test, F, iterations, iterations * (iterations + 1), iterations,
		     2 * iterations);
	expect_stats(test, G, iterations, iterations * iterations, iterations, 2 * iterations - 1);
}

static void a_missing_return_site_affects_the_whole_chain(struct kunit *test)
{
	int iteration;

	for (iteration = 0; iteration < 3; iteration++) {
		ENTER(F, 1, 0);
		run_action(test, PROBESTAT_ACTION_TAIL, iteration == 2 ? PROBESTAT_ACTION_LAND : 0,
			   F, 1, 0);
	}
	ENTER(G, 0, 0);
	KUNIT_EXPECT_EQ(test, get_base_row(test, F)->outcomes[PROBESTAT_NO_LANDING], 3);
}

static void a_loop_to_the_entry_is_one_call(struct kunit *test)
{
	ENTER(F, 0, 0);
	run_action(test, PROBESTAT_ACTION_LOOP, 0, F, 0, 5);
	ENTER(F, 0, 5);
	RETURN(F, 0, 9);
	expect_stats(test, F, 1, 9, 9, 9);
	KUNIT_EXPECT_EQ(test, get_base_row(test, F)->hits, 1);
}

static void a_paused_body_is_the_sum_of_its_intervals(struct kunit *test)
{
	ENTER(F, 0, 0);
	BODY(BEGIN, 10);
	BODY(PAUSE, 13);
	BODY(RESUME, 20);
	BODY(PAUSE, 24);
	RETURN(F, 0, 50);
	expect_stats(test, F, 1, 50, 43, 50);
	expect_stats(test, G, 1, 7, 7, 7);
}

static void a_range_that_overlaps_calls_is_not_taken_from_them(struct kunit *test)
{
	ENTER(F, 0, 0);
	RANGE(BEGIN, 4);
	RETURN(F, 0, 10);
	ENTER(F, 0, 20);
	RANGE(END, 26);
	RETURN(F, 0, 30);
	expect_stats(test, F, 2, 20, 20, 20);
	expect_stats(test, G, 1, 22, 22, 22);
}

static void a_bad_reading_invalidates_only_the_open_spans(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	ENTER(F, 0, 0);
	fixture->read_status = PROBESTAT_MULTIPLEXED;
	fixture->thread->invalid_reason = PROBESTAT_MULTIPLEXED;
	fixture->thread->epoch++;
	ENTER(G, 1, 0);
	fixture->read_status = PS_MEASURED;
	RETURN(G, 1, 10);
	ENTER(G, 1, 20);
	RETURN(G, 1, 23);
	RETURN(F, 0, 30);
	expect_stats(test, F, 0, 0, 0, 0);
	expect_stats(test, G, 1, 3, 3, 3);
	KUNIT_EXPECT_EQ(test, get_base_row(test, F)->outcomes[PROBESTAT_MULTIPLEXED], 1);
	KUNIT_EXPECT_EQ(test, get_base_row(test, G)->outcomes[PROBESTAT_MULTIPLEXED], 1);
}

static void calls_past_the_limit_on_depth_are_counted(struct kunit *test)
{
	const int deepest = PROBESTAT_MAX_DEPTH + 2;
	int depth;

	for (depth = 0; depth <= deepest; depth++)
		ENTER(F, depth, 0);
	for (depth = deepest; depth >= 0; depth--)
		RETURN(F, depth, 1);
	expect_stats(test, F, PROBESTAT_MAX_DEPTH, PROBESTAT_MAX_DEPTH, 1, 1);
	KUNIT_EXPECT_EQ(test, get_base_row(test, F)->outcomes[PROBESTAT_TOO_DEEP], 3);
}

static void calls_past_the_budget_are_counted(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	ENTER(F, 0, 0);
	RETURN(F, 0, 1);
	fixture->session.budget.max_bytes = 0;
	ENTER(F, 0, 10);
	ENTER(G, 1, 10);
	RETURN(G, 1, 11);
	RETURN(F, 0, 100000);
	expect_stats(test, F, 1, 1, 1, 1);
	KUNIT_EXPECT_EQ(test, get_base_row(test, F)->outcomes[PROBESTAT_NO_MEMORY], 1);
	KUNIT_EXPECT_EQ(test, atomic64_read(&fixture->probes[G].lost), 1);
}

/* G is inlined in F, and calls F, which unwinds both frames.  A later call skips the body. */
static void cancel_drops_a_distant_body_under_a_call(struct kunit *test)
{
	const int depth = PS_MIN_STACK_DISTANCE;

	run_action(test, PROBESTAT_ACTION_BEGIN, PROBESTAT_ACTION_INLINE, G, depth, 0);
	ENTER(F, depth + 1, 1);
	run_action(test, PROBESTAT_ACTION_CANCEL, 0, F, 0, 2);
	run_action(test, PROBESTAT_ACTION_END, PROBESTAT_ACTION_INLINE, G, depth, 100);
	expect_stats(test, G, 0, 0, 0, 0);
	KUNIT_EXPECT_EQ(test, get_base_row(test, G)->outcomes[PROBESTAT_UNWOUND], 1);
}

static void a_stack_claim_invalidates_only_the_span_at_its_origin(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct ps_span_stack *spans = &fixture->thread->spans;
	struct ps_stack_claim claim = { .end = ULONG_MAX };

	ENTER(F, 0, 0);
	ENTER(G, 1, 10);
	claim.origin = spans->top->position;
	transfer_stack(spans, &claim);
	KUNIT_EXPECT_FALSE(test, ps_is_claimed(spans, claim.origin));
	KUNIT_EXPECT_LE(test, claim.start, claim.origin);
	KUNIT_EXPECT_GT(test, claim.end, claim.origin);
	KUNIT_EXPECT_LE(test, claim.end, spans->claim.start);

	RETURN(G, 1, 20);
	RETURN(F, 0, 30);
	expect_stats(test, F, 1, 30, 30, 30);
	KUNIT_EXPECT_EQ(test, get_base_row(test, G)->outcomes[PROBESTAT_SWITCHED], 1);
}

/* Runs @action as the uprobe handler does.  Returns whether the fast path accepted it. */
static bool run_on_either_path(struct fixture *fixture, const struct probestat_action *action)
{
	struct ps_session_site session_site = {
		.actions = action,
		.nr_active = 1,
		.session = &fixture->session,
	};
	struct ps_hit hit = create_hit(fixture);

	ps_fast_path_classify_site(&session_site);
	if (ps_fast_path_may_skip_read(&fixture->thread->spans, &session_site) &&
	    ps_fast_path_skip_read(fixture->thread, &session_site, hit.insn, hit.regs) !=
		    PS_COST_SLOW_PATH)
		return true;
	if (ps_fast_path_run(fixture->thread, &session_site, &fixture->regs, 1))
		return true;
	ps_span_stack_run_actions(&hit, action, 1);
	return false;
}

/* Offers an action to the fast path alone.  Returns whether it accepted the action. */
static bool run_fast_action(struct kunit *test, u8 kind, u32 probe, s32 frame_address, u64 now)
{
	struct fixture *fixture = test->priv;
	const struct probestat_action action = {
		.kind = kind,
		.flags = PROBESTAT_ACTION_RETURN_UNKNOWN,
		.probe = probe,
		.function = probe,
		.frame_offset = frame_address,
	};
	struct ps_session_site session_site = {
		.actions = &action,
		.nr_active = 1,
		.session = &fixture->session,
	};

	ps_fast_path_classify_site(&session_site);
	fixture->thread->readings[0] = now;
	return ps_fast_path_run(fixture->thread, &session_site, &fixture->regs, 1);
}

#define FAST(kind, probe, frame_address, now) \
	run_fast_action(test, PROBESTAT_ACTION_##kind, probe, frame_address, now)

static void the_fast_path_leaves_a_locked_table_unchanged(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct ps_row_table *table = &fixture->thread->table;

	ENTER(F, 0, 0);
	RETURN(F, 0, 10);
	ps_row_table_lock(table);
	KUNIT_EXPECT_FALSE(test, FAST(ENTER, F, S32_MAX, 20));
	ps_row_table_unlock(table);
	KUNIT_EXPECT_TRUE(test, FAST(ENTER, F, S32_MAX, 20));
	ps_row_table_lock(table);
	KUNIT_EXPECT_FALSE(test, FAST(RETURN, F, S32_MAX, 30));
	ps_row_table_unlock(table);
	KUNIT_EXPECT_TRUE(test, FAST(RETURN, F, S32_MAX, 30));
	expect_stats(test, F, 2, 20, 20, 20);
}

static void the_fast_path_refuses_an_invalid_frame_address(struct kunit *test)
{
	ENTER(F, 0, 0);
	RETURN(F, 0, 10);
	KUNIT_EXPECT_FALSE(test, FAST(ENTER, F, 0, 20));
	KUNIT_EXPECT_FALSE(test, FAST(ENTER, F, -1, 20));
	KUNIT_EXPECT_FALSE(test, FAST(RETURN, F, -1, 20));
	expect_stats(test, F, 1, 10, 10, 10);
}

static void the_fast_path_returns_from_another_function_only_after_a_jump(struct kunit *test)
{
	ENTER(F, 0, 0);
	RETURN(F, 0, 10);
	ENTER(F, 0, 20);
	KUNIT_EXPECT_FALSE(test, FAST(RETURN, G, S32_MAX, 25));
	run_action(test, PROBESTAT_ACTION_TAIL, 0, F, 0, 25);
	KUNIT_EXPECT_TRUE(test, FAST(RETURN, G, S32_MAX, 30));
	expect_stats(test, F, 2, 20, 20, 20);
}

/* Mostly well-nested calls, with unwinding, tail calls, inlined bodies and ranges among them. */
static struct probestat_action get_random_action(struct rnd_state *random, u32 *callers, int *depth,
						 int max_depth)
{
	struct probestat_action action = { .flags = PROBESTAT_ACTION_RETURN_UNKNOWN };
	u32 choice = prandom_u32_state(random) % 64, probe = prandom_u32_state(random) % 2 ? F : G;

	if (choice == 0 && *depth > 1)
		(*depth)--;
	if (!*depth || (choice < 28 && *depth < max_depth)) {
		action.kind = PROBESTAT_ACTION_ENTER;
		callers[++*depth] = probe;
	} else if (choice < 56) {
		action.kind = PROBESTAT_ACTION_RETURN;
		probe = callers[*depth];
	} else if (choice < 58) {
		action.kind = choice == 56 ? PROBESTAT_ACTION_TAIL : PROBESTAT_ACTION_LOOP;
		action.flags |= choice == 56 && probe == F ? PROBESTAT_ACTION_LAND : 0;
		probe = callers[*depth];
	} else {
		action.kind = choice % 3 ? PROBESTAT_ACTION_END : PROBESTAT_ACTION_BEGIN;
		action.flags |= choice < 61 ? PROBESTAT_ACTION_INLINE : PROBESTAT_ACTION_THREAD;
	}
	action.probe = action.flags & PROBESTAT_ACTION_THREAD ? H : probe;
	action.function = callers[*depth];
	action.frame_offset = S32_MAX - 16 * *depth;
	action.adjust = (int)(prandom_u32_state(random) % 5) - 2;
	if (action.kind == PROBESTAT_ACTION_RETURN)
		(*depth)--;
	return action;
}

static void expect_equal_rows(struct kunit *test, const struct ps_row *row,
			      const struct ps_row *expected)
{
	const struct ps_summary *summary = row->summaries, *expected_summary = expected->summaries;

	KUNIT_EXPECT_EQ(test, row->hits, expected->hits);
	KUNIT_EXPECT_EQ(test, row->filtered, expected->filtered);
	KUNIT_EXPECT_MEMEQ(test, row->outcomes, expected->outcomes, sizeof(row->outcomes));
	KUNIT_EXPECT_MEMEQ(test, &summary->stats, &expected_summary->stats, sizeof(summary->stats));
	KUNIT_EXPECT_MEMEQ(test, &row->traps, &expected->traps, sizeof(row->traps));
	KUNIT_EXPECT_EQ(test, summary->running, expected_summary->running);
	KUNIT_ASSERT_EQ(test, summary->bucket_groups, expected_summary->bucket_groups);
	if (!summary->bucket_groups)
		return;
	KUNIT_EXPECT_MEMEQ(test, summary->buckets, expected_summary->buckets,
			   hweight64(summary->bucket_groups) * PS_BUCKET_GROUP_SIZE * sizeof(u64));
}

static void configure_comparison(struct fixture *fixture, const struct probestat_config *config,
				 bool rejects_g)
{
	static const struct probestat_fetch reject_all[] = { { .op = PROBESTAT_FETCH_CONST },
							     { .op = PROBESTAT_FETCH_KEEP } };

	fixture->session.config = *config;
	fixture->session.config.flags |= PROBESTAT_CONFIG_SKIP_READS;
	fixture->session.counters[0].per_insn = 1;
	if (rejects_g) {
		fixture->probes[G].filter = (struct ps_program){ reject_all,
								 ARRAY_SIZE(reject_all) };
		fixture->probes[G].has_programs = true;
	}
}

/* Some readings decrease, as they do when the calibrated cost exceeds that of a hit. */
static void compare_paths(struct kunit *test, struct probestat_config config, bool rejects_g)
{
	const struct ps_row *row = NULL;
	u32 callers[12], fast_counts[PROBESTAT_NR_ACTIONS] = {}, i;
	struct fixture *slow = test->priv, *fast;
	struct rnd_state random;
	int depth = 0;

	KUNIT_ASSERT_EQ(test, set_up(test), 0);
	fast = test->priv;
	configure_comparison(fast, &config, rejects_g);
	configure_comparison(slow, &config, rejects_g);
	prandom_seed_state(&random, 1);

	for (i = 0; i < 20000; i++) {
		const struct probestat_action action = get_random_action(&random, callers, &depth,
									 ARRAY_SIZE(callers) - 1);
		struct ps_hit hit = create_hit(slow);

		slow->thread->readings[0] += 4 + prandom_u32_state(&random) % (1 << i % 12);
		slow->thread->readings[0] -= i % 5 ? 0 : 16;
		fast->thread->readings[0] = slow->thread->readings[0];
		slow->thread->trap_count += 1 + i % 2;
		fast->thread->trap_count = slow->thread->trap_count;
		/* Periodically invalidate the open spans, as a counter that misses events does. */
		slow->thread->epoch = i / 1000;
		fast->thread->epoch = i / 1000;
		ps_span_stack_run_actions(&hit, &action, 1);
		fast_counts[action.kind] += run_on_either_path(fast, &action);
		KUNIT_ASSERT_EQ_MSG(test, fast->thread->self_total[0], slow->thread->self_total[0],
				    "after action %u", i);
		KUNIT_ASSERT_EQ_MSG(test, fast->thread->spans.nr_tails,
				    slow->thread->spans.nr_tails, "after action %u", i);
	}
	KUNIT_EXPECT_GT(test, fast_counts[PROBESTAT_ACTION_ENTER], config.flags ? 100 : 500);
	KUNIT_EXPECT_GT(test, fast_counts[PROBESTAT_ACTION_TAIL], 20);
	KUNIT_EXPECT_GT(test, fast_counts[PROBESTAT_ACTION_RETURN], 1000);
	KUNIT_EXPECT_EQ(test, fast->thread->table.nr_rows, slow->thread->table.nr_rows);
	while ((row = ps_row_table_next(&fast->thread->table, row))) {
		const struct ps_row *expected = ps_row_table_find(&slow->thread->table,
								  &row->group->key);

		KUNIT_ASSERT_NOT_NULL(test, expected);
		expect_equal_rows(test, row, expected);
	}
	tear_down(test);
	test->priv = slow;
}

static void the_fast_path_matches_the_slow_path(struct kunit *test)
{
	compare_paths(test, (struct probestat_config){}, false);
}

static void the_fast_path_matches_the_slow_path_in_a_tree(struct kunit *test)
{
	compare_paths(test, (struct probestat_config){ .flags = PROBESTAT_CONFIG_TREE }, false);
}

static void the_fast_path_matches_the_slow_path_with_a_filter(struct kunit *test)
{
	compare_paths(test, (struct probestat_config){}, true);
}

static void the_fast_path_matches_the_slow_path_by_thread(struct kunit *test)
{
	compare_paths(test, (struct probestat_config){ .keys = { PROBESTAT_KEY_TID } }, false);
}

/* Returns the node of @probe under @parent, which is NULL for a root. */
static const struct ps_row *get_node(struct kunit *test, const struct ps_row *parent, u32 probe)
{
	struct fixture *fixture = test->priv;
	const struct ps_row *row = ps_row_table_find_node(&fixture->thread->table, probe,
							  (parent ?: &ps_tree_top)->node_id);

	KUNIT_ASSERT_NOT_NULL(test, row);
	return row;
}

static void a_body_or_range_is_a_parent_only_while_it_runs(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	const struct ps_row *root;

	fixture->session.config.flags = PROBESTAT_CONFIG_TREE;
	ENTER(F, 0, 0);
	BODY(BEGIN, 0);
	BODY(PAUSE, 0);
	ENTER(H, 1, 0);
	RETURN(H, 1, 1);
	BODY(RESUME, 1);
	ENTER(H, 1, 1);
	RETURN(H, 1, 11);
	BODY(END, 11);
	RANGE(BEGIN, 11);
	ENTER(H, 1, 11);
	RETURN(H, 1, 111);
	RANGE(END, 111);
	RETURN(F, 0, 111);

	root = get_node(test, NULL, F);
	KUNIT_EXPECT_EQ(test, get_node(test, root, H)->summaries->stats.sum, 1);
	KUNIT_EXPECT_EQ(test, get_node(test, get_node(test, root, G), H)->summaries->stats.sum,
			110);
}

/* Makes the session scheduled, and returns @probe. */
static struct ps_probe *schedule_probe(struct kunit *test, u32 probe)
{
	struct fixture *fixture = test->priv;

	fixture->session.is_scheduled = true;
	for (u32 i = 0; i < NR_PROBES; i++)
		atomic64_set(&fixture->probes[i].window.deadline, S64_MAX);
	return &fixture->probes[probe];
}

static void a_paused_body_drains_until_its_next_instance(struct kunit *test)
{
	struct ps_probe *probe = schedule_probe(test, G);
	struct fixture *fixture = test->priv;

	BODY(BEGIN, 0);
	BODY(PAUSE, 1);
	ps_window_close(&fixture->session, probe);
	BODY(RESUME, 10);
	BODY(PAUSE, 12);
	KUNIT_EXPECT_EQ(test, ps_window_get_state(&probe->window), PS_WINDOW_DRAINING);
	BODY(BEGIN, 100);
	BODY(END, 200);
	KUNIT_EXPECT_EQ(test, ps_window_get_state(&probe->window), PS_WINDOW_DISABLED);
	expect_stats(test, G, 1, 3, 3, 3);
}

static void a_body_that_may_predate_its_window_is_not_measured(struct kunit *test)
{
	const u16 flags = PROBESTAT_ACTION_INLINE | PROBESTAT_ACTION_OR_BEGIN;

	atomic_set(&schedule_probe(test, G)->window.state, BIT(PS_WINDOW_GENERATION_SHIFT));
	run_action(test, PROBESTAT_ACTION_RESUME, flags, G, 0, 0);
	BODY(END, 1);
	run_action(test, PROBESTAT_ACTION_RESUME, flags, G, 0, 10);
	BODY(END, 15);
	expect_stats(test, G, 1, 5, 5, 5);
	KUNIT_EXPECT_EQ(test, get_base_row(test, G)->outcomes[PROBESTAT_DISARMED], 1);
}

static void dropping_stale_spans_keeps_those_of_other_probes(struct kunit *test)
{
	struct ps_probe *probe = schedule_probe(test, G);
	struct fixture *fixture = test->priv;
	struct ps_hit hit = create_hit(fixture);

	ENTER(F, 0, 0);
	BODY(BEGIN, 1);
	ENTER(H, 1, 2);
	/* Not ps_window_abort(), which would queue the session's work. */
	atomic_set(&probe->window.state, BIT(PS_WINDOW_GENERATION_SHIFT) | PS_WINDOW_DISABLED);
	ps_span_stack_drop_stale(&hit);
	RETURN(H, 1, 5);
	RETURN(F, 0, 10);
	expect_stats(test, H, 1, 3, 3, 3);
	expect_stats(test, F, 1, 10, 7, 10);
	KUNIT_EXPECT_EQ(test, get_base_row(test, G)->outcomes[PROBESTAT_DISARMED], 1);
	KUNIT_EXPECT_EQ(test, atomic_read(&probe->window.open_spans), 0);
}

static void a_session_that_is_not_scheduled_has_no_stale_spans(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct ps_hit hit = create_hit(fixture);

	/* As if the probe was disabled and enabled again before START. */
	atomic_set(&fixture->probes[F].window.state,
		   BIT(PS_WINDOW_GENERATION_SHIFT) | PS_WINDOW_ENABLED);
	ENTER(F, 0, 0);
	ps_span_stack_drop_stale(&hit);
	RETURN(F, 0, 10);
	expect_stats(test, F, 1, 10, 10, 10);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(recursion_counts_once_in_the_total),
	KUNIT_CASE(negative_values_cancel_in_the_sums),
	KUNIT_CASE(traps_are_counted_for_sum_self_and_total),
	KUNIT_CASE(an_unwound_span_passes_its_children_up),
	KUNIT_CASE(another_function_cannot_end_an_unwound_call),
	KUNIT_CASE(a_tail_call_ends_with_its_callee),
	KUNIT_CASE(a_chain_of_tail_calls_can_be_long),
	KUNIT_CASE(a_missing_return_site_affects_the_whole_chain),
	KUNIT_CASE(a_loop_to_the_entry_is_one_call),
	KUNIT_CASE(a_paused_body_is_the_sum_of_its_intervals),
	KUNIT_CASE(a_range_that_overlaps_calls_is_not_taken_from_them),
	KUNIT_CASE(a_bad_reading_invalidates_only_the_open_spans),
	KUNIT_CASE(calls_past_the_limit_on_depth_are_counted),
	KUNIT_CASE(calls_past_the_budget_are_counted),
	KUNIT_CASE(cancel_drops_a_distant_body_under_a_call),
	KUNIT_CASE(a_stack_claim_invalidates_only_the_span_at_its_origin),
	KUNIT_CASE(the_fast_path_matches_the_slow_path),
	KUNIT_CASE(the_fast_path_matches_the_slow_path_in_a_tree),
	KUNIT_CASE(the_fast_path_matches_the_slow_path_with_a_filter),
	KUNIT_CASE(the_fast_path_matches_the_slow_path_by_thread),
	KUNIT_CASE(the_fast_path_leaves_a_locked_table_unchanged),
	KUNIT_CASE(the_fast_path_refuses_an_invalid_frame_address),
	KUNIT_CASE(the_fast_path_returns_from_another_function_only_after_a_jump),
	KUNIT_CASE(a_body_or_range_is_a_parent_only_while_it_runs),
	KUNIT_CASE(a_paused_body_drains_until_its_next_instance),
	KUNIT_CASE(a_body_that_may_predate_its_window_is_not_measured),
	KUNIT_CASE(dropping_stale_spans_keeps_those_of_other_probes),
	KUNIT_CASE(a_session_that_is_not_scheduled_has_no_stale_spans),
	{},
};

struct kunit_suite ps_span_suite = {
	.name = "probestat_span",
	.init = set_up,
	.exit = tear_down,
	.test_cases = cases,
};
