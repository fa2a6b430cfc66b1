// SPDX-License-Identifier: GPL-2.0
/*
 * The module has the groups in the order of their raw keys, and there may be too many to copy.  So
 * a scan of all rows selects a window: the sort entries of the next groups in the report's order,
 * as many as fit in report->memory_limit.  Their rows are then fetched by id, a batch at a time.
 */
#include "runtime/report/accumulator.h"
#include "runtime/report/coverage.h"
#include "runtime/report/groups.h"
#include "runtime/report/keys.h"
#include "runtime/report/stats.h"
#include "runtime/session/items.h"

#define IDS_PER_BATCH 256
/* The allocator's header, the pointer in the window, and its copy in qsort(). */
#define ENTRY_OVERHEAD (4 * sizeof(void *))

/* What determines the position of a group. */
struct sort_entry {
	u64 hits;
	u32 size;
	u16 flags; /* PROBESTAT_ROW_* */
	u8 literal_mask; /* by key */
	bool measured : 1;
	bool joined : 1; /* of several rows, whose callers have one description */
	/* The raw keys, then each event's total, then the NUL-terminated text of each KEY_TEXT. */
	u64 words[];
};

/* How a key is compared.  All give the order of compare_key(). */
enum key_type {
	KEY_UNSIGNED,
	KEY_SIGNED,
	KEY_CALLER,
	KEY_TEXT,
};

struct group_iterator {
	const struct report *report;
	u32 probe_index;
	bool by_cost;
	bool streaming; /* each row is a group, in the module's order, and there is no window */
	size_t first_key;
	enum key_type key_types[PROBESTAT_MAX_KEYS];

	/* Sort entries, or the groups of a saved report.  A max-heap while a scan has an @upper. */
	VEC(void *) window;
	size_t window_bytes;
	size_t next_index;
	/* The window has the entries strictly between these.  NULL is no bound. */
	struct sort_entry *lower, *upper;

	struct row_reader reader;
	VEC(struct probestat_row_id) ids;
	size_t batch_end; /* index in @window */
	const struct probestat_row *row; /* read, but not yet added to a group */
	struct report_group group;
};

size_t get_balance_key_index(const struct report *report)
{
	return report->nr_keys > 1 && !strcmp(report->keys[0], "caller");
}

static struct report_key get_entry_key(const struct group_iterator *iterator,
				       struct sort_entry *entry, size_t index)
{
	const struct report *report = iterator->report;
	char *text = (char *)&entry->words[report->nr_keys + report->nr_events];

	if (iterator->key_types[index] == KEY_CALLER) {
		text = get_caller(report->source, iterator->probe_index, entry->words[index])->text;
		return (struct report_key){ text, false };
	}
	for (size_t i = 0; i < index; i++) {
		if (iterator->key_types[i] == KEY_TEXT)
			text += strlen(text) + 1;
	}
	return (struct report_key){ text, entry->literal_mask & BIT(index) };
}

static int compare_entry_keys(const struct group_iterator *iterator, struct sort_entry *a,
			      struct sort_entry *b, size_t index)
{
	enum key_type type = iterator->key_types[index];
	u64 bias = type == KEY_SIGNED ? 1ULL << 63 : 0;
	struct report_key left, right;

	if (!has_key(a->flags, index) || !has_key(b->flags, index))
		return has_key(b->flags, index) - has_key(a->flags, index);
	if (type == KEY_UNSIGNED || type == KEY_SIGNED || a->words[index] == b->words[index])
		return compare_u64(a->words[index] + bias, b->words[index] + bias);
	left = get_entry_key(iterator, a, index);
	right = get_entry_key(iterator, b, index);
	return compare_key(&left, &right);
}

/* As compare_costs(). */
static int compare_entry_costs(const struct report *report, const struct sort_entry *a,
			       const struct sort_entry *b)
{
	int order = b->measured - a->measured;

	for (size_t i = report->nr_keys; !order && i < report->nr_keys + report->nr_events; i++)
		order = compare_u64(b->words[i], a->words[i]);
	return order ?: compare_u64(b->hits, a->hits);
}

/* No two groups compare equal, or the bound of a window could drop one. */
static int compare_entries(const struct group_iterator *iterator, struct sort_entry *a,
			   struct sort_entry *b)
{
	int order = (a->flags & PROBESTAT_ROW_OVERFLOW) - (b->flags & PROBESTAT_ROW_OVERFLOW);
	size_t key_count = iterator->report->nr_keys;

	if (!order && iterator->by_cost)
		order = compare_entry_costs(iterator->report, a, b);
	if (!order && iterator->first_key)
		order = compare_entry_keys(iterator, a, b, iterator->first_key);
	for (size_t i = 0; !order && i < key_count; i++)
		order = compare_entry_keys(iterator, a, b, i);
	return order ?: memcmp(a->words, b->words, key_count * sizeof(u64));
}

