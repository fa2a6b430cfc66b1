// SPDX-License-Identifier: GPL-2.0
/*
 * An exact value is compared with the limit.  Any other needs a rank test over runs, in up to four
 * variants, since a busy machine has two kinds of noise:
 *
 * - A few interrupted calls can dominate a run's sum.  They do not move its 10th percentile, so a
 *   mean or total is also tested on that.
 * - The machine's speed changes, for all rows alike.  One variant allows for the slowdown that the
 *   helper's fixed loop saw, and another compares each row with the other rows of its run.
 */
#include <float.h>
#include <math.h>

#include "host/report_reader/diff_samples.h"
#include "host/report_reader/diff_verdict.h"
#include "runtime/report/stats.h"

/* The probability of any false failure, which the Bonferroni correction divides among the tests. */
#define FAMILY_LEVEL 0.05
/* The level at which the true sums overrule the fastest calls. */
#define VETO_LEVEL 0.01
/* The relative width of a histogram bucket, and so the resolution of a percentile. */
#define BUCKET_WIDTH (1.0 / (1 << PROBESTAT_BUCKET_BITS))

/* Relative.  A rise of just the limit is not above it, however a mean was rounded. */
#define ROUNDING_ERROR (4 * DBL_EPSILON)

struct comparison {
	struct diff_side old, new;
	double limit; /* as a fraction */
	double level; /* of each test */
};

struct sample_pair {
	struct sample_set old, new;
};

#define __autofree_samples __attribute__((cleanup(free_sample_pair)))

static void free_sample_pair(struct sample_pair *pair)
{
	free(pair->old.values.items);
	free(pair->new.values.items);
}

static struct sample_pair get_samples(const struct comparison *comparison,
				      const struct diff_entry *entry, struct sample_query query)
{
	query.quantity = &entry->quantity;
	return (struct sample_pair){ side_get_samples(&comparison->old, entry->old, &query),
				     side_get_samples(&comparison->new, entry->new, &query) };
}

static double get_quantile(const struct sample_set *set, double fraction)
{
	return samples_get_quantile(&set->values, fraction);
}

static double get_median(const struct sample_set *set)
{
	const sample_list *values = &set->values;

	if (!values->nr)
		return NAN;
	return (values->items[(values->nr - 1) / 2] + values->items[values->nr / 2]) / 2;
}

static bool is_constant(const struct sample_set *set)
{
	return get_quantile(set, 0) == get_quantile(set, 1);
}

/* How far the new values may exceed @baseline: the limit, and both error bounds. */
static double get_margin(const struct sample_pair *pair, double baseline, double limit)
{
	return fabs(baseline) * (limit + ROUNDING_ERROR) + pair->old.error + pair->new.error;
}

/* Whether every value of one side is beyond the margin from every value of the other. */
static bool are_apart(const struct sample_pair *pair, double limit, bool falling)
{
	double old = get_quantile(&pair->old, !falling), new = get_quantile(&pair->new, falling);

	return (falling ? old - new : new - old) > get_margin(pair, old, limit);
}

/* Whether no value of one side is beyond the limit from any value of the other. */
static bool are_within_limit(const struct sample_pair *pair, double limit, bool falling)
{
	double old = get_quantile(&pair->old, falling), new = get_quantile(&pair->new, !falling);

	return (falling ? old - new : new - old) <= get_margin(pair, old, limit);
}

static double test_shift(const struct sample_pair *pair, double shift, bool falling)
{
	return falling ? rank_test_shift(&pair->new.values, &pair->old.values, shift) :
			 rank_test_shift(&pair->old.values, &pair->new.values, shift);
}

static bool can_use_p10(const struct diff_entry *entry, enum diff_statistic statistic)
{
	return entry->quantity.speed_events && (statistic == DIFF_MEAN || statistic == DIFF_TOTAL);
}

static bool can_use_rows(const struct comparison *comparison, const struct diff_entry *entry,
			 enum diff_statistic statistic)
{
	for (size_t event = 0; event < PROBESTAT_MAX_COUNTERS; event++)
		if (entry->quantity.speed_events & BIT(event) &&
		    !comparison->old.slowdowns[SPEED_BY_ROWS][event])
			return false;
	return entry->quantity.speed_events && statistic != DIFF_CALLS;
}

/* Noise adds to a cost, so the fastest run is the best estimate of it. */
static bool has_moved(const struct comparison *comparison, const struct diff_entry *entry,
		      struct sample_query query, double limit, bool falling)
{
	__autofree_samples struct sample_pair pair = get_samples(comparison, entry, query);
	double old = get_quantile(&pair.old, 0), new = get_quantile(&pair.new, 0);

	return (falling ? old - new : new - old) > get_margin(&pair, old, limit);
}

