/* SPDX-License-Identifier: GPL-2.0 */
/* struct ps_session: everything that one open descriptor of /dev/probestat owns. */
#ifndef PROBESTAT_TYPES_SESSION_H
#define PROBESTAT_TYPES_SESSION_H

#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/siphash.h>
#include <linux/wait.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "counter.h"
#include "lib/budget.h"
#include "lib/groups.h"
#include "lib/ring.h"
#include "lib/sync.h"
#include "lib/user_memory.h"
#include "probestat.h"

struct kretprobe;
struct ps_function_site;
struct ps_probe;
struct ps_restriction;

/* The maximum time, in jiffies, for which a uprobe handler waits for a worker. */
#define PS_WORKER_TIMEOUT (10 * HZ)

#define PS_TRAP_HASH_BITS 3

/* Iterates @slot over the set bits of @mask, in which bit n stands for ps_sessions[n]. */
#define ps_for_each_slot(slot, mask) for_each_set_bit(slot, &(mask), PROBESTAT_MAX_SESSIONS)

/**
 * enum ps_session_state - which ioctls a session still accepts; the state only increases
 * @PS_NEW: all of them
 * @PS_CONFIGURED: no more CONFIGURE
 * @PS_TARGETED: no more ADD_COUNTER, since threads and rows are sized by the number of counters
 * @PS_RUNNING: no more ADD_PROBES, ADD_SITES or START
 * @PS_STOPPED: only those that read results
 */
enum ps_session_state {
	PS_NEW,
	PS_CONFIGURED,
	PS_TARGETED,
	PS_RUNNING,
	PS_STOPPED,
};

/**
 * struct ps_session_control - the state that only ioctls and debugfs change
 * @lock: held during every ioctl and debugfs read.  No handler takes it.
 * @state: poll() reads it without @lock
 * @samplers: list of struct ps_sampler
 * @probe_capacity: allocated length of ps_session.probes
 * @site_count: sites added so far, for PROBESTAT_MAX_SITES
 * @action_count: actions added so far, for PROBESTAT_MAX_ACTIONS
 * @start_task: the caller of START.  The worker stops arming sites if it is killed.
 * @trial_mm: during START, the caller's address space, else NULL.  The uprobe filter reads it
 *	without @lock and accepts it, so that the uprobe core validates each instruction.
 */
struct ps_session_control {
	struct mutex lock; /* guards this structure */
	enum ps_session_state state;
	struct list_head samplers;
	u32 probe_capacity;
	u32 site_count;
	u32 action_count;
	struct task_struct *start_task;
	struct mm_struct *trial_mm;
};

/**
 * struct ps_session_sites - the sites from ADD_SITES
 * @lock: guards which sites are armed.  Its holder may wait for handlers, so none takes it.
 * @sets: list of struct ps_site_set.  ADD_SITES appends under control.lock; constant from START.
 * @kprobe_words: per-CPU buffer for the variables of a kprobe hit, allocated for the first kprobe
 */
struct ps_session_sites {
	struct mutex lock; /* guards this structure */
	struct list_head sets;
	u64 __percpu *kprobe_words;
};

/**
 * struct ps_session_functions - the sites with PROBESTAT_SITES_FUNCTIONS
 * @count: the number of those sites; constant once the session has a target
 * @nr_words: at least the ps_layout.nr_words of any of their probes; likewise constant
 * @kretprobes: of the struct ps_function_site that are registered; under control.lock
 * @nr_registered: the length of @kretprobes.  STOP clears it under sites.lock too.
 * @trap_site: NULL, or the site on the uprobe core, if the session also has sites in files
 * @trial_task: the task that is in ps_refuse_handler_dependencies(), or NULL
 * @exited_pids: NULL without such sites, else a bitmap of PID_MAX_LIMIT bits; see exited_targets.c
 */
struct ps_session_functions {
	u32 count;
	unsigned int nr_words;
	struct kretprobe **kretprobes;
	u32 nr_registered;
	struct ps_function_site *trap_site;
	struct task_struct *trial_task;
	unsigned long *exited_pids;
};

/**
 * struct ps_session_windows - what the windows of a session's probes share
 * @sequence: incremented whenever a probe becomes PS_WINDOW_DISABLED, or sites are armed again
 * @live_span_probes: the number of span probes in any other state
 * @other_hits: probestat_windows.out_other_hits
 * @arming_ns: probestat_windows.out_arming_ns
 * @started_at: the time of START, or 0; under control.lock
 * @stopped_at: the same for STOP
 * @cleanup_irq_work: queues @cleanup_work, which a kprobe's handler cannot do itself
 * @cleanup_work: drops stale spans, and disarms the unneeded sites that handlers cannot park
 */