static int compare_window_elements(const void *left, const void *right, void *iterator)
{
	return compare_entries(iterator, *(void *const *)left, *(void *const *)right);
}

static struct sort_entry *create_entry(struct group_iterator *iterator,
				       const struct probestat_row *row)
{
	const struct report *report = iterator->report;
	size_t word_count = report->nr_keys + report->nr_events;
	size_t size = sizeof(struct sort_entry) + word_count * sizeof(u64);
	struct report_key keys[PROBESTAT_MAX_KEYS] = {};
	struct number_text buffers[PROBESTAT_MAX_KEYS];
	struct sort_entry *entry;
	char *text;

	for (size_t i = 0; i < report->nr_keys; i++) {
		if (iterator->key_types[i] != KEY_TEXT)
			continue;
		keys[i] = format_key(report->source, &iterator->reader, row, i, &buffers[i]);
		size += strlen(keys[i].text ?: "") + 1;
	}
	entry = xcalloc(1, size);
	entry->size = size;
	entry->flags = row->flags;
	text = (char *)&entry->words[word_count];
	for (size_t i = 0; i < report->nr_keys; i++) {
		entry->words[i] = row->keys[i];
		entry->literal_mask |= keys[i].literal << i;
		if (iterator->key_types[i] == KEY_TEXT)
			text = stpcpy(text, keys[i].text ?: "") + 1;
	}
	return entry;
}

static void add_row_cost(const struct report *report, struct sort_entry *entry,
			 const struct probestat_row *row)
{
	entry->hits += row->hits;
	entry->measured |= row->measured != 0;
	for (size_t event = 0; event < report->nr_events; event++)
		entry->words[report->nr_keys + event] += get_row_summary(row, event)->total;
}

static bool is_after(const struct group_iterator *iterator, size_t a, size_t b)
{
	return compare_entries(iterator, iterator->window.items[a], iterator->window.items[b]) > 0;
}

static void swap_entries(struct group_iterator *iterator, size_t a, size_t b)
{
	void *entry = iterator->window.items[a];

	iterator->window.items[a] = iterator->window.items[b];
	iterator->window.items[b] = entry;
}

static void sift_up(struct group_iterator *iterator, size_t index)
{
	for (; index && is_after(iterator, index, (index - 1) / 2); index = (index - 1) / 2)
		swap_entries(iterator, index, (index - 1) / 2);
}

static void sift_down(struct group_iterator *iterator, size_t index)
{
	for (size_t child; (child = 2 * index + 1) < iterator->window.nr; index = child) {
		child += child + 1 < iterator->window.nr && is_after(iterator, child + 1, child);
		if (!is_after(iterator, child, index))
			return;
		swap_entries(iterator, index, child);
	}
}

/* The last entry of the window becomes its upper bound. */
static void evict_last_entry(struct group_iterator *iterator)
{
	for (size_t i = iterator->upper ? 0 : iterator->window.nr / 2; i--;)
		sift_down(iterator, i);
	free(iterator->upper);
	iterator->upper = iterator->window.items[0];
	iterator->window_bytes -= iterator->upper->size + ENTRY_OVERHEAD;
	iterator->window.items[0] = iterator->window.items[--iterator->window.nr];
	sift_down(iterator, 0);
}

/* Takes ownership of @entry. */
static void insert_entry(struct group_iterator *iterator, struct sort_entry *entry)
{
	if ((iterator->lower && compare_entries(iterator, entry, iterator->lower) <= 0) ||
	    (iterator->upper && compare_entries(iterator, entry, iterator->upper) >= 0)) {
		free(entry);
		return;
	}
	*vec_add(&iterator->window) = entry;
	iterator->window_bytes += entry->size + ENTRY_OVERHEAD;
	if (iterator->upper)
		sift_up(iterator, iterator->window.nr - 1);
	while (iterator->window_bytes > iterator->report->memory_limit && iterator->window.nr > 1)
		evict_last_entry(iterator);
}

/* NULL if callers are not a key, or if this one is null. */
static struct caller *find_caller(const struct group_iterator *iterator, u32 flags, const u64 *keys)
{
	for (size_t i = 0; i < iterator->report->nr_keys; i++) {
		if (iterator->key_types[i] == KEY_CALLER && has_key(flags, i))
			return get_caller(iterator->report->source, iterator->probe_index, keys[i]);
	}
	return NULL;
}

static bool matches_except_caller(const struct group_iterator *iterator,
				  const struct sort_entry *entry, const struct probestat_row *row)
{
	for (size_t i = 0; i < iterator->report->nr_keys; i++) {
		if (iterator->key_types[i] != KEY_CALLER && entry->words[i] != row->keys[i])
			return false;
	}
	return entry->flags == row->flags;
}

