// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "export.h"
#include "lib/groups.h"
#include "lib/histogram.h"
#include "lib/row_table.h"
#include "lib/slowest.h"
#include "lib/user_array.h"
#include "session/function_site.h"
#include "session/site_set.h"
#include "task/task_table.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/thread.h"

#define NULL_FLAGS (PROBESTAT_ROW_NULL(PROBESTAT_MAX_KEYS) - 1)

/* A session has no rows before PS_TARGETED. */
static bool has_rows(const struct ps_session *session)
{
	return session->groups.sum;
}

static struct ps_group *find_base_group(struct ps_session *session, const struct ps_probe *probe)
{
	const struct ps_key key = { .probe = probe->index };

	return has_rows(session) ? ps_groups_find(&session->groups, &key) : NULL;
}

static struct ps_probe_counts read_probe_counts(const struct ps_probe *probe)
{
	return (struct ps_probe_counts){
		.lost = atomic64_read(&probe->lost),
		.timeouts = atomic64_read(&probe->timeouts),
		.kernel_hits = atomic64_read(&probe->kernel_hits),
		.missed = atomic64_read(&probe->missed),
		.interrupts = atomic64_read(&probe->interrupts),
		.filtered = atomic64_read(&probe->filtered),
	};
}

int ps_end_interval(struct ps_session *session)
{
	struct ps_thread *thread;
	u32 i;

	if (!(session->config.flags & PROBESTAT_CONFIG_INTERVALS))
		return -EINVAL;
	ps_tasks_flush();
	ps_function_sites_collect(session);
	mutex_lock(&session->threads.lock);
	ps_groups_end_interval(&session->groups, NULL);
	list_for_each_entry(thread, &session->threads.list, node)
		ps_groups_end_interval(&session->groups, &thread->table);
	mutex_unlock(&session->threads.lock);

	for (i = 0; i < session->nr_probes; i++) {
		struct ps_probe *probe = session->probes[i];

		probe->interval_start = probe->interval_end;
		probe->interval_end = read_probe_counts(probe);
		ps_slowest_end_interval(&probe->slowest, &session->budget);
	}
	return 0;
}

/* @flags, here and below, are PS_SUM_*. */
static void add_group(struct ps_session *session, const struct ps_group *group, unsigned int flags)
{
	mutex_lock(&session->threads.lock);
	ps_groups_add_to_sum(&session->groups, group, flags);
	mutex_unlock(&session->threads.lock);
}

/* Adds the groups of @probe that have @key_flags: PS_KEY_GROUP or PS_KEY_NODE. */
static void add_groups(struct ps_session *session, const struct ps_probe *probe, u32 key_flags,
		       unsigned int flags)
{
	const struct ps_key first = { .probe = probe->index, .flags = key_flags };
	const struct ps_group *group;

	for (group = ps_groups_seek(&session->groups, &first); group;
	     group = ps_groups_next(&session->groups, group))
		add_group(session, group, flags);
}

/* Adds the hits of @probe that no thread has counted. */
static void add_probe_counts(struct ps_session *session, const struct ps_probe *probe,
			     unsigned int flags)
{
	struct ps_probe_counts start = {}, end = read_probe_counts(probe);
	struct ps_row *sum = session->groups.sum;
	u64 lost, timeouts, kernel_hits, missed, interrupts;

	if (flags & PS_SUM_LAST_INTERVAL) {
		start = probe->interval_start;
		end = probe->interval_end;
	}
	lost = end.lost - start.lost;
	timeouts = end.timeouts - start.timeouts;
	kernel_hits = end.kernel_hits - start.kernel_hits;
	missed = end.missed - start.missed;
	interrupts = end.interrupts - start.interrupts;
	sum->hits += lost + timeouts + kernel_hits + missed + interrupts;
	sum->outcomes[PROBESTAT_MISSED] += missed;
	sum->outcomes[PROBESTAT_INTERRUPT] += interrupts;
	sum->outcomes[PROBESTAT_TIMEOUT] += timeouts;
	sum->outcomes[PROBESTAT_NO_MEMORY] += lost;
	sum->outcomes[session->nr_counters ? PROBESTAT_NO_COUNTER : PS_MEASURED] += kernel_hits;
	sum->filtered += end.filtered - start.filtered;
}

