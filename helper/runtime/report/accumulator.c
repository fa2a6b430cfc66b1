// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <sys/mman.h>

#include "runtime/report/accumulator.h"
#include "runtime/report/bounds.h"
#include "runtime/report/variables.h"
#include "runtime/session/items.h"

#define NR_BUCKETS ((64 - PROBESTAT_BUCKET_BITS + 1) << PROBESTAT_BUCKET_BITS)

/* Parallel to stats_accumulator.events.  All zero between uses. */
static u64 (*all_buckets)[NR_BUCKETS];

static void u128_add(struct u128 *to, struct u128 value, bool subtract)
{
	if (subtract)
		value = (struct u128){ -value.low, ~value.high + !value.low };
	to->low += value.low;
	to->high += value.high + (to->low < value.low);
}

static struct u128 u128_multiply(u64 a, u64 b)
{
	u64 low = (u64)(u32)a * (u32)b;
	u64 cross = (a >> 32) * (u32)b + (low >> 32);
	u64 other = (u32)a * (b >> 32) + (u32)cross;

	return (struct u128){ a * b, (a >> 32) * (b >> 32) + (cross >> 32) + (other >> 32) };
}

bool row_is_complete(const struct probestat_row *row, size_t nr_events)
{
	u64 size = sizeof(*row);

	for (size_t event = 0; event < nr_events; event++) {
		const struct probestat_summary *summary;

		size += sizeof(*summary);
		if (size > row->item.size)
			return false;
		summary = get_row_summary(row, event);
		size += (u64)summary->nr_buckets * sizeof(struct probestat_bucket);
	}
	return size <= row->item.size;
}

static void add_summary(struct summary *to, struct accumulator_event *state,
			const struct probestat_summary *from)
{
	to->sum += from->sum;
	to->self += from->self;
	to->total += from->total;
	u128_add(&state->squares, (struct u128){ from->squares_low, from->squares_high }, false);
	if (!to->has_min || from->min < to->min)
		to->min = from->min;
	if (from->max > to->max)
		to->max = from->max;
	to->has_min = true;
	to->has_max = true;

	for (u32 i = 0; i < from->nr_buckets; i++) {
		const struct probestat_bucket *bucket = &get_summary_buckets(from)[i];

		if (bucket->index >= NR_BUCKETS)
			continue;
		state->buckets[bucket->index] += bucket->count;
		if (bucket->index < state->first)
			state->first = bucket->index;
		if (bucket->index >= state->end)
			state->end = bucket->index + 1;
	}
}

static u64 get_bucket_midpoint(u32 index)
{
	return probestat_bucket_low(index) + (1ULL << probestat_bucket_shift(index)) / 2;
}

/* The rank, from 1, of the least of @count values that @percent of them do not exceed. */
static u64 get_rank(u64 count, unsigned int percent)
{
	return count / 100 * percent + (count % 100 * percent + 99) / 100;
}

static u64 get_ranked_value(const struct summary *summary, const struct accumulator_event *state,
			    u64 count, u64 rank)
{
	u64 seen = 0, value = summary->max;

	if (rank == 1)
		return summary->min;
	if (rank == count)
		return summary->max;
	for (u32 i = state->first; i < state->end && seen < rank; i++) {
		seen += state->buckets[i];
		value = get_bucket_midpoint(i);
	}
	if (value < summary->min)
		return summary->min;
	return value > summary->max ? summary->max : value;
}

/*
 * The sum of squares is first centred on the integer part of the mean, in integer arithmetic.  In
 * floating point, a small variance of large values would be lost to cancellation.
 */
static void set_moments(struct summary *summary, const struct accumulator_event *state, u64 count)
{
	u64 quotient = summary->sum / count, remainder = summary->sum % count;
	double fraction = (double)remainder / (double)count, variance;
	struct u128 deviation = state->squares;

	u128_add(&deviation, u128_multiply(quotient, summary->sum), true);
	u128_add(&deviation, u128_multiply(quotient, remainder), true);
	variance = ((double)deviation.high * 0x1p64 + (double)deviation.low) / (double)count -
		   fraction * fraction;
	summary->mean = (double)quotient + fraction;
	summary->stddev = variance > 0 && (s64)deviation.high >= 0 ? sqrt(variance) : 0;
}

/* Empties the buckets into powers of two.  Returns roughly the sum of their values. */
static double drain_buckets(struct summary *summary, const struct accumulator_event *state)
{
	struct hist_row *row = NULL;
	double sum = 0;

	for (u32 i = state->first; i < state->end; i++) {
		u64 value = get_bucket_midpoint(i), count = state->buckets[i];

		state->buckets[i] = 0;
		if (!count)
			continue;
		if (!row || value > row->high) {
			row = vec_add(&summary->hist);
			row->low = value ? 1ULL << (63 - __builtin_clzll(value)) : 0;
			row->high = value ? 2 * row->low - 1 : 0;
		}
		row->count += count;
		sum += (double)value * (double)count;
	}
	return sum;
}

static void finish_summary(struct summary *summary, const struct accumulator_event *state,
			   u64 count)
{
	set_moments(summary, state, count);
	summary->p10 = get_ranked_value(summary, state, count, get_rank(count, 10));
	summary->p50 = get_ranked_value(summary, state, count, get_rank(count, 50));
	summary->p99 = get_ranked_value(summary, state, count, get_rank(count, 99));

	/* Very many large readings of a point can add up to more than 64 bits. */
	if (drain_buckets(summary, state) - (double)summary->sum > 0x1p63) {
		summary->mean = NAN;
		summary->stddev = NAN;
	}
}