/* Rows that differ only in their caller are adjacent, and are joined if it has one description. */
static void scan_rows(struct group_iterator *iterator)
{
	VEC(struct caller *) adjacent = {};

	row_reader_start(&iterator->reader,
			 (struct probestat_rows){ .kind = PROBESTAT_ROWS_GROUPS,
						  .flags = PROBESTAT_ROWS_NO_BUCKETS,
						  .next.probe = iterator->probe_index });
	for (;;) {
		const struct probestat_row *row = row_reader_next_row(&iterator->reader);
		struct sort_entry *entry;
		struct caller *caller;

		if (adjacent.nr &&
		    (!row || !matches_except_caller(iterator, adjacent.items[0]->entry, row))) {
			vec_for_each(complete, &adjacent) {
				insert_entry(iterator, (*complete)->entry);
				(*complete)->entry = NULL;
			}
			adjacent.nr = 0;
		}
		if (!row)
			break;
		caller = find_caller(iterator, row->flags, row->keys);
		entry = caller && caller->entry ? caller->entry : create_entry(iterator, row);
		add_row_cost(iterator->report, entry, row);
		if (!caller) {
			insert_entry(iterator, entry);
		} else if (caller->entry) {
			entry->joined = true;
		} else {
			caller->entry = entry;
			*vec_add(&adjacent) = caller;
		}
	}
	free(adjacent.items);
}

static void clear_window(struct group_iterator *iterator)
{
	vec_for_each(entry, &iterator->window)
		free(*entry);
	free(iterator->lower);
	free(iterator->upper);
	iterator->lower = NULL;
	iterator->upper = NULL;
	iterator->window.nr = 0;
	iterator->window_bytes = 0;
	iterator->next_index = 0;
	iterator->batch_end = 0;
}

static void select_next_window(struct group_iterator *iterator)
{
	struct sort_entry *last = iterator->window.nr ?
					  iterator->window.items[--iterator->window.nr] :
					  NULL;

	clear_window(iterator);
	iterator->lower = last;
	scan_rows(iterator);
	if (iterator->window.nr)
		qsort_r(iterator->window.items, iterator->window.nr, sizeof(void *),
			compare_window_elements, iterator);
}

/* With a @caller_key, that replaces the caller of @entry. */
static void add_id(struct group_iterator *iterator, const struct sort_entry *entry,
		   const u64 *caller_key)
{
	struct probestat_row_id *id = vec_add(&iterator->ids);

	id->probe = iterator->probe_index;
	id->flags = entry->flags;
	for (size_t i = 0; i < iterator->report->nr_keys; i++)
		id->keys[i] = caller_key && iterator->key_types[i] == KEY_CALLER ? *caller_key :
										   entry->words[i];
}

static void request_next_batch(struct group_iterator *iterator)
{
	struct probestat_rows request = { .kind = PROBESTAT_ROWS_LISTED };

	iterator->ids.nr = 0;
	while (iterator->batch_end < iterator->window.nr && iterator->ids.nr < IDS_PER_BATCH) {
		const struct sort_entry *entry = iterator->window.items[iterator->batch_end++];
		const struct caller *caller = find_caller(iterator, entry->flags, entry->words);

		if (!entry->joined) {
			add_id(iterator, entry, NULL);
			continue;
		}
		vec_for_each(key, &caller->keys)
			add_id(iterator, entry, key);
	}
	request.ids = (struct probestat_array){ (uintptr_t)iterator->ids.items, iterator->ids.nr,
						sizeof(*iterator->ids.items) };
	row_reader_start(&iterator->reader, request);
	iterator->row = row_reader_next_row(&iterator->reader);
}

static bool is_row_of(const struct group_iterator *iterator, const struct sort_entry *entry)
{
	const struct probestat_row *row = iterator->row;

	return row && matches_except_caller(iterator, entry, row) &&
	       find_caller(iterator, row->flags, row->keys) ==
		       find_caller(iterator, entry->flags, entry->words);
}

/* From the current row and, unless @entry is NULL, the further rows of @entry. */
static void load_group(struct group_iterator *iterator, const struct sort_entry *entry)
{
	const struct report *report = iterator->report;
	struct report_group *group = &iterator->group;
	struct stats_accumulator accumulator;

	group->overflow = iterator->row->flags & PROBESTAT_ROW_OVERFLOW;
	for (size_t i = 0; i < report->nr_keys; i++) {
		struct number_text buffer;
		struct report_key key = format_key(report->source, &iterator->reader, iterator->row,
						   i, &buffer);

		group->keys[i] = copy_key(&key);
	}
	accumulator_start(&accumulator, &group->stats, report->nr_events);
	accumulator_select_vars(&accumulator,
				&report->source->input.plan->probes.items[iterator->probe_index]);
	do {
		accumulator_add_row(&accumulator, iterator->row);
		iterator->row = row_reader_next_row(&iterator->reader);
	} while (entry && is_row_of(iterator, entry));
	accumulator_finish(&accumulator, report->events);
	if (report->probes.items[iterator->probe_index].has_unknown_self)
		stats_clear_self(accumulator.stats);
}

