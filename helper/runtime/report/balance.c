// SPDX-License-Identifier: GPL-2.0
/* stat --balance: the values that two probes did not see equally often. */
#include "lib/columns.h"
#include "runtime/report/balance.h"
#include "runtime/report/groups.h"
#include "runtime/report/json.h"
#include "runtime/report/stats.h"

/* The hits of one probe with one value from one caller. */
struct caller_hits {
	struct report_key caller;
	size_t side;
	u64 hits;
};

/* The entries of one value. */
struct value_hits {
	struct report_key value;
	VEC(struct caller_hits) entries;
	u64 hits[2];
};

/* A merge of the two probes' groups, which come in the order of their values. */
struct balance {
	const struct report *report;
	size_t value_index;
	struct group_iterator *iterators[2];
	const struct report_group *groups[2]; /* the next with a value, or NULL at the end */
	struct value_hits value_hits;
	size_t nr_values;
	size_t nr_unbalanced;
	u64 unknown; /* hits without a value */
	u64 overflow; /* hits in the overflow group */
};

static void advance_side(struct balance *balance, size_t side)
{
	const struct report_group *group;

	while ((group = groups_next(balance->iterators[side]))) {
		if (group->overflow)
			balance->overflow += group->stats.hits;
		else if (!group->keys[balance->value_index].text)
			balance->unknown += group->stats.hits;
		else
			break;
	}
	balance->groups[side] = group;
}

static void balance_open(struct balance *balance, const struct report *report)
{
	*balance = (struct balance){ .report = report,
				     .value_index = get_balance_key_index(report) };
	for (size_t side = 0; side < 2 && side < report->probes.nr; side++) {
		balance->iterators[side] = groups_open(report, &report->probes.items[side],
						       GROUPS_FOR_BALANCE);
		advance_side(balance, side);
	}
}

/* Null, which sorts last, at the end of @side. */
static const struct report_key *get_next_value(const struct balance *balance, size_t side)
{
	static const struct report_key null;

	return balance->groups[side] ? &balance->groups[side]->keys[balance->value_index] : &null;
}

static void clear_value_hits(struct value_hits *value_hits)
{
	vec_for_each(entry, &value_hits->entries)
		free(entry->caller.text);
	free(value_hits->entries.items);
	free(value_hits->value.text);
	*value_hits = (struct value_hits){};
}

static void read_value_hits(struct balance *balance)
{
	const struct report_key *a = get_next_value(balance, 0), *b = get_next_value(balance, 1);
	struct value_hits *value_hits = &balance->value_hits;

	value_hits->value = copy_key(compare_key(a, b) <= 0 ? a : b);
	for (size_t side = 0; side < 2; side++) {
		while (balance->groups[side] &&
		       !compare_key(get_next_value(balance, side), &value_hits->value)) {
			const struct report_group *group = balance->groups[side];

			*vec_add(&value_hits->entries) =
				(struct caller_hits){ copy_key(&group->keys[!balance->value_index]),
						      side, group->stats.hits };
			value_hits->hits[side] += group->stats.hits;
			advance_side(balance, side);
		}
	}
	balance->nr_values++;
}

/* Valid until the next call.  At the end it returns NULL, and all memory has been freed. */
static const struct value_hits *find_next_unbalanced(struct balance *balance)
{
	struct value_hits *value_hits = &balance->value_hits;

	do {
		clear_value_hits(value_hits);
		if (!balance->groups[0] && !balance->groups[1])
			return NULL;
		read_value_hits(balance);
	} while (value_hits->hits[0] == value_hits->hits[1]);
	balance->nr_unbalanced++;
	return value_hits;
}

static void add_header(struct columns *columns, const struct balance *balance)
{
	const struct report *report = balance->report;

	columns_add_empty_row(columns);
	columns_add(columns, report->keys[balance->value_index] ?: "value");
	for (size_t side = 0; side < 2; side++)
		columns_add(columns,
			    side < report->probes.nr ? report->probes.items[side].name : "");
	columns_add(columns, "difference");
	columns_add(columns, report->nr_keys > 1 ? "caller" : "");
}

static void add_value_rows(struct columns *columns, const struct value_hits *value_hits,
			   const struct report *report)
{
	columns_add(columns, value_hits->value.text);
	columns_add(columns, format_count(value_hits->hits[0]).text);
	columns_add(columns, format_count(value_hits->hits[1]).text);
	columns_addf(columns, "%+lld", (s64)(value_hits->hits[0] - value_hits->hits[1]));
	columns_end_row(columns);
	for (size_t i = 0; i < value_hits->entries.nr && report->nr_keys > 1; i++) {
		const struct caller_hits *entry = &value_hits->entries.items[i];

		columns_add(columns, "");
		for (size_t side = 0; side < 2; side++)
			columns_add(columns,
				    entry->side == side ? format_count(entry->hits).text : "");
		columns_add(columns, "");
		columns_add(columns, entry->caller.text ?: "(unknown)");
	}
}

static void add_unbalanced_rows(struct columns *columns, void *context)
{
	struct balance *balance = context;
	const struct value_hits *value_hits;

	balance_open(balance, balance->report);
	while ((value_hits = find_next_unbalanced(balance))) {
		if (balance->nr_unbalanced == 1)
			add_header(columns, balance);
		add_value_rows(columns, value_hits, balance->report);
	}
}

void print_balance(FILE *file, const struct report *report)
{
	struct balance balance = { .report = report };

	columns_print_generated(file, "lrrrl", report->memory_limit, add_unbalanced_rows, &balance);
	fprintf(file, "\nUnbalanced values: %s of %s.\n", format_count(balance.nr_unbalanced).text,
		format_count(balance.nr_values).text);
	if (balance.unknown)
		fprintf(file, "Hits left out because their value could not be read: %s.\n",
			format_count(balance.unknown).text);
	if (balance.overflow)
		fprintf(file, "Hits beyond the limit on groups: %s. Raise --max-groups.\n",
			format_count(balance.overflow).text);
}

static void print_value_json(struct json_writer *json, const struct value_hits *value_hits,
			     const struct report *report)
{
	json_begin_object(json, NULL);
	print_json_key(json, "value", &value_hits->value);
	json_begin_array(json, "hits");
	json_write_u64(json, NULL, value_hits->hits[0]);
	json_write_u64(json, NULL, value_hits->hits[1]);
	json_end_array(json);
	json_write_s64(json, "difference", (s64)(value_hits->hits[0] - value_hits->hits[1]));
	json_begin_array(json, "callers");
	vec_for_each(entry, &value_hits->entries) {
		json_begin_object(json, NULL);
		json_write_string(json, "probe", report->probes.items[entry->side].name);
		print_json_key(json, "caller", &entry->caller);
		json_write_u64(json, "hits", entry->hits);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

void print_balance_json(struct json_writer *json, const struct report *report)
{
	const struct value_hits *value_hits;
	struct balance balance;

	balance_open(&balance, report);
	json_begin_array(json, "unbalanced");
	while ((value_hits = find_next_unbalanced(&balance)))
		print_value_json(json, value_hits, report);
	json_end_array(json);
}
