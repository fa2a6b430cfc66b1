// SPDX-License-Identifier: GPL-2.0
/*
 * The module is one translation unit, as the scheduler is in kernel/sched/build_policy.c.  Calls
 * between its files then need no relocations or symbols, which are a fifth of the size on arm64,
 * and the kernel's headers are parsed once.  So the names of static functions must be unique.
 */
#include "build.h"

#include "arch/build.c"

#include "lib/address_set.c"
#include "lib/budget.c"
#include "lib/fetch.c"
#include "lib/groups.c"
#include "lib/histogram.c"
#include "lib/ring.c"
#include "lib/row_table.c"
#include "lib/slowest.c"
#include "lib/stack_copy.c"
#include "lib/sync.c"
#include "lib/user_array.c"
#include "lib/user_memory.c"

#include "task/exited_targets.c"
#include "task/own_work.c"
#include "task/restart.c"
#include "task/restriction.c"
#include "task/session_kprobes.c"
#include "task/task_pool.c"
#include "task/task_table.c"

#include "counter/counter.c"
#include "counter/counter_instance.c"
#include "counter/cpu_counters.c"
#include "counter/overflow_handler.c"
#include "counter/sampler.c"

#include "uprobe/debugger.c"
#include "uprobe/file_table.c"
#include "uprobe/file_version.c"
#include "uprobe/filter.c"
#include "uprobe/incomplete.c"
#include "uprobe/removal_race.c"
#include "uprobe/shadow_stack.c"
#include "uprobe/site.c"
#include "uprobe/target_mm.c"

#include "handler/accounting.c"
#include "handler/call_record.c"
#include "handler/call_tree.c"
#include "handler/function_handler.c"
#include "handler/kernel_log.c"
#include "handler/kprobe_handler.c"
#include "handler/return_site.c"
#include "handler/span_stack.c"
#include "handler/stack_position.c"
#include "handler/uprobe_handler.c"
#include "handler/window.c"

#include "session/function_site.c"
#include "session/probe.c"
#include "session/restrict.c"
#include "session/schedule.c"
#include "session/session.c"
#include "session/site_set.c"
#include "session/target.c"
#include "session/thread_lifecycle.c"
#include "session/totals.c"
#include "session/tracepoints.c"

#include "interface/debugfs.c"
#include "interface/device.c"
#include "interface/export.c"

#include "main.c"