struct ps_session_windows {
	atomic_t sequence;
	atomic_t live_span_probes;
	atomic64_t other_hits;
	atomic64_t arming_ns;
	u64 started_at;
	u64 stopped_at;
	struct irq_work cleanup_irq_work;
	struct work_struct cleanup_work;
};

/**
 * struct ps_session_return_sites - the uprobes at the return addresses of tail calls
 * @lock: only workers take it, but a handler may be waiting for such a worker
 * @armed: list of struct ps_return_site
 * @failed: those that could not be armed, kept so that they are not tried again
 * @count: length of both lists together, for PROBESTAT_MAX_LANDINGS
 * @last_id: the last ps_session_site.return_site_id that was assigned
 */
struct ps_session_return_sites {
	struct mutex lock; /* guards this structure */
	struct list_head armed;
	struct list_head failed;
	u32 count;
	unsigned long last_id;
};

/**
 * struct ps_session_threads - the live threads, and the counts of those that have exited
 * @lock: also serialises the calls that retire or sum the rows of ps_session.groups
 * @list: of struct ps_thread
 * @count: length of @list
 * @retired_totals: for each counter, the sum over exited threads and closed samplers
 * @retired_overhead: the sum of ps_thread.overhead over exited threads
 * @retired_invalid_mask: bit i is set if @retired_totals[i] is incomplete
 */
struct ps_session_threads {
	struct mutex lock; /* guards this structure */
	struct list_head list;
	unsigned int count;
	u64 retired_totals[PROBESTAT_MAX_COUNTERS];
	struct probestat_overhead retired_overhead;
	unsigned long retired_invalid_mask;
};

/**
 * struct ps_task_counts - the number of tasks that a session follows
 * @live: now.  An exited task counts until its worker has run.
 * @total: since the session was created
 * @lost: tasks that got no struct ps_thread, for lack of memory or at PROBESTAT_MAX_THREADS
 */
struct ps_task_counts {
	atomic_t live;
	atomic64_t total;
	atomic64_t lost;
};

/**
 * struct ps_session - the state of one open descriptor
 * @slot: index in ps_sessions, and bit number in session masks.  Reused after close, unlike @id.
 * @id: the name of the session's debugfs directory
 * @pid_ns: the creator's pid namespace, in which results report pids
 * @debugfs: the session's directory
 * @string_secret: SipHash key that turns a string variable into a row key
 * @config: the argument of CONFIGURE
 * @is_scheduled: probes can be disabled after START, by PROBESTAT_CONFIG_WINDOWS or max_calls
 * @restriction: the cgroup and CPUs outside which hits do not count; NULL if there is none
 * @nr_counters: used entries of @counters
 * @thread_counters: bit i is set if handlers read counter i from the thread's own events
 * @cpu_counters: bit i is set if handlers read counter i from the CPU's events
 * @shared_counters: those of @cpu_counters whose value is the sum over ps_counter.cpus
 * @depends_on_cpu: @cpu_counters or @cpu_costs is set; one test for the ordinary hit
 * @on_change_counters: those of @thread_counters that have PS_READ_ON_CHANGE
 * @cpu_time_counters: those of @thread_counters that follow local_clock() while the thread runs
 * @reread_counters: the others of @thread_counters that work in the kernel can change
 * @taken_only_counters: bit i is set if counter i counts branches, but only those that are taken
 * @memory: how fetch programs read the target's memory
 * @counters: in the order of ADD_COUNTER
 * @costs: the overhead of a hit, while it is the same on all CPUs
 * @cpu_costs: that on each CPU, once SET_COSTS has named some; else NULL
 * @cpus: the events of the per-CPU counters; NULL if there are none
 * @probes: by probe index
 * @nr_probes: used entries of @probes
 * @nr_words: the largest ps_layout.nr_words of any probe
 * @nr_var_summaries: the largest ps_count_var_summaries() of its probes
 * @lifetime_probes: list of the probes of kind PROBESTAT_PROBE_BEGIN or PROBESTAT_PROBE_END
 * @excluded_tgid: with PROBESTAT_TARGET_ALL, the process that added that target; else NULL
 * @control: state under control.lock
 * @sites: state under sites.lock
 * @return_sites: state under return_sites.lock
 * @threads: state under threads.lock
 * @functions: the kernel functions
 * @windows: state that needs no lock
 * @groups: the statistics, by key
 * @files: the files that caller keys refer to, by PROBESTAT_CALLER_FILE().  Entries are only added.
 * @task_counts: for GET_STATUS and POLLHUP
 * @insertions: for probestat_overhead.insertions
 * @removal_traps: the largest probestat_costs.removal_traps.  Written under control.lock.
 * @unhandled_traps: hash set of the code bytes at breakpoints that raised SIGTRAP; 0 is unused
 * @budget: limits the memory that targets can make the session allocate
 * @ring: trace records and samples
 * @wait: for poll()
 * @hotplug_work: recreates the per-CPU events when a CPU comes online
 *
 * Uprobe handlers use a session only under ps_srcu or ps_thread.is_in_hit, and only while its bit
 * is in ps_running_sessions.  Handlers read the fields before @control without a lock: ioctls set
 * those under control.lock, and only @excluded_tgid and the costs can still be set after START.
 * Locks nest in this order:
 *
 *	control.lock
 *	  sites.lock or return_sites.lock, then a lock in uprobe/site.c
 *	  threads.lock
 *	    ps_thread.lock
 *	      groups.lock, under which no other is taken
 *	      ps_slowest.lock, under which no other is taken
 *	      ring.late_lock, under which no other is taken
 *	      mmap_lock
 *	        ps_tasks_lock
 */