/* Adds the hits of @probe that have no key values. */
static void add_base(struct ps_session *session, const struct ps_probe *probe, unsigned int flags)
{
	const struct ps_group *group = find_base_group(session, probe);

	if (group)
		add_group(session, group, flags);
	add_groups(session, probe, PS_KEY_NODE, flags);
	add_probe_counts(session, probe, flags);
}

static void add_probe(struct ps_session *session, const struct ps_probe *probe, unsigned int flags)
{
	add_groups(session, probe, PS_KEY_GROUP, flags);
	add_base(session, probe, flags);
}

/*
 * The hits of @sum that have no outcome are open spans, which count as ps_record_drop() would count
 * them.  Their number is negative in an interval that ends with fewer than it began with.
 */
static void count_open_spans(struct ps_row *sum, const struct ps_probe *probe)
{
	u64 *dropped = &sum->outcomes[READ_ONCE(probe->is_done) ? PROBESTAT_MAX_CALLS :
								  PROBESTAT_UNFINISHED];
	u64 closed = 0, open;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sum->outcomes); i++)
		closed += sum->outcomes[i];
	open = probe->kind == PROBESTAT_PROBE_SPAN ? sum->hits - closed : 0;
	if ((s64)(*dropped + open) < 0)
		open = -*dropped;
	*dropped += open;
	sum->hits = closed + open;
}

/* The sums of spans are signed until all rows have been added.  Those of points are unsigned. */
static void clamp_sums(struct ps_session *session, const struct ps_probe *probe)
{
	unsigned int i;

	for (i = 0; i < session->nr_counters && probe->kind == PROBESTAT_PROBE_SPAN; i++) {
		struct probestat_summary *stats = &session->groups.sum->summaries[i].stats;

		stats->sum = max_t(s64, stats->sum, 0);
		stats->self = max_t(s64, stats->self, 0);
		stats->total = max_t(s64, stats->total, 0);
	}
}

/*
 * Returns the sum of all groups of @probe over the whole run, NULL if the session has no rows yet,
 * or an ERR_PTR().  The result is valid until the next call, or until control.lock is released.
 */
const struct ps_row *ps_sum_probe_rows(struct ps_session *session, const struct ps_probe *probe)
{
	int err;

	lockdep_assert_held(&session->control.lock);
	if (!has_rows(session))
		return NULL;
	ps_groups_clear_sum(&session->groups);
	err = ps_groups_add_history_to_sum(&session->groups, probe->index);
	if (err)
		return ERR_PTR(err);
	add_probe(session, probe, 0);
	count_open_spans(session->groups.sum, probe);
	clamp_sums(session, probe);
	return session->groups.sum;
}

/**
 * struct writer - writes items to a user buffer
 * @session: the source of the items
 * @sum_flags: PS_SUM_*
 * @buffer: the destination
 * @capacity: its size in bytes
 * @length: the size of all items so far, including those that did not fit
 * @committed: @length at the last successful commit_items()
 * @faulted: copy_to_user() has failed
 */
struct writer {
	struct ps_session *session;
	unsigned int sum_flags;
	u8 __user *buffer;
	u64 capacity;
	u64 length;
	u64 committed;
	bool faulted;
};

static struct writer create_writer(struct ps_session *session, u64 buffer, u64 length)
{
	return (struct writer){
		.session = session,
		.sum_flags = session->groups.has_intervals ? PS_SUM_LAST_INTERVAL : 0,
		.buffer = u64_to_user_ptr(buffer),
		.capacity = length,
	};
}

static void put_at(struct writer *writer, u64 position, const void *data, size_t size)
{
	if (position + size <= writer->capacity && !writer->faulted)
		writer->faulted = copy_to_user(writer->buffer + position, data, size);
}

static void put_bytes(struct writer *writer, const void *data, size_t size)
{
	put_at(writer, writer->length, data, size);
	writer->length += size;
}

/* Returns -EMSGSIZE if the items since the last call did not fit. */
static int commit_items(struct writer *writer)
{
	cond_resched();
	if (writer->faulted)
		return -EFAULT;
	if (writer->length > writer->capacity)
		return -EMSGSIZE;
	writer->committed = writer->length;
	return fatal_signal_pending(current) ? -EINTR : 0;
}

/* A bit for each probe whose code a target has mapped, for bitmap_free(); or NULL. */
static unsigned long *find_mapped_probes(struct ps_session *session)
{
	unsigned long *mapped = bitmap_zalloc(session->nr_probes + 1, GFP_KERNEL);

	if (mapped)
		ps_site_sets_find_mapped(session, mapped);
	return mapped;
}

