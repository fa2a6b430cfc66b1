// SPDX-License-Identifier: GPL-2.0
/* probestat: performance counters for single functions of unmodified programs. */
#include <linux/cpuhotplug.h>
#include <linux/module.h>

#include "handler/uprobe_handler.h"
#include "interface/debugfs.h"
#include "interface/device.h"
#include "lib/sync.h"
#include "session/session.h"
#include "session/thread_lifecycle.h"
#include "session/tracepoints.h"
#include "task/restart.h"
#include "task/session_kprobes.h"
#include "task/task_table.h"
#include "uprobe/debugger.h"
#include "uprobe/removal_race.h"
#include "uprobe/site.h"

static int hotplug_state;

static int __init probestat_init(void)
{
	int err;

	err = ps_sync_init();
	if (err)
		return err;
	err = ps_sites_init(ps_handle_uprobe, ps_handle_call_uprobe);
	if (err)
		goto err_sync;
	err = ps_tasks_init(ps_thread_update);
	if (err)
		goto err_sites;
	err = ps_tracepoints_init();
	if (err)
		goto err_tasks;
	err = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "probestat:online",
					ps_sessions_handle_cpu_online, NULL);
	if (err < 0)
		goto err_tracepoints;
	hotplug_state = err;
	ps_restarts_init();
	ps_removal_race_init();
	ps_debugfs_init();
	err = misc_register(&ps_device);
	if (err)
		goto err_debugfs;
	return 0;

err_debugfs:
	ps_debugfs_exit();
	ps_removal_race_exit();
	ps_session_kprobes_exit();
	cpuhp_remove_state_nocalls(hotplug_state);
err_tracepoints:
	ps_tracepoints_exit();
err_tasks:
	ps_tasks_exit();
err_sites:
	ps_sites_exit();
err_sync:
	ps_sync_exit();
	return err;
}

/* An open descriptor holds the module, so there are no sessions now. */
static void __exit probestat_exit(void)
{
	misc_deregister(&ps_device);
	ps_debugfs_exit();
	ps_removal_race_exit();
	ps_session_kprobes_exit();
	cpuhp_remove_state_nocalls(hotplug_state);
	ps_tracepoints_exit();
	ps_debuggers_exit();
	ps_tasks_exit();
	ps_sites_exit();
	ps_sync_exit();
}

module_init(probestat_init);
module_exit(probestat_exit);

MODULE_DESCRIPTION("Performance counters for single functions of user programs");
MODULE_LICENSE("GPL");