struct ps_session {
	unsigned int slot;
	u32 id;
	struct pid_namespace *pid_ns;
	struct dentry *debugfs;
	siphash_key_t string_secret;
	struct probestat_config config;
	bool is_scheduled;
	struct ps_restriction *restriction;

	unsigned int nr_counters;
	unsigned long thread_counters;
	unsigned long cpu_counters;
	unsigned long shared_counters;
	bool depends_on_cpu;
	unsigned long on_change_counters;
	unsigned long cpu_time_counters;
	unsigned long reread_counters;
	unsigned long taken_only_counters;
	enum ps_memory memory;
	struct ps_counter counters[PROBESTAT_MAX_COUNTERS];
	struct ps_costs costs;
	struct ps_costs __percpu *cpu_costs;
	struct ps_cpu __percpu *cpus;

	struct ps_probe **probes;
	u32 nr_probes;
	unsigned int nr_words;
	unsigned int nr_var_summaries;
	struct list_head lifetime_probes;
	struct pid *excluded_tgid;

	struct ps_session_control control;
	struct ps_session_sites sites;
	struct ps_session_return_sites return_sites;
	struct ps_session_threads threads;

	struct ps_session_functions functions;
	struct ps_session_windows windows;
	struct ps_groups groups;
	struct xarray files;
	struct ps_task_counts task_counts;
	atomic_long_t insertions;
	u32 removal_traps;
	atomic64_t unhandled_traps[1 << PS_TRAP_HASH_BITS];
	struct ps_budget budget;
	struct ps_ring ring;
	wait_queue_head_t wait;
	struct work_struct hotplug_work;
};

/*
 * For an ioctl that adds to @session: returns -EBUSY if its state is past @latest.  Otherwise
 * leaves PS_NEW, so that CONFIGURE can no longer follow, and returns 0.
 */
static inline int ps_session_prepare(struct ps_session *session, enum ps_session_state latest)
{
	if (session->control.state > latest)
		return -EBUSY;
	if (session->control.state == PS_NEW)
		session->control.state = PS_CONFIGURED;
	return 0;
}

/* Returns the overhead of a hit on this CPU.  Works in any context. */
static inline const struct ps_costs *ps_session_get_costs(const struct ps_session *session)
{
	struct ps_costs __percpu *cpu_costs = READ_ONCE(session->cpu_costs);

	return cpu_costs ? raw_cpu_ptr(cpu_costs) : &session->costs;
}

/* Whether current belongs to the process that PROBESTAT_TARGET_ALL of @session excludes. */
static inline bool ps_current_is_excluded(const struct ps_session *session)
{
	return task_tgid(current) == READ_ONCE(session->excluded_tgid);
}

/* Schedules windows.cleanup_work, from any context. */
static inline void ps_queue_cleanup(struct ps_session *session)
{
	irq_work_queue(&session->windows.cleanup_irq_work);
}

#endif