static void put_status(struct writer *writer, const struct ps_probe *probe,
		       const unsigned long *mapped)
{
	struct probestat_probe_status status = {
		.item = { PROBESTAT_ITEM_PROBE, sizeof(status) },
		.probe = probe->index,
		.flags = atomic_read(&probe->incomplete_flags),
		.error = -probe->error,
		.kprobes = probe->kprobe_kinds,
		.error_offset = probe->error_offset,
	};

	if (test_bit(probe->index, mapped) || probe->kind >= PROBESTAT_PROBE_BEGIN ||
	    find_base_group(writer->session, probe))
		status.flags |= PROBESTAT_STATUS_MAPPED;
	if (READ_ONCE(probe->is_done))
		status.flags |= PROBESTAT_STATUS_DONE;
	put_bytes(writer, &status, sizeof(status));
}

static void put_strings(struct writer *writer, const struct ps_group *group)
{
	const unsigned long mask = group->text_mask;
	const char *text = group->texts;
	const u64 zero = 0;
	unsigned int i;

	for_each_set_bit(i, &mask, PROBESTAT_MAX_KEYS) {
		size_t length = strlen(text), padding = sizeof(zero) - length % sizeof(zero);
		const struct probestat_string string = {
			.item = { PROBESTAT_ITEM_STRING, sizeof(string) + length + padding },
			.key = group->key.values[i],
		};

		put_bytes(writer, &string, sizeof(string));
		put_bytes(writer, text, length);
		put_bytes(writer, &zero, padding);
		text += length + 1;
	}
}

static void put_summary(struct writer *writer, const struct ps_summary *summary)
{
	struct probestat_summary stats = summary->stats;
	const u64 *count = summary->buckets;
	u64 start = writer->length, rest;
	unsigned int i;

	writer->length += sizeof(stats);
	for (rest = summary->bucket_groups; rest; rest &= rest - 1) {
		for (i = 0; i < PS_BUCKET_GROUP_SIZE; i++, count++) {
			struct probestat_bucket bucket;

			if (!*count)
				continue;
			bucket = (struct probestat_bucket){
				.index = __ffs64(rest) * PS_BUCKET_GROUP_SIZE + i,
				.count = *count,
			};
			put_bytes(writer, &bucket, sizeof(bucket));
			stats.nr_buckets++;
		}
	}
	/* An empty summary has its initial minimum. */
	if (stats.min > stats.max)
		stats.min = 0;
	put_at(writer, start, &stats, sizeof(stats));
}

/* Writes the sum as the row @id, after the strings of @group unless that is NULL. */
static void put_sum(struct writer *writer, const struct probestat_row_id *id,
		    const struct ps_group *group)
{
	struct probestat_row head = {
		.item.type = PROBESTAT_ITEM_ROW,
		.probe = id->probe,
		.flags = id->flags,
	};
	struct ps_session *session = writer->session;
	struct ps_row *sum = session->groups.sum;
	unsigned int i;
	u64 start;

	count_open_spans(sum, session->probes[id->probe]);
	clamp_sums(session, session->probes[id->probe]);
	/* A node may be needed as a parent. */
	if (!sum->hits && id->flags != PROBESTAT_ROW_NODE)
		return;
	if (group)
		put_strings(writer, group);
	head.hits = sum->hits;
	head.measured = sum->outcomes[PS_MEASURED];
	memcpy(head.keys, id->keys, sizeof(head.keys));
	memcpy(head.unmeasured, sum->outcomes, PROBESTAT_NR_REASONS * sizeof(u64));

	start = writer->length;
	writer->length += sizeof(head);
	for (i = 0; i < session->nr_counters + ps_count_var_summaries(session->probes[id->probe]);
	     i++)
		put_summary(writer, &sum->summaries[i]);
	put_bytes(writer, &sum->traps, sizeof(sum->traps));
	head.item.size = writer->length - start;
	put_at(writer, start, &head, sizeof(head));
}

/* The sum must include the base group of @probe. */
static void put_filtered(struct writer *writer, const struct ps_probe *probe)
{
	const struct probestat_filtered filtered = {
		.item = { PROBESTAT_ITEM_FILTERED, sizeof(filtered) },
		.probe = probe->index,
		.count = writer->session->groups.sum->filtered,
	};

	if (filtered.count)
		put_bytes(writer, &filtered, sizeof(filtered));
}

