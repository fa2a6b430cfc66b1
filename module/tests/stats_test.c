// SPDX-License-Identifier: GPL-2.0
/* Histograms, row tables and groups. */
#include "lib/budget.c"
#include "lib/groups.c"
#include "lib/histogram.c"
#include "lib/row_table.c"
#include "suites.h"

#define NR_TABLES 2

struct fixture {
	struct ps_budget budget;
	struct ps_groups groups;
	struct mutex lock; /* of all the tables */
	struct ps_row_table tables[NR_TABLES];
};

static int set_up(struct kunit *test)
{
	static const struct probestat_config config = { .flags = PROBESTAT_CONFIG_INTERVALS };
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);
	int err, i;

	if (!fixture)
		return -ENOMEM;
	fixture->budget.max_bytes = LONG_MAX;
	mutex_init(&fixture->lock);
	test->priv = fixture;
	err = ps_groups_init(&fixture->groups, &config, 1, &fixture->budget);
	for (i = 0; !err && i < NR_TABLES; i++)
		err = ps_row_table_init(&fixture->tables[i], &fixture->lock, &fixture->budget);
	return err;
}

static void retire_tables(struct fixture *fixture)
{
	int i;

	for (i = 0; i < NR_TABLES; i++)
		if (fixture->tables[i].chains)
			ps_groups_retire_table(&fixture->groups, &fixture->tables[i]);
}

static void tear_down(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	retire_tables(fixture);
	ps_groups_destroy(&fixture->groups);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&fixture->budget.bytes), 0);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&fixture->groups.history_budget.bytes), 0);
}

static struct ps_row *add_value(struct kunit *test, int table_index, u64 group, u64 value)
{
	const struct ps_key key = { .flags = PS_KEY_GROUP, .values = { group } };
	struct fixture *fixture = test->priv;
	struct ps_row_table *table = &fixture->tables[table_index];
	struct ps_row *row = ps_row_table_find(table, &key) ?:
				     ps_groups_add_row(&fixture->groups, table, &key, NULL);

	KUNIT_ASSERT_NOT_NULL(test, row);
	KUNIT_ASSERT_TRUE(test,
			  ps_groups_grow_row(&fixture->groups, row, 0, ps_get_bucket_group(value)));
	ps_summary_add(row->summaries, ps_summary_find_bucket(row->summaries, value), value, value,
		       value);
	row->hits++;
	return row;
}

static const struct ps_row *sum_group(struct kunit *test, u64 value, unsigned int flags)
{
	const struct ps_key key = { .flags = PS_KEY_GROUP, .values = { value } };
	struct fixture *fixture = test->priv;
	const struct ps_group *group = ps_groups_find(&fixture->groups, &key);

	KUNIT_ASSERT_NOT_NULL(test, group);
	ps_groups_clear_sum(&fixture->groups);
	ps_groups_add_to_sum(&fixture->groups, group, flags);
	return fixture->groups.sum;
}

static void buckets_hold_their_values(struct kunit *test)
{
	unsigned int index;

	for (index = 0; index <= ps_get_bucket_index(U64_MAX); index++) {
		u64 low = probestat_bucket_low(index);
		u64 width = BIT_ULL(probestat_bucket_shift(index));

		KUNIT_ASSERT_EQ(test, ps_get_bucket_index(low), index);
		KUNIT_ASSERT_EQ(test, ps_get_bucket_index(low + width - 1), index);
		/* Its middle is within 2% of either end. */
		KUNIT_ASSERT_LE(test, width / 2, div_u64(low, 50));
	}
	KUNIT_EXPECT_EQ(test, probestat_bucket_low(63U), 63);
	KUNIT_EXPECT_EQ(test, index, PS_MAX_BUCKETS);
}

static void stats_of_1_to_1000(struct kunit *test)
{
	const struct ps_summary *summary;
	u64 value;

	/* Out of order, so that bucket groups are added below, above and between others. */
	for (value = 0; value < 1000; value++)
		summary = add_value(test, 0, 0, (u32)value * 617 % 1000 + 1)->summaries;

	KUNIT_EXPECT_EQ(test, summary->stats.sum, 1000 * 1001 / 2);
	KUNIT_EXPECT_EQ(test, summary->stats.squares_low, 1000ULL * 1001 * 2001 / 6);
	KUNIT_EXPECT_EQ(test, summary->stats.min, 1);
	KUNIT_EXPECT_EQ(test, summary->stats.max, 1000);
	KUNIT_EXPECT_EQ(test, ps_summary_get_percentile(summary, 1000, 5), 50);
	KUNIT_EXPECT_LE(test, abs((s64)ps_summary_get_percentile(summary, 1000, 50) - 500), 10);
	KUNIT_EXPECT_LE(test, abs((s64)ps_summary_get_percentile(summary, 1000, 99) - 990), 19);
}