/* Whether @statistic itself has moved.  A row also rises against others if they became faster. */
static bool has_moved_uncorrected(const struct comparison *comparison,
				  const struct diff_entry *entry, enum diff_statistic statistic,
				  double limit, bool falling)
{
	struct sample_query query = { .statistic = statistic };

	query.from_p10 = can_use_p10(entry, statistic);
	if (query.from_p10 && has_moved(comparison, entry, query, limit, falling))
		return true;
	query.from_p10 = false;
	return has_moved(comparison, entry, query, limit, falling);
}

/* The lesser p-value of the variants with query.correction; sets *@from_p10 to its variant. */
static double test_corrected(const struct comparison *comparison, const struct diff_entry *entry,
			     struct sample_query query, double limit, bool falling, bool *from_p10)
{
	__autofree_samples struct sample_pair sums = get_samples(comparison, entry, query);
	__autofree_samples struct sample_pair percentiles = {};
	double baseline = get_quantile(&sums.old, 0); /* as in has_moved() */
	double margin = get_margin(&sums, baseline, limit);
	double p_value = test_shift(&sums, margin, falling), p10_p_value;

	*from_p10 = false;
	if (p_value <= comparison->level || !can_use_p10(entry, query.statistic) ||
	    test_shift(&sums, -margin, !falling) <= VETO_LEVEL)
		return p_value;
	query.from_p10 = true;
	percentiles = get_samples(comparison, entry, query);
	margin += fabs(get_quantile(&percentiles.old, 0.25)) * BUCKET_WIDTH;
	p10_p_value = test_shift(&percentiles, margin, falling);
	*from_p10 = p10_p_value < p_value;
	return fmin(p_value, p10_p_value);
}

/* The least p-value for a rise, or with @falling a fall, by more than the fraction @limit. */
static double test_change(const struct comparison *comparison, const struct diff_entry *entry,
			  enum diff_statistic statistic, double limit, bool falling, bool *from_p10)
{
	struct sample_query query = { .statistic = statistic };
	double p_value, row_p_value;
	bool row_from_p10;

	/* The allowance for a slower machine must not turn into an improvement. */
	if (falling == entry->quantity.higher_is_better)
		query.correction = SPEED_BY_REFERENCE;
	p_value = test_corrected(comparison, entry, query, limit, falling, from_p10);
	if (p_value <= comparison->level || !can_use_rows(comparison, entry, statistic) ||
	    !has_moved_uncorrected(comparison, entry, statistic, limit, falling))
		return p_value;
	query.correction = SPEED_BY_ROWS;
	row_p_value = test_corrected(comparison, entry, query, limit, falling, &row_from_p10);
	if (row_p_value < p_value)
		*from_p10 = row_from_p10;
	return fmin(p_value, row_p_value);
}

/* Whether the calls and sums of @probe are those of the whole run. */
static bool covers_whole_run(const struct report_probe *probe)
{
	return !probe || (probe->state == PROBE_ARMED && !probe->is_sampled);
}

static bool has_statistic(const struct diff_entry *entry, enum diff_statistic statistic)
{
	if (statistic == DIFF_CALLS || statistic == DIFF_MEAN)
		return true;
	if (entry->quantity.kind == QUANTITY_EVENT)
		return !is_sum_statistic(statistic) || !(entry->old ?: entry->new)->point;
	return entry->quantity.kind == QUANTITY_VARIABLE && statistic != DIFF_SELF;
}

static bool is_above_limit(const struct comparison *comparison, const struct diff_entry *entry,
			   const struct diff_change *change)
{
	double rise = entry->quantity.higher_is_better ? -change->rise : change->rise;

	return rise > comparison->limit + ROUNDING_ERROR;
}

/* Fills the change of @statistic.  Leaves it DIFF_INCONCLUSIVE if it needs a test. */
static void compare_values(const struct comparison *comparison, struct diff_entry *entry,
			   enum diff_statistic statistic)
{
	__autofree_samples struct sample_pair pair = {};
	struct diff_change *change = &entry->changes[statistic];
	bool falling = entry->quantity.higher_is_better && statistic != DIFF_CALLS;
	bool exact = entry->quantity.exact || statistic == DIFF_CALLS, has_more_calls;

	if (has_statistic(entry, statistic))
		pair = get_samples(comparison, entry,
				   (struct sample_query){ .statistic = statistic });
	*change = (struct diff_change){ .old = get_median(&pair.old),
					.new = get_median(&pair.new),
					.rise = NAN,
					.p_value = NAN };
	if (isnan(change->old) || isnan(change->new) ||
	    (is_sum_statistic(statistic) &&
	     !(covers_whole_run(entry->old) && covers_whole_run(entry->new))))
		return;
	change->rise = (change->new - change->old) / fabs(change->old);
	if (change->new == change->old || fabs(change->rise) <= ROUNDING_ERROR)
		change->rise = 0;
	change->changed = are_apart(&pair, 0, false) || are_apart(&pair, 0, true);
	/* The number of calls is exact, so a sum that rose with it needs no test. */
	has_more_calls = is_sum_statistic(statistic) &&
			 entry->changes[DIFF_CALLS].status == DIFF_REGRESSED;