/* @states and @counts, here and below, are those of @var->halves. */
static u64 get_ranked_var_value(const struct var_summary *var,
				const struct accumulator_event *states, const u64 *counts, u64 rank)
{
	if (rank > counts[1])
		return get_ranked_value(&var->halves[0], &states[0], counts[0], rank - counts[1]);
	return -get_ranked_value(&var->halves[1], &states[1], counts[1], counts[1] + 1 - rank);
}

static void set_var_moments(struct var_summary *var, const u64 *counts)
{
	const struct summary *halves = var->halves;
	bool is_negative = (u64)halves[1].sum > (u64)halves[0].sum;
	u64 sum = (u64)halves[0].sum - (u64)halves[1].sum;
	double variance = 0;

	var->integers[FORMULA_SUM] = sum;
	var->mean = (is_negative ? -(double)-sum : (double)sum) / (double)var->count;
	for (size_t i = 0; i < 2; i++) {
		double offset = (i ? -halves[i].mean : halves[i].mean) - var->mean;

		variance +=
			(halves[i].stddev * halves[i].stddev + (counts[!i] ? offset * offset : 0)) *
			(double)counts[i];
	}
	var->stddev = sqrt(variance / (double)var->count);
	if (isnan(variance) || (var->is_signed && is_negative != ((s64)sum < 0))) {
		var->mean = NAN;
		var->stddev = NAN;
	}
}

static void finish_var(struct var_summary *var, const struct accumulator_event *states)
{
	static const u8 percents[] = { [FORMULA_MAX] = 100,
				       [FORMULA_P50] = 50,
				       [FORMULA_P99] = 99 };
	u64 counts[2] = {};

	for (size_t i = 0; i < 2; i++)
		for (u32 index = states[i].first; index < states[i].end; index++)
			counts[i] += states[i].buckets[index];
	var->count = counts[0] + counts[1];
	var->is_signed = counts[1];
	if (!var->count)
		return;
	for (size_t i = FORMULA_MIN; i < ARRAY_SIZE(percents); i++)
		var->integers[i] = get_ranked_var_value(var, states, counts,
							get_rank(var->count, percents[i]) ?: 1);
	for (size_t i = 0; i < 2; i++)
		if (counts[i])
			finish_summary(&var->halves[i], &states[i], counts[i]);
	set_var_moments(var, counts);
}

static void add_vars(struct stats_accumulator *accumulator, const struct probestat_row *row)
{
	const struct plan_probe *probe = accumulator->probe;
	size_t source = accumulator->nr_events, index = 0;
	struct hit_stats *stats = accumulator->stats;

	for (size_t i = 0; i < probe->vars.nr; i++) {
		if (!(probe->def.summed_vars & BIT(i)))
			continue;
		if (index == stats->vars.nr)
			vec_add(&stats->vars)->name = xstrdup(probe->vars.items[i].name);
		for (size_t half = 0; half <= (probe->def.signed_vars >> i & 1); half++) {
			const struct probestat_summary *from;

			check_module_data(row_is_complete(row, source + 1));
			from = get_row_summary(row, source++);
			if (from->nr_buckets)
				add_summary(&stats->vars.items[index].halves[half],
					    &accumulator->events[accumulator->nr_events +
								 2 * index + half],
					    from);
		}
		index++;
	}
}

static void add_traps(struct probestat_trap_counts *to, const struct probestat_row *row)
{
	const struct probestat_trap_counts *from =
		(const void *)((const char *)row + row->item.size - sizeof(*from));

	to->sum += from->sum;
	to->self += from->self;
	to->total += from->total;
	if (from->max > to->max)
		to->max = from->max;
}

void accumulator_start(struct stats_accumulator *accumulator, struct hit_stats *stats,
		       size_t nr_events)
{
	/* Most of it is never used, and calloc() can make it all resident. */
	if (!all_buckets)
		all_buckets = mmap(NULL, MAX_ROW_SUMMARIES * sizeof(*all_buckets),
				   PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (all_buckets == MAP_FAILED)
		die_errno("cannot allocate the histograms");
	accumulator->stats = stats;
	accumulator->nr_events = nr_events;
	accumulator->probe = NULL;
	for (size_t event = 0; event < MAX_ROW_SUMMARIES; event++)
		accumulator->events[event] = (struct accumulator_event){
			.buckets = all_buckets[event], .first = NR_BUCKETS
		};
}

void accumulator_select_vars(struct stats_accumulator *accumulator, const struct plan_probe *probe)
{
	accumulator->probe = probe;
}

void accumulator_add_row(struct stats_accumulator *accumulator, const struct probestat_row *row)
{
	struct hit_stats *stats = accumulator->stats;

	stats->hits += row->hits;
	stats->measured += row->measured;
	for (size_t i = 0; i < PROBESTAT_REASON_SLOTS; i++)
		stats->unmeasured[i] += row->unmeasured[i];
	if (!row->measured)
		return;
	stats->events = stats->events ?: xcalloc(accumulator->nr_events, sizeof(*stats->events));
	stats->nr_events = accumulator->nr_events;
	for (size_t event = 0; event < accumulator->nr_events; event++)
		add_summary(&stats->events[event], &accumulator->events[event],
			    get_row_summary(row, event));
	add_traps(&stats->traps, row);
	if (accumulator->probe)
		add_vars(accumulator, row);
}

void accumulator_finish(struct stats_accumulator *accumulator, const struct report_event *events)
{
	for (size_t event = 0; event < accumulator->stats->nr_events; event++)
		finish_summary(&accumulator->stats->events[event], &accumulator->events[event],
			       accumulator->stats->measured);
	for (size_t i = 0; i < accumulator->stats->vars.nr; i++)
		finish_var(&accumulator->stats->vars.items[i],
			   &accumulator->events[accumulator->nr_events + 2 * i]);
	if (events)
		stats_set_bounds(accumulator->stats, events);
}