static struct probestat_row_id get_group_id(const struct ps_group *group)
{
	struct probestat_row_id id = { group->key.probe, group->key.flags & ~PS_KEY_GROUP };

	memcpy(id.keys, group->key.values, sizeof(id.keys));
	return id;
}

static struct probestat_row_id get_base_id(const struct ps_session *session,
					   const struct ps_probe *probe)
{
	return (struct probestat_row_id){ probe->index,
					  session->config.keys[0] ? PROBESTAT_ROW_OVERFLOW : 0 };
}

/* Sets @key from the caller's @id. */
static int parse_id(const struct ps_session *session, const struct probestat_row_id *id,
		    struct ps_key *key)
{
	u32 node_flag = session->groups.has_call_tree ? PROBESTAT_ROW_NODE : 0;

	if (id->probe >= session->nr_probes ||
	    id->flags & ~(NULL_FLAGS | PROBESTAT_ROW_OVERFLOW | node_flag))
		return -EINVAL;
	*key = (struct ps_key){ .probe = array_index_nospec(id->probe, session->nr_probes) };
	if (session->config.keys[0] &&
	    !(id->flags & (PROBESTAT_ROW_OVERFLOW | PROBESTAT_ROW_NODE))) {
		key->flags = id->flags | PS_KEY_GROUP;
		memcpy(key->values, id->keys, sizeof(key->values));
	}
	return 0;
}

static bool has_key_values(const struct ps_group *group, const struct ps_key *key)
{
	return group && group->key.flags == key->flags &&
	       !memcmp(group->key.values, key->values, sizeof(key->values));
}

/*
 * Writes the row for the key values of @first, which the groups after it have too if they differ
 * only in their nodes.  Returns the probe's next group with other values, or NULL.
 */
static const struct ps_group *put_group(struct writer *writer, const struct ps_group *first,
					bool with_strings)
{
	const struct probestat_row_id id = get_group_id(first);
	struct ps_groups *groups = &writer->session->groups;
	const struct ps_group *group;

	ps_groups_clear_sum(groups);
	for (group = first; has_key_values(group, &first->key);
	     group = ps_groups_next(groups, group))
		add_group(writer->session, group, writer->sum_flags);
	put_sum(writer, &id, with_strings ? first : NULL);
	return group;
}

/* Writes the node of @probe under @parent_id, if there is one; the overflow node for 0. */
static void put_node(struct writer *writer, const struct ps_probe *probe, u64 parent_id)
{
	const struct ps_key key = {
		.probe = probe->index,
		.flags = parent_id ? PS_KEY_NODE : 0,
		.parent_id = parent_id,
	};
	struct probestat_row_id id = { probe->index, PROBESTAT_ROW_NODE, { parent_id } };
	struct ps_session *session = writer->session;
	const struct ps_group *group = ps_groups_find(&session->groups, &key);

	if (probe->kind != PROBESTAT_PROBE_SPAN || (parent_id && !group))
		return;
	ps_groups_clear_sum(&session->groups);
	if (parent_id) {
		id.keys[1] = ps_get_node_id(group);
	} else {
		id.flags |= PROBESTAT_ROW_OVERFLOW;
		add_probe_counts(session, probe, writer->sum_flags);
	}
	for (; group; group = ps_groups_next_in_node(group))
		add_group(session, group, writer->sum_flags);
	put_sum(writer, &id, NULL);
}

static void put_base(struct writer *writer, const struct ps_probe *probe)
{
	const struct probestat_row_id id = get_base_id(writer->session, probe);

	ps_groups_clear_sum(&writer->session->groups);
	add_base(writer->session, probe, writer->sum_flags);
	put_sum(writer, &id, NULL);
}

