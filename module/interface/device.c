// SPDX-License-Identifier: GPL-2.0
/* Placing a probe is equivalent to writing code, so every operation checks privilege. */
#include <linux/capability.h>
#include <linux/compat.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/security.h>
#include <linux/uaccess.h>

#include "counter/counter.h"
#include "debugfs.h"
#include "device.h"
#include "export.h"
#include "lib/ring.h"
#include "lib/user_array.h"
#include "session/function_site.h"
#include "session/probe.h"
#include "session/restrict.h"
#include "session/schedule.h"
#include "session/session.h"
#include "session/site_set.h"
#include "session/totals.h"
#include "types/session.h"
#include "uprobe/file_table.h"

union argument {
	u32 size;
	struct probestat_status status;
	struct probestat_config config;
	struct probestat_restriction restriction;
	struct probestat_counter counter;
	struct probestat_costs costs;
	struct probestat_probes probes;
	struct probestat_sites sites;
	struct probestat_target target;
	struct probestat_control control;
	struct probestat_reading reading;
	struct probestat_stats stats;
	struct probestat_rows rows;
	struct probestat_file file;
	struct probestat_windows windows;
	struct probestat_calibration calibration;
};

static int ioctl_get_status(struct ps_session *session, union argument *arg)
{
	ps_session_get_status(session, &arg->status);
	ps_session_get_overhead(session, &arg->status.out_overhead);
	return 0;
}

static int ioctl_configure_session(struct ps_session *session, union argument *arg)
{
	return ps_session_configure(session, &arg->config);
}

static int ioctl_restrict_session(struct ps_session *session, union argument *arg)
{
	return ps_session_restrict(session, &arg->restriction);
}

static int ioctl_add_counter(struct ps_session *session, union argument *arg)
{
	return ps_counter_add(session, &arg->counter);
}

static int ioctl_set_costs(struct ps_session *session, union argument *arg)
{
	return ps_counter_set_costs(session, &arg->costs);
}

static int ioctl_add_probes(struct ps_session *session, union argument *arg)
{
	return ps_probes_add(session, &arg->probes);
}

static int ioctl_add_sites(struct ps_session *session, union argument *arg)
{
	return ps_site_set_add(session, &arg->sites);
}

static int ioctl_add_target(struct ps_session *session, union argument *arg)
{
	return ps_session_add_target(session, &arg->target);
}

static int ioctl_start_session(struct ps_session *session, union argument *arg)
{
	return arg->control.flags ? -EOPNOTSUPP : ps_session_start(session);
}

static int ioctl_stop_session(struct ps_session *session, union argument *arg)
{
	return arg->control.flags ? -EOPNOTSUPP : ps_session_stop(session);
}

static int ioctl_read_counters(struct ps_session *session, union argument *arg)
{
	return ps_session_read_counters(session, &arg->reading);
}

static int ioctl_get_stats(struct ps_session *session, union argument *arg)
{
	return ps_export_stats(session, &arg->stats);
}

static int ioctl_get_rows(struct ps_session *session, union argument *arg)
{
	return ps_export_rows(session, &arg->rows);
}

static int ioctl_end_interval(struct ps_session *session, union argument *arg)
{
	return arg->control.flags ? -EOPNOTSUPP : ps_end_interval(session);
}

static int ioctl_get_caller_file(struct ps_session *session, union argument *arg)
{
	return ps_file_open(session, arg->file.file);
}

static int ioctl_set_windows(struct ps_session *session, union argument *arg)
{
	return ps_schedule_set_windows(session, &arg->windows);
}

static int ioctl_calibrate_kprobes(struct ps_session *session, union argument *arg)
{
	return ps_run_calibration(&arg->calibration);
}

struct command {
	int (*run)(struct ps_session *session, union argument *arg);
	u16 size;
	/* The size in the first ABI that had it. */
	u16 min_size;
	bool replies;
};

#define COMMAND(number, function, member, first_size, reply)                                    \
	[_IOC_NR(number) - _IOC_NR(PROBESTAT_IOC(0))] = { function,                             \
							  sizeof_field(union argument, member), \
							  first_size, reply }