/* Makes the current row the first of the entry that it returns.  NULL at the end. */
static const struct sort_entry *advance_to_next_entry(struct group_iterator *iterator)
{
	const struct sort_entry *entry;

	/* An entry lacks rows only if a target has changed them since the scan. */
	do {
		if (iterator->next_index == iterator->window.nr && iterator->upper)
			select_next_window(iterator);
		if (iterator->next_index == iterator->window.nr)
			return NULL;
		if (iterator->next_index == iterator->batch_end)
			request_next_batch(iterator);
		entry = iterator->window.items[iterator->next_index++];
	} while (!is_row_of(iterator, entry));
	return entry;
}

static bool fetch_next_group(struct group_iterator *iterator)
{
	const struct sort_entry *entry = NULL;

	free_group(&iterator->group);
	iterator->group = (struct report_group){};
	if (!iterator->streaming)
		entry = advance_to_next_entry(iterator);
	if (iterator->streaming ? !iterator->row : !entry)
		return false;
	load_group(iterator, entry);
	return true;
}

static enum key_type get_key_type(const struct report_input *input, const struct plan_probe *probe,
				  size_t index)
{
	const struct plan_var *var = get_key_var(input, probe, index);

	if (input->config->keys[index] == PROBESTAT_KEY_CALLER)
		return KEY_CALLER;
	if (!var || var->format == VAR_UNSIGNED || var->format == VAR_LOG2)
		return KEY_UNSIGNED;
	return var->format == VAR_SIGNED && !var->enumerators.nr ? KEY_SIGNED : KEY_TEXT;
}

static void open_in_module(struct group_iterator *iterator, const struct report_probe *probe,
			   enum group_order order)
{
	const struct report *report = iterator->report;
	const struct report_input *input = &report->source->input;
	const struct plan_probe *plan_probe = &input->plan->probes.items[iterator->probe_index];
	const struct plan_var *var = get_key_var(input, plan_probe, 0);

	iterator->reader.input = input;
	iterator->by_cost = order == GROUPS_AS_REPORTED && !probe->point &&
			    !(var && var->format == VAR_LOG2);
	iterator->streaming = order == GROUPS_UNORDERED;
	for (size_t i = 0; i < report->nr_keys; i++) {
		iterator->key_types[i] = get_key_type(input, plan_probe, i);
		iterator->streaming &= iterator->key_types[i] != KEY_CALLER;
	}
	if (!report->nr_keys || !probe->stats.hits)
		return;
	if (!iterator->streaming) {
		select_next_window(iterator);
		return;
	}
	row_reader_start(&iterator->reader,
			 (struct probestat_rows){ .kind = PROBESTAT_ROWS_GROUPS,
						  .next.probe = iterator->probe_index });
	iterator->row = row_reader_next_row(&iterator->reader);
}

static int compare_saved_groups(const void *left, const void *right, void *first_key)
{
	const struct report_group *a = *(void *const *)left, *b = *(void *const *)right;
	size_t index = *(size_t *)first_key;
	int order = a->overflow - b->overflow ?: compare_key(&a->keys[index], &b->keys[index]);

	return order ?: compare_keys(a->keys, b->keys);
}

struct group_iterator *groups_open(const struct report *report, const struct report_probe *probe,
				   enum group_order order)
{
	struct group_iterator *iterator = xcalloc(1, sizeof(*iterator));

	iterator->report = report;
	iterator->probe_index = probe - report->probes.items;
	iterator->first_key = order == GROUPS_FOR_BALANCE ? get_balance_key_index(report) : 0;
	if (report->source) {
		open_in_module(iterator, probe, order);
		return iterator;
	}
	vec_for_each(group, &probe->groups)
		*vec_add(&iterator->window) = group;
	if (order == GROUPS_FOR_BALANCE && iterator->window.nr)
		qsort_r(iterator->window.items, iterator->window.nr, sizeof(void *),
			compare_saved_groups, &iterator->first_key);
	return iterator;
}

const struct report_group *groups_next(struct group_iterator *iterator)
{
	if (iterator->report->source) {
		if (fetch_next_group(iterator))
			return &iterator->group;
		clear_window(iterator);
	} else if (iterator->next_index < iterator->window.nr) {
		return iterator->window.items[iterator->next_index++];
	}
	free(iterator->window.items);
	free(iterator->ids.items);
	free(iterator->reader.buffer);
	free(iterator);
	return NULL;
}
