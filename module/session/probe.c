// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>

#include "lib/fetch.h"
#include "lib/user_array.h"
#include "probe.h"
#include "types/probe.h"
#include "types/session.h"

static int set_layout(struct ps_layout *layout, const struct probestat_probe *def)
{
	unsigned int i;

	if (def->nr_vars > PROBESTAT_MAX_VARS)
		return -EINVAL;
	if (def->summed_vars >> def->nr_vars || def->signed_vars & ~def->summed_vars)
		return -EINVAL;
	layout->nr_vars = def->nr_vars;
	for (i = 0; i < PROBESTAT_MAX_VARS; i++) {
		u16 size = def->string_size[i];

		if (size % sizeof(u64) || size > (i < def->nr_vars ? PROBESTAT_MAX_STRING : 0))
			return -EINVAL;
		if (size && def->summed_vars & BIT(i))
			return -EINVAL;
		if (i >= def->nr_vars)
			continue;
		layout->word[i] = layout->nr_words;
		layout->string_size[i] = size;
		layout->nr_words += size / sizeof(u64) ?: 1;
	}
	return 0;
}

static struct ps_program copy_program(struct probestat_fetch *to, struct probestat_program slice,
				      const struct probestat_fetch *fetch)
{
	memcpy(to, fetch + slice.first, slice.count * sizeof(*to));
	return (struct ps_program){ to, slice.count };
}

static struct ps_probe *create_probe(const struct ps_session *session,
				     const struct probestat_probe *def,
				     const struct probestat_fetch *fetch, u32 nr_fetch)
{
	struct probestat_fetch *code;
	struct ps_probe *probe;
	int err;

	if (def->flags & ~(PROBESTAT_PROBE_LATE_FILTER | PROBESTAT_PROBE_SHARED_TOTAL))
		return ERR_PTR(-EOPNOTSUPP);
	if (def->kind > PROBESTAT_PROBE_END || !memchr(def->name, 0, sizeof(def->name)) ||
	    !ps_program_fits(def->filter, nr_fetch) || !ps_program_fits(def->retval, nr_fetch))
		return ERR_PTR(-EINVAL);

	probe = kzalloc(sizeof(*probe) + (def->filter.count + def->retval.count) * sizeof(*code),
			GFP_KERNEL_ACCOUNT);
	if (!probe)
		return ERR_PTR(-ENOMEM);
	code = (struct probestat_fetch *)(probe + 1);
	probe->filter = copy_program(code, def->filter, fetch);
	probe->retval = copy_program(code + def->filter.count, def->retval, fetch);
	probe->kind = def->kind;
	atomic64_set(&probe->window.deadline, S64_MAX);
	probe->late_filter = def->flags & PROBESTAT_PROBE_LATE_FILTER;
	probe->shares_total = def->flags & PROBESTAT_PROBE_SHARED_TOTAL;
	probe->has_programs = def->nr_vars || def->filter.count;
	probe->has_simple_end = def->kind == PROBESTAT_PROBE_SPAN && !probe->late_filter &&
				!def->retval.count && !def->summed_vars;
	probe->summed_vars = def->summed_vars;
	probe->signed_vars = def->signed_vars;
	memcpy(probe->name, def->name, sizeof(probe->name));
	ps_slowest_init(&probe->slowest,
			def->kind == PROBESTAT_PROBE_SPAN ? session->config.slowest : 0);

	err = set_layout(&probe->layout, def);
	/* The first target fixes the size of a row. */
	if (!err && session->control.state >= PS_TARGETED &&
	    ps_count_var_summaries(probe) > session->nr_var_summaries)
		err = -EBUSY;
	if (!err)
		err = ps_fetch_check(&probe->filter, &probe->layout, session->nr_counters, true);
	if (!err)
		err = ps_fetch_check(&probe->retval, &probe->layout, session->nr_counters, false);
	if (err) {
		kfree(probe);
		return ERR_PTR(err);
	}
	return probe;
}

static int reserve_probes(struct ps_session *session, u32 count)
{
	u32 capacity = max(session->nr_probes + count, 2 * session->control.probe_capacity);
	struct ps_probe **probes;

	if (session->nr_probes + count <= session->control.probe_capacity)
		return 0;
	probes = kvcalloc(capacity, sizeof(*probes), GFP_KERNEL_ACCOUNT);
	if (!probes)
		return -ENOMEM;
	if (session->probes)
		memcpy(probes, session->probes, session->nr_probes * sizeof(*probes));
	kvfree(session->probes);
	session->probes = probes;
	session->control.probe_capacity = capacity;
	return 0;
}

static void share_total(struct ps_probe *previous, struct ps_probe *probe)
{
	if (!previous->total_owner)
		previous->total_owner = previous;
	probe->total_owner = previous->total_owner;
}

static int add_probes(struct ps_session *session, const struct probestat_probe *defs, u32 count,
		      const struct probestat_fetch *fetch, u32 nr_fetch)
{
	struct ps_probe **added, *probe;
	u32 i;

	if (reserve_probes(session, count))
		return -ENOMEM;
	added = session->probes + session->nr_probes;
	for (i = 0; i < count; i++) {
		probe = create_probe(session, &defs[i], fetch, nr_fetch);
		if (IS_ERR(probe)) {
			while (i--)
				kfree(added[i]);
			return PTR_ERR(probe);
		}
		added[i] = probe;
		cond_resched();
	}

	for (i = 0; i < count; i++) {
		probe = added[i];
		probe->index = session->nr_probes++;
		if (probe->shares_total && probe->index)
			share_total(session->probes[probe->index - 1], probe);
		session->nr_words = max_t(unsigned int, session->nr_words, probe->layout.nr_words);
		session->nr_var_summaries = max(session->nr_var_summaries,
						ps_count_var_summaries(probe));
		if (probe->kind == PROBESTAT_PROBE_SPAN)
			atomic_inc(&session->windows.live_span_probes);
		if (probe->kind >= PROBESTAT_PROBE_BEGIN)
			list_add_tail(&probe->node, &session->lifetime_probes);
	}
	return 0;
}

int ps_probes_add(struct ps_session *session, const struct probestat_probes *args)
{
	struct probestat_fetch *fetch;
	struct probestat_probe *defs;
	int err;

	if (args->reserved)
		return -EINVAL;
	err = ps_session_prepare(session, PS_TARGETED);
	if (err)
		return err;

	defs = ps_copy_user_array(&args->probes, sizeof(*defs),
				  PROBESTAT_MAX_PROBES - session->nr_probes);
	if (IS_ERR(defs))
		return PTR_ERR(defs);
	fetch = ps_copy_user_array(&args->fetch, sizeof(*fetch), PROBESTAT_MAX_ACTIONS);
	err = PTR_ERR_OR_ZERO(fetch);
	if (!err) {
		err = add_probes(session, defs, args->probes.count, fetch, args->fetch.count);
		kvfree(fetch);
	}
	kvfree(defs);
	return err;
}

void ps_probes_free(struct ps_session *session)
{
	while (session->nr_probes) {
		struct ps_probe *probe = session->probes[--session->nr_probes];

		ps_slowest_destroy(&probe->slowest, &session->budget);
		kfree(probe);
	}
	kvfree(session->probes);
}
