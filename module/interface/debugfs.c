// SPDX-License-Identifier: GPL-2.0
/*
 * Each file is a table with a header line that starts with '#'.  Fields are split by spaces and
 * hold none.  A value that is not known is '-'.
 */
#include <linux/capability.h>
#include <linux/ctype.h>
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "counter/cpu_counters.h"
#include "debugfs.h"
#include "export.h"
#include "lib/histogram.h"
#include "lib/row_table.h"
#include "session/thread_lifecycle.h"
#include "session/function_site.h"
#include "session/totals.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/task.h"
#include "types/thread.h"

static struct dentry *root;

/* Names come from users and binaries, so all but visible ASCII is written in octal. */
static void put_name(struct seq_file *seq, const char *name)
{
	seq_puts(seq, *name ? " " : " -");
	for (; *name; name++) {
		if (isascii(*name) && isgraph(*name) && *name != '\\')
			seq_putc(seq, *name);
		else
			seq_printf(seq, "\\%03o", (u8)*name);
	}
}

static void put_value(struct seq_file *seq, u64 value, bool known)
{
	if (known)
		seq_put_decimal_ull(seq, " ", value);
	else
		seq_puts(seq, " -");
}

static void put_header(struct seq_file *seq, const struct ps_session *session, const char *start,
		       unsigned long counters)
{
	unsigned int i;

	seq_puts(seq, start);
	for_each_set_bit(i, &counters, PROBESTAT_MAX_COUNTERS)
		put_name(seq, session->counters[i].def.name);
	seq_putc(seq, '\n');
}

static void put_values(struct seq_file *seq, const u64 *values, unsigned long counters,
		       unsigned long invalid_mask)
{
	unsigned int i;

	for_each_set_bit(i, &counters, PROBESTAT_MAX_COUNTERS)
		put_value(seq, values[i], !(invalid_mask & BIT(i)));
	seq_putc(seq, '\n');
}

static int show_counters(struct seq_file *seq, struct ps_session *session)
{
	u64 values[PROBESTAT_MAX_COUNTERS];
	unsigned long invalid_mask = ps_session_get_totals(session, values);
	unsigned int i;

	seq_puts(seq, "#counter name scope type config errno total\n");
	for (i = 0; i < session->nr_counters; i++) {
		const struct probestat_counter *def = &session->counters[i].def;

		seq_printf(seq, "%u", i);
		put_name(seq, def->name);
		seq_printf(seq, " %s %u %#llx %d",
			   def->flags & PROBESTAT_COUNTER_PER_CPU ? "cpu" : "thread",
			   def->events[0].type, def->events[0].config,
			   -READ_ONCE(session->counters[i].error));
		put_values(seq, values, BIT(i), invalid_mask);
	}
	return 0;
}

static int show_threads(struct seq_file *seq, struct ps_session *session)
{
	struct ps_thread *thread;

	put_header(seq, session, "#tid pid comm", session->thread_counters);
	mutex_lock(&session->threads.lock);
	list_for_each_entry(thread, &session->threads.list, node) {
		u64 values[PROBESTAT_MAX_COUNTERS] = {};
		char comm[TASK_COMM_LEN];

		get_task_comm(comm, thread->task->tsk);
		/* An exec may be changing the tid; either will do. */
		seq_printf(seq, "%u %u", data_race(thread->tid), thread->pid);
		put_name(seq, comm);
		put_values(seq, values, session->thread_counters,
			   ps_thread_add_totals(thread, values));
	}
	mutex_unlock(&session->threads.lock);
	return 0;
}

static int show_cpus(struct seq_file *seq, struct ps_session *session)
{
	unsigned int cpu;

	put_header(seq, session, "#cpu", session->cpu_counters);
	for_each_online_cpu(cpu) {
		u64 values[PROBESTAT_MAX_COUNTERS] = {};

		seq_printf(seq, "%u", cpu);
		put_values(seq, values, session->cpu_counters,
			   ps_cpu_add_totals(session, cpu, values));
	}
	return 0;
}

static const char *get_state_name(const struct ps_probe *probe)
{
	if (probe->error)
		return "refused";
	if (READ_ONCE(probe->is_done))
		return "done";
	if (!ps_probe_is_enabled(probe))
		return "off";
	return atomic_read(&probe->incomplete_flags) ? "incomplete" : "on";
}