	if ((exact || has_more_calls) && are_apart(&pair, comparison->limit, falling))
		change->status = DIFF_REGRESSED;
	else if (exact && are_within_limit(&pair, comparison->limit, falling))
		change->status = is_above_limit(comparison, entry, change) ? DIFF_NOISE : DIFF_OK;
	else if (!change->rise && is_constant(&pair.old) && is_constant(&pair.new))
		change->status = DIFF_OK;
	else
		change->status = DIFF_INCONCLUSIVE;
}

/* Returns false if there are too few runs. */
static bool test_values(const struct comparison *comparison, struct diff_entry *entry,
			enum diff_statistic statistic)
{
	__autofree_samples struct sample_pair pair =
		get_samples(comparison, entry, (struct sample_query){ .statistic = statistic });
	struct diff_change *change = &entry->changes[statistic];
	bool falling = entry->quantity.higher_is_better && statistic != DIFF_CALLS, from_p10;
	double level = comparison->level;

	if (rank_get_least_p_value(pair.old.values.nr, pair.new.values.nr) > level)
		return false;
	change->p_value = test_change(comparison, entry, statistic, comparison->limit, falling,
				      &from_p10);
	if (change->p_value <= level) {
		change->status = DIFF_REGRESSED;
		change->from_p10 = from_p10;
		change->changed = true;
		return true;
	}
	change->status = is_above_limit(comparison, entry, change) ? DIFF_NOISE : DIFF_OK;
	change->changed = test_change(comparison, entry, statistic, 0, false, &from_p10) <= level ||
			  test_change(comparison, entry, statistic, 0, true, &from_p10) <= level;
	return true;
}

/* Whether the total of every run is the mean times one number, so that one test serves both. */
static bool is_total_proportional(const struct diff_entry *entry)
{
	const struct report_probe *probes[] = { entry->old, entry->new };
	double calls = entry->changes[DIFF_CALLS].old;

	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		const struct hit_stats *stats = &probes[i]->stats;

		if (stats->measured != stats->hits ||
		    vec_find(run, &stats->runs, (double)run->hits != calls))
			return false;
		for (size_t event = 0; event < stats->nr_events; event++)
			if (stats->events[event].total != stats->events[event].sum)
				return false;
	}
	return calls == entry->changes[DIFF_CALLS].new;
}

/* The number of tests that the gate needs, with the variants that enough runs would allow. */
static size_t count_tests(const struct diff *diff)
{
	size_t test_count = 0;

	vec_for_each(entry, &diff->entries) {
		bool uses_rows = entry->quantity.speed_events && diff->pairs.nr >= MIN_SPEED_ROWS;
		u32 mask = 0;

		for (size_t statistic = 0; statistic < NR_DIFF_STATISTICS; statistic++)
			if (entry->changes[statistic].status == DIFF_INCONCLUSIVE)
				mask |= entry->gated_mask & BIT(statistic);
		if (mask & BIT(DIFF_MEAN) && is_total_proportional(entry))
			mask &= ~BIT(DIFF_TOTAL);
		for (size_t statistic = 0; statistic < NR_DIFF_STATISTICS; statistic++)
			if (mask & BIT(statistic))
				test_count += (size_t)(1 + can_use_p10(entry, statistic)) *
					      (1 + uses_rows);
	}
	return test_count;
}

void diff_judge_changes(struct diff *diff, const struct report *old, const struct report *new)
{
	struct comparison comparison = { .old.report = old,
					 .new.report = new,
					 .limit = diff->limit / 100 };
	bool lacks_runs = false;

	sides_estimate_slowdowns(&comparison.old, &comparison.new, diff);
	/* DIFF_CALLS comes first, since the sums depend on its status. */
	vec_for_each(entry, &diff->entries)
		for (size_t statistic = NR_DIFF_STATISTICS; statistic--;)
			if (diff->shown_mask & BIT(statistic))
				compare_values(&comparison, entry, statistic);

	comparison.level = FAMILY_LEVEL / (double)(count_tests(diff) ?: 1);
	vec_for_each(entry, &diff->entries)
		for (size_t statistic = 0; statistic < NR_DIFF_STATISTICS; statistic++)
			if (entry->changes[statistic].status == DIFF_INCONCLUSIVE &&
			    !test_values(&comparison, entry, statistic))
				lacks_runs |= entry->gated_mask & BIT(statistic);
	if (lacks_runs)
		diff->required_runs = rank_get_required_count(comparison.level);
	side_free(&comparison.old);
	side_free(&comparison.new);
}