/* Groups that are created meanwhile are left out, so that every row has its strings. */
static void put_all_rows(struct writer *writer)
{
	struct ps_session *session = writer->session;
	u32 nr_groups = READ_ONCE(session->groups.nr_groups);
	struct ps_key key = { .flags = PS_KEY_GROUP };
	const struct ps_group *group;

	/* Pairs with the barrier in write_seqlock(): searches find those @nr_groups groups. */
	smp_rmb();
	for (key.probe = 0; nr_groups && key.probe < session->nr_probes; key.probe++) {
		for (group = ps_groups_seek(&session->groups, &key); group;
		     group = ps_groups_next(&session->groups, group))
			if (group->serial < nr_groups)
				put_strings(writer, group);
	}
	for (key.probe = 0; key.probe < session->nr_probes; key.probe++) {
		for (group = ps_groups_seek(&session->groups, &key); group;)
			group = group->serial < nr_groups ? put_group(writer, group, false) :
							    ps_groups_next(&session->groups, group);
		put_base(writer, session->probes[key.probe]);
		put_filtered(writer, session->probes[key.probe]);
		cond_resched();
	}
}

int ps_export_stats(struct ps_session *session, struct probestat_stats *args)
{
	struct writer writer = create_writer(session, args->buffer, args->length);
	unsigned long *mapped;
	u32 i;

	if (args->flags)
		return -EOPNOTSUPP;
	ps_tasks_flush();
	ps_function_sites_collect(session);
	mapped = find_mapped_probes(session);
	if (!mapped)
		return -ENOMEM;
	for (i = 0; i < session->nr_probes; i++) {
		put_status(&writer, session->probes[i], mapped);
		cond_resched();
	}
	bitmap_free(mapped);
	if (has_rows(session))
		put_all_rows(&writer);

	args->out_length = writer.length;
	return commit_items(&writer);
}

static int export_statuses(struct writer *writer, struct probestat_row_id *next)
{
	struct ps_session *session = writer->session;
	unsigned long *mapped;
	int err = 0;

	if (!next->probe) {
		ps_tasks_flush();
		ps_function_sites_collect(session);
	}
	mapped = find_mapped_probes(session);
	if (!mapped)
		return -ENOMEM;
	for (; next->probe < session->nr_probes; next->probe++) {
		put_status(writer,
			   session->probes[array_index_nospec(next->probe, session->nr_probes)],
			   mapped);
		err = commit_items(writer);
		if (err)
			break;
	}
	bitmap_free(mapped);
	return err;
}

static int export_totals(struct writer *writer, struct probestat_row_id *next)
{
	struct ps_session *session = writer->session;
	int err;

	if (!next->probe)
		ps_function_sites_collect(session);
	for (; next->probe < session->nr_probes; next->probe++) {
		const struct ps_probe *probe =
			session->probes[array_index_nospec(next->probe, session->nr_probes)];
		const struct probestat_row_id id = { .probe = probe->index };

		ps_groups_clear_sum(&session->groups);
		add_probe(session, probe, writer->sum_flags);
		put_sum(writer, &id, NULL);
		put_filtered(writer, probe);
		err = commit_items(writer);
		if (err)
			return err;
	}
	return 0;
}

static int export_groups(struct writer *writer, struct probestat_row_id *next)
{
	struct ps_session *session = writer->session;
	const struct ps_group *group;
	struct ps_key key;
	int err = parse_id(session, next, &key);

	if (err)
		return err;
	/* Without flags, key is that of the base group, which put_base() writes. */
	for (group = key.flags ? ps_groups_seek(&session->groups, &key) : NULL; group;) {
		*next = get_group_id(group);
		group = put_group(writer, group, true);
		err = commit_items(writer);
		if (err)
			return err;
	}
	*next = get_base_id(session, session->probes[key.probe]);
	put_base(writer, session->probes[key.probe]);
	return commit_items(writer);
}

static int export_nodes(struct writer *writer, struct probestat_row_id *next)
{
	struct ps_session *session = writer->session;
	int err;

	while (next->probe < session->nr_probes) {
		const struct ps_key following = {
			.probe = array_index_nospec(next->probe, session->nr_probes),
			.flags = PS_KEY_NODE,
			.parent_id = min_t(u64, next->keys[0], U32_MAX) + 1,
		};
		const struct ps_group *group;

		put_node(writer, session->probes[following.probe], next->keys[0]);
		err = commit_items(writer);
		if (err)
			return err;
		group = ps_groups_seek(&session->groups, &following);
		next->keys[0] = group ? group->key.parent_id : 0;
		next->probe += !group;
	}
	return 0;
}