static const struct command commands[] = {
	COMMAND(PROBESTAT_GET_STATUS, ioctl_get_status, status, 136, true),
	COMMAND(PROBESTAT_CONFIGURE, ioctl_configure_session, config, 40, false),
	COMMAND(PROBESTAT_ADD_COUNTER, ioctl_add_counter, counter, 280, false),
	COMMAND(PROBESTAT_ADD_PROBES, ioctl_add_probes, probes, 40, false),
	COMMAND(PROBESTAT_ADD_SITES, ioctl_add_sites, sites, 64, false),
	COMMAND(PROBESTAT_ADD_TARGET, ioctl_add_target, target, 16, false),
	COMMAND(PROBESTAT_START, ioctl_start_session, control, 8, false),
	COMMAND(PROBESTAT_STOP, ioctl_stop_session, control, 8, false),
	COMMAND(PROBESTAT_READ_COUNTERS, ioctl_read_counters, reading, 144, true),
	COMMAND(PROBESTAT_GET_STATS, ioctl_get_stats, stats, 32, true),
	COMMAND(PROBESTAT_GET_FILE, ioctl_get_caller_file, file, 8, false),
	COMMAND(PROBESTAT_GET_ROWS, ioctl_get_rows, rows, 104, true),
	COMMAND(PROBESTAT_END_INTERVAL, ioctl_end_interval, control, 8, false),
	COMMAND(PROBESTAT_RESTRICT, ioctl_restrict_session, restriction, 32, false),
	COMMAND(PROBESTAT_SET_COSTS, ioctl_set_costs, costs, 80, false),
	COMMAND(PROBESTAT_SET_WINDOWS, ioctl_set_windows, windows, 48, true),
	COMMAND(PROBESTAT_CALIBRATE, ioctl_calibrate_kprobes, calibration, 16, true),
};

static int check_privilege(void)
{
	return capable(CAP_SYS_ADMIN) ? security_locked_down(LOCKDOWN_TRACEFS) : -EPERM;
}

static long device_ioctl(struct file *file, unsigned int number, unsigned long address)
{
	unsigned int index = number - PROBESTAT_IOC(0);
	struct ps_session *session = file->private_data;
	void __user *user = (void __user *)address;
	const struct command *command;
	union argument arg;
	u32 size;
	int ret;

	if (index >= ARRAY_SIZE(commands))
		return -ENOTTY;
	command = &commands[array_index_nospec(index, ARRAY_SIZE(commands))];
	ret = check_privilege();
	if (ret)
		return ret;

	if (get_user(size, (u32 __user *)user))
		return -EFAULT;
	if (size < command->min_size)
		return -EINVAL;
	ret = size > PAGE_SIZE ? -E2BIG : ps_copy_user_struct(&arg, command->size, user, size);
	if (ret)
		return ret;
	arg.size = size;

	if (mutex_lock_killable(&session->control.lock))
		return -EINTR;
	ret = command->run(session, &arg);
	mutex_unlock(&session->control.lock);

	if (command->replies && (!ret || ret == -EMSGSIZE) &&
	    copy_to_user(user, &arg, min_t(u32, size, command->size)))
		return -EFAULT;
	return ret;
}

static ssize_t device_read(struct file *file, char __user *buffer, size_t length, loff_t *position)
{
	struct ps_session *session = file->private_data;
	u64 cutoff = ktime_get_mono_fast_ns();
	int err = check_privilege();

	if (err)
		return err;
	/* After the clock, so that no log keeps a call from before @cutoff. */
	ps_function_sites_replay_logs(session);
	return ps_ring_read(&session->ring, buffer, length, cutoff);
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct ps_session *session = file->private_data;
	__poll_t events = 0;

	if (check_privilege())
		return EPOLLERR;
	poll_wait(file, &session->wait, table);
	if (ps_ring_is_above_watermark(&session->ring))
		events |= EPOLLIN | EPOLLRDNORM;
	if (READ_ONCE(session->control.state) == PS_STOPPED ||
	    (!READ_ONCE(session->excluded_tgid) && atomic64_read(&session->task_counts.total) &&
	     !atomic_read(&session->task_counts.live)))
		events |= EPOLLHUP;
	return events;
}

static int device_open(struct inode *inode, struct file *file)
{
	struct ps_session *session;
	int err = check_privilege();

	if (err)
		return err;
	session = ps_session_create();
	if (IS_ERR(session))
		return PTR_ERR(session);
	ps_debugfs_add(session);
	file->private_data = session;
	return stream_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	ps_debugfs_remove(file->private_data);
	ps_session_destroy(file->private_data);
	return 0;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.poll = device_poll,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

struct miscdevice ps_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "probestat",
	.fops = &device_fops,
	.mode = 0600,
};