/* One line, for counter @index.  @row is NULL if the session has no rows yet. */
static void put_probe(struct seq_file *seq, const struct ps_session *session,
		      const struct ps_probe *probe, const struct ps_row *row, unsigned int index)
{
	u64 hits = row ? row->hits : 0, measured = row ? row->outcomes[PS_MEASURED] : 0;
	static const struct ps_summary empty;
	bool known = measured && index < session->nr_counters;
	const struct ps_summary *summary = known ? &row->summaries[index] : &empty;

	seq_printf(seq, "%u", probe->index);
	put_name(seq, probe->name);
	seq_printf(seq, " %s %llu %llu %llu", get_state_name(probe), hits, measured,
		   hits - measured);
	put_name(seq, index < session->nr_counters ? session->counters[index].def.name : "");
	put_value(seq, summary->stats.sum, known);
	put_value(seq, summary->stats.self, known);
	put_value(seq, summary->stats.min, known);
	put_value(seq, ps_summary_get_percentile(summary, measured, 50), known);
	put_value(seq, ps_summary_get_percentile(summary, measured, 99), known);
	put_value(seq, summary->stats.max, known);
	seq_put_decimal_ull(seq, " ", row ? row->filtered : 0);
	seq_putc(seq, '\n');
}

/* debugfs_remove() waits for file operations, so the session stays valid during each. */
static int lock_session(struct ps_session *session)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	return mutex_lock_interruptible(&session->control.lock) ? -ERESTARTSYS : 0;
}

static int show_locked(struct seq_file *seq, int (*print)(struct seq_file *, struct ps_session *))
{
	struct ps_session *session = seq->private;
	int err = lock_session(session);

	if (err)
		return err;
	err = print(seq, session);
	mutex_unlock(&session->control.lock);
	return err;
}

static int counters_show(struct seq_file *seq, void *unused)
{
	return show_locked(seq, show_counters);
}
DEFINE_SHOW_ATTRIBUTE(counters);

static int threads_show(struct seq_file *seq, void *unused)
{
	return show_locked(seq, show_threads);
}
DEFINE_SHOW_ATTRIBUTE(threads);

static int cpus_show(struct seq_file *seq, void *unused)
{
	return show_locked(seq, show_cpus);
}
DEFINE_SHOW_ATTRIBUTE(cpus);

/* Position 0 is the header, and position n is probe n - 1. */
static void *get_probe_at(struct ps_session *session, loff_t position)
{
	if (!position)
		return SEQ_START_TOKEN;
	return position <= session->nr_probes ? session->probes[position - 1] : NULL;
}

static void *probes_start(struct seq_file *seq, loff_t *position)
{
	int err = lock_session(seq->private);

	if (!err && !*position)
		ps_function_sites_collect(seq->private);
	return err ? ERR_PTR(err) : get_probe_at(seq->private, *position);
}

static void *probes_next(struct seq_file *seq, void *item, loff_t *position)
{
	return get_probe_at(seq->private, ++*position);
}

static void probes_stop(struct seq_file *seq, void *item)
{
	struct ps_session *session = seq->private;

	if (!IS_ERR(item))
		mutex_unlock(&session->control.lock);
}

static int probes_show(struct seq_file *seq, void *item)
{
	struct ps_session *session = seq->private;
	const struct ps_row *row;
	unsigned int index;

	if (item == SEQ_START_TOKEN) {
		seq_puts(seq, "#probe name state hits measured unmeasured ");
		seq_puts(seq, "counter sum self min p50 p99 max filtered\n");
		return 0;
	}
	row = ps_sum_probe_rows(session, item);
	if (IS_ERR(row))
		return PTR_ERR(row);
	for (index = 0; index < max(session->nr_counters, 1U); index++)
		put_probe(seq, session, item, row, index);
	return 0;
}

static const struct seq_operations probes_operations = {
	.start = probes_start,
	.next = probes_next,
	.stop = probes_stop,
	.show = probes_show,
};

static int probes_open(struct inode *inode, struct file *file)
{
	int err = seq_open(file, &probes_operations);

	if (!err)
		((struct seq_file *)file->private_data)->private = inode->i_private;
	return err;
}

static const struct file_operations probes_fops = {
	.owner = THIS_MODULE,
	.open = probes_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release,
};

void ps_debugfs_add(struct ps_session *session)
{
	char name[sizeof("4294967295")];

	snprintf(name, sizeof(name), "%u", session->id);
	session->debugfs = debugfs_create_dir(name, root);
	debugfs_create_file("counters", 0400, session->debugfs, session, &counters_fops);
	debugfs_create_file("probes", 0400, session->debugfs, session, &probes_fops);
	debugfs_create_file("threads", 0400, session->debugfs, session, &threads_fops);
	debugfs_create_file("cpus", 0400, session->debugfs, session, &cpus_fops);
}

void ps_debugfs_remove(struct ps_session *session)
{
	debugfs_remove(session->debugfs);
}

void __init ps_debugfs_init(void)
{
	root = debugfs_create_dir("probestat", NULL);
}

void ps_debugfs_exit(void)
{
	debugfs_remove(root);
}