static int export_listed(struct writer *writer, struct probestat_array *ids)
{
	struct ps_session *session = writer->session;
	const struct ps_group *group;
	struct probestat_row_id id;
	struct ps_key key;
	int err;

	if (ids->count && (ids->stride < sizeof(id) || ids->stride > PAGE_SIZE))
		return -EINVAL;
	for (; ids->count; ids->count--, ids->address += ids->stride) {
		err = ps_copy_user_struct(&id, sizeof(id), u64_to_user_ptr(ids->address),
					  ids->stride);
		err = err ?: parse_id(session, &id, &key);
		if (err)
			return err;
		group = key.flags ? ps_groups_seek(&session->groups, &key) : NULL;
		if (id.flags & PROBESTAT_ROW_NODE)
			put_node(writer, session->probes[key.probe], id.keys[0]);
		else if (has_key_values(group, &key))
			put_group(writer, group, true);
		else if (!key.flags)
			put_base(writer, session->probes[key.probe]);
		err = commit_items(writer);
		if (err)
			return err;
	}
	return 0;
}

static void put_slow_call(struct writer *writer, struct ps_slow_call *call)
{
	const struct probestat_hit *record = ps_slow_call_get_record(call);
	struct probestat_item item = record->item;
	u64 start = writer->length;

	put_bytes(writer, record, item.size);
	if (call->stack)
		put_bytes(writer, call->stack, probestat_stack_size(call->stack));
	item.size = writer->length - start;
	put_at(writer, start, &item, sizeof(item));
}

/* @cursor has the value and the sequence number of the last call that was written. */
static int put_slow_calls(struct writer *writer, struct ps_probe *probe, u64 *cursor)
{
	const struct ps_call_set *set = writer->sum_flags & PS_SUM_LAST_INTERVAL ?
						&probe->slowest.finished :
						&probe->slowest.active;
	struct probestat_slowest_lost lost = {
		.item = { PROBESTAT_ITEM_SLOWEST_LOST, sizeof(lost) },
		.probe = probe->index,
	};
	struct ps_slow_call *call;
	int err;

	while ((call = ps_slowest_get_next(&probe->slowest, set, cursor[0], cursor[1],
					   &lost.count))) {
		put_slow_call(writer, call);
		err = commit_items(writer);
		if (!err) {
			cursor[0] = call->value;
			cursor[1] = call->sequence;
		}
		ps_slow_call_put(call, &writer->session->budget);
		if (err)
			return err;
	}
	if (lost.count)
		put_bytes(writer, &lost, sizeof(lost));
	return commit_items(writer);
}

static int export_slowest(struct writer *writer, struct probestat_row_id *next)
{
	struct ps_session *session = writer->session;
	int err;

	for (; next->probe < session->nr_probes; next->probe++, next->keys[1] = 0) {
		struct ps_probe *probe =
			session->probes[array_index_nospec(next->probe, session->nr_probes)];

		err = put_slow_calls(writer, probe, next->keys);
		if (err)
			return err;
	}
	return 0;
}

int ps_export_rows(struct ps_session *session, struct probestat_rows *args)
{
	struct writer writer = create_writer(session, args->buffer, args->length);
	int err;

	if (args->flags & ~PROBESTAT_ROWS_NO_BUCKETS)
		return -EOPNOTSUPP;
	if (args->kind > PROBESTAT_ROWS_SLOWEST ||
	    (args->kind == PROBESTAT_ROWS_NODES &&
	     !(session->config.flags & PROBESTAT_CONFIG_TREE)))
		return -EINVAL;
	if (args->flags & PROBESTAT_ROWS_NO_BUCKETS)
		writer.sum_flags |= PS_SUM_NO_BUCKETS;

	if (args->kind == PROBESTAT_ROWS_STATUSES)
		err = export_statuses(&writer, &args->next);
	else if (!has_rows(session))
		err = 0;
	else if (args->kind == PROBESTAT_ROWS_TOTALS)
		err = export_totals(&writer, &args->next);
	else if (args->kind == PROBESTAT_ROWS_SLOWEST)
		err = export_slowest(&writer, &args->next);
	else if (args->kind == PROBESTAT_ROWS_GROUPS)
		err = export_groups(&writer, &args->next);
	else if (args->kind == PROBESTAT_ROWS_NODES)
		err = export_nodes(&writer, &args->next);
	else
		err = export_listed(&writer, &args->ids);

	args->out_groups = READ_ONCE(session->groups.nr_groups);
	args->out_more = err == -EMSGSIZE;
	args->out_length = writer.committed ?: writer.length;
	return args->out_more && writer.committed ? 0 : err;
}