static void squares_have_128_bits(struct kunit *test)
{
	const struct probestat_summary *stats;

	/* (2^63 - 1)^2 = 2^126 - 2^64 + 1 */
	stats = &add_value(test, 0, 0, S64_MAX)->summaries->stats;
	KUNIT_EXPECT_EQ(test, stats->squares_high, BIT_ULL(62) - 1);
	KUNIT_EXPECT_EQ(test, stats->squares_low, 1);

	/* 2 (2^32 - 1)^2 = 2^64 + (2^64 - 2^34 + 2) */
	add_value(test, 0, 1, U32_MAX);
	stats = &add_value(test, 0, 1, U32_MAX)->summaries->stats;
	KUNIT_EXPECT_EQ(test, stats->squares_high, 1);
	KUNIT_EXPECT_EQ(test, stats->squares_low, 2 - BIT_ULL(34));
}

static void retiring_merges_rows_and_frees_memory(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	const struct ps_row *sum;
	long bytes;
	u32 group;

	for (group = 0; group < 300; group++) {
		add_value(test, 0, group, 5000);
		add_value(test, 1, group + 200, 5);
	}
	add_value(test, 1, 250, 70);
	bytes = atomic_long_read(&fixture->budget.bytes);
	retire_tables(fixture);
	KUNIT_EXPECT_EQ(test, fixture->groups.nr_groups, 500);
	KUNIT_EXPECT_LT(test, atomic_long_read(&fixture->budget.bytes),
			bytes - 100 * (long)sizeof(*sum));

	sum = sum_group(test, 250, 0);
	KUNIT_EXPECT_EQ(test, sum->hits, 3);
	KUNIT_EXPECT_EQ(test, sum->summaries->stats.sum, 5075);
	KUNIT_EXPECT_EQ(test, ps_summary_get_percentile(sum->summaries, 3, 33), 5);
	KUNIT_EXPECT_EQ(test, ps_summary_get_percentile(sum->summaries, 3, 66), 71);
}

static void retiring_and_reading_need_no_memory(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	const struct ps_row *sum;

	add_value(test, 0, 7, 5);
	add_value(test, 1, 7, 5000);
	fixture->budget.max_bytes = 0;
	retire_tables(fixture);

	sum = sum_group(test, 7, 0);
	KUNIT_EXPECT_EQ(test, sum->summaries->stats.sum, 5005);
	KUNIT_EXPECT_EQ(test, ps_summary_get_percentile(sum->summaries, 2, 50), 5);
	KUNIT_EXPECT_EQ(test, ps_summary_get_percentile(sum->summaries, 2, 99), 5000);
}

static void an_ended_interval_does_not_change(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct ps_groups *groups = &fixture->groups;

	add_value(test, 0, 7, 5);
	add_value(test, 1, 7, 5000);
	ps_groups_end_interval(groups, &fixture->tables[0]);
	ps_groups_end_interval(groups, &fixture->tables[1]);
	add_value(test, 1, 7, 70);
	retire_tables(fixture);
	KUNIT_EXPECT_EQ(test, sum_group(test, 7, PS_SUM_LAST_INTERVAL)->summaries->stats.sum, 5005);

	ps_groups_end_interval(groups, NULL);
	KUNIT_EXPECT_EQ(test, sum_group(test, 7, PS_SUM_LAST_INTERVAL)->summaries->stats.min, 70);
	KUNIT_EXPECT_EQ(test, sum_group(test, 7, 0)->hits, 0);
	KUNIT_EXPECT_EQ(test, ps_groups_add_history_to_sum(groups, 0), 0);
	KUNIT_EXPECT_EQ(test, groups->sum->summaries->stats.sum, 5075);
}

static void max_groups_counts_distinct_keys(struct kunit *test)
{
	struct ps_key key = { .probe = 3, .flags = PS_KEY_GROUP };
	struct fixture *fixture = test->priv;
	struct ps_row_table *table = fixture->tables;

	fixture->groups.max_groups = 1;
	add_value(test, 0, 0, 0);
	add_value(test, 1, 0, 0);
	KUNIT_EXPECT_NULL(test, ps_groups_add_row(&fixture->groups, table, &key, NULL));
	key.flags = 0;
	KUNIT_EXPECT_NOT_NULL(test, ps_groups_add_row(&fixture->groups, table, &key, NULL));
	KUNIT_EXPECT_NOT_NULL(test, ps_row_table_find_base(table, 3));
	KUNIT_EXPECT_NULL(test, ps_row_table_find_base(table, 0));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(buckets_hold_their_values),
	KUNIT_CASE(stats_of_1_to_1000),
	KUNIT_CASE(squares_have_128_bits),
	KUNIT_CASE(retiring_merges_rows_and_frees_memory),
	KUNIT_CASE(retiring_and_reading_need_no_memory),
	KUNIT_CASE(an_ended_interval_does_not_change),
	KUNIT_CASE(max_groups_counts_distinct_keys),
	{},
};

struct kunit_suite ps_stats_suite = {
	.name = "probestat_stats",
	.init = set_up,
	.exit = tear_down,
	.test_cases = cases,
};
