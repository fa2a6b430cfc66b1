/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface of /dev/probestat.
 *
 * An open descriptor is a session.  It owns every counter, probe and target
 * added through it, and closing it removes them.  The order of calls is:
 *
 *	CONFIGURE, RESTRICT, ADD_COUNTER..., ADD_PROBES..., ADD_SITES...,
 *	ADD_TARGET..., START, then STOP
 *
 * Each step but START is optional.  Targets can also be added while running,
 * and the GET and READ calls work at any time.
 *
 * Every argument starts with its own size and has one layout for 32-bit and
 * 64-bit callers.  Structures grow at the end: the module accepts a longer one
 * if the part it does not know is zero.  Reserved fields must be zero.
 *
 * EPERM	the caller lacks CAP_SYS_ADMIN, or the kernel is locked down
 * ENOTTY	unknown ioctl
 * EINVAL	a field is wrong, or a structure is too short
 * E2BIG	a structure has a non-zero tail that this module does not know
 * EOPNOTSUPP	unknown flags, or something this kernel cannot do
 * EBUSY	the ioctl is not allowed in the session's current state
 * ENOSPC	a PROBESTAT_MAX_* limit is reached
 * EMSGSIZE	the buffer is too small; the size needed is returned
 * ESRCH	no such task
 *
 * A counter that perf refuses gives perf's own errno.
 */
#ifndef _UAPI_PROBESTAT_H
#define _UAPI_PROBESTAT_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PROBESTAT_DEVICE "/dev/probestat"
#define PROBESTAT_ABI	 1

#define PROBESTAT_MAX_SESSIONS	  32
#define PROBESTAT_MAX_COUNTERS	  16
#define PROBESTAT_MAX_PMUS	  4
#define PROBESTAT_MAX_MORE_EVENTS 252
#define PROBESTAT_MAX_KEYS	  4
#define PROBESTAT_MAX_VARS	  16
#define PROBESTAT_MAX_STRING	  256
#define PROBESTAT_MAX_FETCH	  1024 /* instructions in a program */
#define PROBESTAT_MAX_FETCH_STACK 16
#define PROBESTAT_MAX_PROBES	  (1 << 20)
#define PROBESTAT_MAX_SITES	  (1 << 22)
#define PROBESTAT_MAX_ACTIONS	  (1 << 24)
#define PROBESTAT_MAX_LANDINGS	  (1 << 16)
#define PROBESTAT_MAX_FILES	  4096
#define PROBESTAT_MAX_THREADS	  (1 << 16) /* alive at once */
#define PROBESTAT_MAX_DEPTH	  (1 << 18) /* open spans of a thread */
#define PROBESTAT_MAX_TREE_DEPTH  1024
#define PROBESTAT_MAX_GROUPS	  (1 << 22)
#define PROBESTAT_MAX_RING	  (1 << 30)
#define PROBESTAT_MAX_SLOWEST	  10000
#define PROBESTAT_MAX_STACK	  (1 << 20) /* bytes in the copy of a user stack */
#define PROBESTAT_MAX_MAPPINGS	  64	    /* in the copy of a user stack */
#define PROBESTAT_MAX_FUNCTIONS	  8192	    /* sites with PROBESTAT_SITES_FUNCTIONS */
#define PROBESTAT_NAME_LEN	  64

#define PROBESTAT_IOC(nr)	_IO(0xbc, 0x40 + (nr))
#define PROBESTAT_GET_STATUS	PROBESTAT_IOC(0)  /* probestat_status */
#define PROBESTAT_CONFIGURE	PROBESTAT_IOC(1)  /* probestat_config */
#define PROBESTAT_ADD_COUNTER	PROBESTAT_IOC(2)  /* probestat_counter */
#define PROBESTAT_ADD_PROBES	PROBESTAT_IOC(3)  /* probestat_probes */
#define PROBESTAT_ADD_SITES	PROBESTAT_IOC(4)  /* probestat_sites */
#define PROBESTAT_ADD_TARGET	PROBESTAT_IOC(5)  /* probestat_target */
#define PROBESTAT_START		PROBESTAT_IOC(6)  /* probestat_control */
#define PROBESTAT_STOP		PROBESTAT_IOC(7)  /* probestat_control */
#define PROBESTAT_READ_COUNTERS PROBESTAT_IOC(8)  /* probestat_reading */
#define PROBESTAT_GET_STATS	PROBESTAT_IOC(9)  /* probestat_stats */
#define PROBESTAT_GET_FILE	PROBESTAT_IOC(10) /* probestat_file */
#define PROBESTAT_GET_ROWS	PROBESTAT_IOC(11) /* probestat_rows */
#define PROBESTAT_END_INTERVAL	PROBESTAT_IOC(12) /* probestat_control */
#define PROBESTAT_RESTRICT	PROBESTAT_IOC(13) /* probestat_restriction */
#define PROBESTAT_SET_COSTS	PROBESTAT_IOC(14) /* probestat_costs */
#define PROBESTAT_SET_WINDOWS	PROBESTAT_IOC(15) /* probestat_windows */
#define PROBESTAT_CALIBRATE	PROBESTAT_IOC(16) /* probestat_calibration */

/* The kernel lets a handler emulate the probed instruction. */
#define PROBESTAT_FEATURE_EMULATE   (1 << 0)
/* Sites can be in the kernel. */
#define PROBESTAT_FEATURE_KPROBES   (1 << 1)
/* A trial has determined PROBESTAT_FEATURE_EMULATE; see PROBESTAT_SITE_TRIAL. */
#define PROBESTAT_FEATURE_TRIED	    (1 << 2)
/* Kernel functions can be spans; see PROBESTAT_SITES_FUNCTIONS. */
#define PROBESTAT_FEATURE_FUNCTIONS (1 << 3)

/* How a probed instruction is executed. */
enum probestat_step {
	PROBESTAT_STEP_KERNEL, /* the kernel emulates it: one trap */
	PROBESTAT_STEP_MODULE, /* the module emulates it, or the kernel an x86 push: one trap */
	PROBESTAT_STEP_SINGLE, /* the CPU single-steps it out of line: two traps */
	PROBESTAT_NR_STEPS
};

/* How the kprobe at the entry of a kernel function is reached. */
enum probestat_kprobe {
	PROBESTAT_KPROBE_BREAKPOINT,
	PROBESTAT_KPROBE_OPTIMIZED, /* a jump; on arm64, a simulated instruction */
	PROBESTAT_KPROBE_FTRACE,
	PROBESTAT_NR_KPROBES
};

/**
 * struct probestat_overhead - the work that probes have added to a session's threads
 * @hits: the hits on sites in user space, by enum probestat_step
 * @slow_hits: those of them that have a probestat_counter.detour_cost
 * @reread_hits: those of them that have a probestat_costs.reread_cost
 * @reread_ns: the duration of the measured work of those hits
 * @insertions: breakpoints that the threads wrote themselves, in exec() or mmap().
 *	Their cost stays in the counters.
 * @removals: breakpoints of disabled probes that the threads removed themselves,
 *	after a hit.  Their cost stays in the counters too.
 * @kernel_calls: the calls of probed kernel functions, by enum probestat_kprobe
 * @unread_hits: those of @hits that have a probestat_costs.unread_cost
 */
struct probestat_overhead {
	__u64 hits[PROBESTAT_NR_STEPS];
	__u64 slow_hits;
	__u64 reread_hits;
	__u64 reread_ns;
	__u64 insertions;
	__u64 removals;
	__u64 kernel_calls[PROBESTAT_NR_KPROBES];
	__u64 unread_hits;
};

/**
 * struct probestat_status - the module's features and a session's counts
 * @size: size of this structure
 * @out_abi: PROBESTAT_ABI of the module
 * @out_features: PROBESTAT_FEATURE_*
 * @out_id: the name of the session's debugfs directory
 * @out_live_threads: number of target threads that are alive
 * @out_threads: number of target threads so far
 * @out_lost_threads: threads not followed, for lack of memory or at
 *	PROBESTAT_MAX_THREADS
 * @out_records: records and samples produced, including @out_lost_records
 * @out_lost_records: records and samples dropped because the ring was full
 * @out_throttled: number of times that perf throttled a sampling counter
 * @out_memory: bytes allocated for statistics and open spans
 * @out_errors: for each counter, 0 or the first errno from creating its events
 * @out_overhead: the work of the probes so far
 */
struct probestat_status {
	__u32 size;
	__u32 out_abi;
	__u32 out_features;
	__u32 out_id;
	__u64 out_live_threads;
	__u64 out_threads;
	__u64 out_lost_threads;
	__u64 out_records;
	__u64 out_lost_records;
	__u64 out_throttled;
	__u64 out_memory;
	__u32 out_errors[PROBESTAT_MAX_COUNTERS];
	struct probestat_overhead out_overhead;
};

/* Do not subtract the overhead of the probes from counter values. */
#define PROBESTAT_CONFIG_RAW	     (1 << 0)
/* Read active counters directly from the PMU, bypassing perf_event_read_value(). */
#define PROBESTAT_CONFIG_DIRECT_READ (1 << 1)
/* Write a record to the ring for each measured hit. */
#define PROBESTAT_CONFIG_TRACE	     (1 << 2)
/* Some probed code is Go, whose stacks move: pair entries and exits by goroutine. */
#define PROBESTAT_CONFIG_GO	     (1 << 3)
/* PROBESTAT_KEY_CALLER gives the inlined instance or tail call site, if there is one. */
#define PROBESTAT_CONFIG_CALL_SITES  (1 << 4)
/*
 * GET_STATS and GET_ROWS give the interval between the last two calls of
 * END_INTERVAL; the first begins at START.  Its rows do not change while they are
 * read.  Each row takes twice the memory.
 */
#define PROBESTAT_CONFIG_INTERVALS   (1 << 5)
/*
 * Keep a call tree, for PROBESTAT_ROWS_NODES.  Each node counts as a group towards
 * probestat_config.max_groups, and so do key values, once for each node.
 */
#define PROBESTAT_CONFIG_TREE	     (1 << 6)
/* SET_WINDOWS can set limits, and change probes after START.  Every hit takes the slow path. */
#define PROBESTAT_CONFIG_WINDOWS     (1 << 7)
/* A hit that needs no counter value may skip the read; see probestat_costs.unread_cost. */
#define PROBESTAT_CONFIG_SKIP_READS  (1 << 8)

/**
 * enum probestat_key - what divides a probe's statistics into rows
 * @PROBESTAT_KEY_NONE: ends the list
 * @PROBESTAT_KEY_TID: thread id, in the pid namespace of the session's creator
 * @PROBESTAT_KEY_PID: process id, likewise
 * @PROBESTAT_KEY_CPU: the CPU at the start of the span
 * @PROBESTAT_KEY_CALLER: return address; see PROBESTAT_CALLER_FILE()
 * @PROBESTAT_KEY_VAR: variable n of the probe, for the key at index n among
 *	the session's variable keys.  A string's key is a number that
 *	PROBESTAT_GET_STATS pairs with its text.
 */
enum probestat_key {
	PROBESTAT_KEY_NONE,
	PROBESTAT_KEY_TID,
	PROBESTAT_KEY_PID,
	PROBESTAT_KEY_CPU,
	PROBESTAT_KEY_CALLER,
	PROBESTAT_KEY_VAR,
};

/* A caller key encodes a file number, for PROBESTAT_GET_FILE, and a file offset. */
#define PROBESTAT_CALLER_FILE(key)   ((__u32)((key) >> 48) & (PROBESTAT_MAX_FILES - 1))
#define PROBESTAT_CALLER_OFFSET(key) probestat_caller_offset(key)

/*
 * A key has one of these bits only under PROBESTAT_CONFIG_CALL_SITES.
 * With JUMP, the offset is that of the last TAIL action that led to the call.
 * With INLINED, it is that of the site, and the key has the action's @distance.
 */
#define PROBESTAT_CALLER_JUMP	       (1ULL << 62)
#define PROBESTAT_CALLER_INLINED       (1ULL << 63)
#define PROBESTAT_CALLER_INSTANCE(key) ((__u16)((key) >> 32))

/* The span is a kernel function, and the offset is the low 48 bits of its return address. */
#define PROBESTAT_CALLER_KERNEL (1ULL << 61)

static inline __u64 probestat_caller_offset(__u64 key)
{
	return key & (key & PROBESTAT_CALLER_INLINED ? ~0U : ~0ULL >> 16);
}

/**
 * struct probestat_config - options of a session
 * @size: size of this structure
 * @flags: PROBESTAT_CONFIG_*
 * @max_calls: disable a probe after this many measured calls; 0 for no limit
 * @max_groups: limit on distinct pairs of a probe and its key values; 0 for
 *	65536.  Further keys share one overflow row for each probe.
 * @ring_size: bytes of ring buffer for each CPU, a power of two of at least 64
 *	KiB; 0 for none.  Tracing and sampling need one.
 * @keys: enum probestat_key
 * @slowest: keep this many calls of each span probe, those with the highest value
 *	of counter 0; see PROBESTAT_ROWS_SLOWEST
 * @stack_size: 0, or a multiple of 8.  Those calls, samples, and the records of
 *	hits in user space then end with a struct probestat_stack that has at most
 *	this many bytes of the stack.  It may be a quarter of @ring_size at most.
 */
struct probestat_config {
	__u32 size;
	__u32 flags;
	__u64 max_calls;
	__u32 max_groups;
	__u32 ring_size;
	__u32 keys[PROBESTAT_MAX_KEYS];
	__u32 slowest;
	__u32 stack_size;
};

#define PROBESTAT_COUNTER_PER_CPU	 (1 << 0)
#define PROBESTAT_COUNTER_EXCLUDE_USER	 (1 << 1)
#define PROBESTAT_COUNTER_EXCLUDE_KERNEL (1 << 2)
#define PROBESTAT_COUNTER_EXCLUDE_HV	 (1 << 3)
/* It counts user-mode instructions, so probestat_action.adjust applies. */
#define PROBESTAT_COUNTER_INSTRUCTIONS	 (1 << 4)
/* It counts user-mode branches, so the module adds those that are emulated. */
#define PROBESTAT_COUNTER_BRANCHES	 (1 << 5)
/* @period is a frequency, in samples per second. */
#define PROBESTAT_COUNTER_FREQUENCY	 (1 << 6)
#define PROBESTAT_COUNTER_EXCLUDE_IDLE	 (1 << 7)
/* With just one of these two, it counts only outside virtual machines, or only in them. */
#define PROBESTAT_COUNTER_HOST		 (1 << 8)
#define PROBESTAT_COUNTER_GUEST		 (1 << 9)
/*
 * The thread's wall-clock time, or the part of that in which it was not running, in
 * nanoseconds.  Either needs PERF_COUNT_SW_TASK_CLOCK as the counter's one event,
 * no other flag and no @period.
 */
#define PROBESTAT_COUNTER_WALL_CLOCK	 (1 << 10)
#define PROBESTAT_COUNTER_OFF_CPU	 (1 << 11)
/* With PROBESTAT_COUNTER_BRANCHES: it does not count a branch that is not taken. */
#define PROBESTAT_COUNTER_TAKEN_ONLY	 (1 << 12)

/**
 * struct probestat_array - an array in the caller's memory
 * @address: address of its first element
 * @count: number of elements
 * @stride: size of an element, which can be extended as ioctl arguments can
 */
struct probestat_array {
	__u64 address;
	__u32 count;
	__u32 stride;
};

/* The fields of a perf_event_attr that select an event. */
struct probestat_event {
	__u32 type;
	__u32 reserved;
	__u64 config;
	__u64 config1;
	__u64 config2;
};

/**
 * struct probestat_counter - a counter for each target thread, or each CPU
 * @size: size of this structure
 * @flags: PROBESTAT_COUNTER_*
 * @nr_events: 1, or one for each PMU of a hybrid CPU; their counts are summed
 * @precise: perf's precise_ip, for sampling
 * @period: 0 to only count; otherwise also write a sample every @period events
 * @events: the events to count
 * @open_cost: by enum probestat_step, the count that a hit which records no
 *	measurement adds, compared with executing the instruction unprobed
 * @close_cost: the same for a hit that ends a span or records a point
 * @detour_cost: the extra count of a hit that takes the slow path, as all but a
 *	simple call's entry and return do.  Element 0 is added to @open_cost,
 *	and element 1 to @close_cost.
 * @name: for debugfs; NUL-terminated
 * @cpus: __u32 CPU numbers, for a per-CPU counter whose PMU several CPUs share;
 *	else empty.  Events are created only on these, as the PMU's cpumask in
 *	sysfs asks, and a hit on any CPU in user space reads their sum.
 * @more_events: struct probestat_event, which follow a full @events; for a counter
 *	with @cpus whose PMU has more than PROBESTAT_MAX_PMUS boxes
 *
 * Counters are numbered from 0 in the order added.  The module creates the
 * event on the caller, or on each CPU, so an invalid one fails here.  Counters
 * are pinned; one that does not fit on the PMU together with the earlier ones
 * gives ENOSPC.  A sampling counter has a total, but no value at a probe.
 */
struct probestat_counter {
	__u32 size;
	__u32 flags;
	__u32 nr_events;
	__u32 precise;
	__u64 period;
	struct probestat_event events[PROBESTAT_MAX_PMUS];
	__s64 open_cost[PROBESTAT_NR_STEPS];
	__s64 close_cost[PROBESTAT_NR_STEPS];
	__s64 detour_cost[2];
	char name[PROBESTAT_NAME_LEN];
	struct probestat_array cpus;
	struct probestat_array more_events;
};

#define PROBESTAT_COST_FRACTION_BITS 8

/**
 * struct probestat_costs - replace the costs of a counter, at any time before STOP
 * @size: size of this structure
 * @counter: index of the counter
 * @open_cost: as in struct probestat_counter
 * @close_cost: likewise
 * @detour_cost: likewise
 * @reread_cost: added to @open_cost for a hit whose work varies.  The module
 *	measures that work, by a clock or a second read, and removes it too.
 * @removal_traps: what each of probestat_overhead.removals adds to the struct
 *	probestat_trap_counts of the spans around it, to widen their error bounds.
 *	The largest value that a session was given applies to all its counters.
 * @reserved: zero
 * @kernel_inner_cost: by enum probestat_kprobe, what the probes of a kernel function
 *	add to its own span.  Their handlers read the counters twice, and
 *	this is the remainder.
 * @kernel_outer_cost: what they add to an enclosing span, beyond @kernel_inner_cost
 * @cpus: __u32 numbers of the CPUs whose hits have these costs, such as those of
 *	one core type; empty for all CPUs
 * @unread_cost: added to @open_cost for a hit that skips the read.  Element 1 is
 *	for one that begins a tail call, and element 0 for the others.
 *
 * The costs are in fixed point, with PROBESTAT_COST_FRACTION_BITS.  They apply
 * to later hits.
 */
struct probestat_costs {
	__u32 size;
	__u32 counter;
	__s64 open_cost[PROBESTAT_NR_STEPS];
	__s64 close_cost[PROBESTAT_NR_STEPS];
	__s64 detour_cost[2];
	__s64 reread_cost;
	__u32 removal_traps;
	__u32 reserved;
	__s64 kernel_inner_cost[PROBESTAT_NR_KPROBES];
	__s64 kernel_outer_cost[PROBESTAT_NR_KPROBES];
	struct probestat_array cpus;
	__s64 unread_cost[2];
};

/* The module's functions for calibration; see PROBESTAT_SITE_CALIBRATION. */
#define PROBESTAT_CALIBRATION_LEAF(kprobe)   (kprobe)
#define PROBESTAT_CALIBRATION_CALLER(kprobe) (PROBESTAT_NR_KPROBES + (kprobe))
#define PROBESTAT_CALIBRATION_BASELINE	     (2 * PROBESTAT_NR_KPROBES)

/**
 * struct probestat_calibration - call the module's functions for calibration
 * @size: size of this structure
 * @kprobe: enum probestat_kprobe
 * @count: call CALLER(@kprobe) and BASELINE this many times each, in turn
 * @out_length: the instructions of a LEAF, its return included
 *
 * CALLER(k) calls LEAF(k), whose kprobe is of kind k if the kernel has that kind.
 * BASELINE is the same code, but calls a leaf without a probe.  So with no costs set,
 * the inner cost is LEAF's value minus its own work, and the inner plus the outer
 * cost is CALLER's value minus BASELINE's.  The call works in any state.
 */
struct probestat_calibration {
	__u32 size;
	__u32 kprobe;
	__u32 count;
	__u32 out_length;
};

/*
 * Fetch programs run on a stack of 64-bit values and have no jumps.  A program
 * is a series of expressions.  Each starts with an empty stack and ends in
 * STORE, STRING or KEEP, which must empty it.  If any step of an expression
 * fails (unreadable memory, division by zero, a null variable), its variable
 * stays null, or its KEEP is false.  Below, a is under b, the top.
 */
enum probestat_fetch_op {
	PROBESTAT_FETCH_CONST,	 /* push imm */
	PROBESTAT_FETCH_REG,	 /* push the register with DWARF number arg */
	PROBESTAT_FETCH_IP,	 /* push the site's address plus imm */
	PROBESTAT_FETCH_TLS,	 /* push the thread pointer plus imm */
	PROBESTAT_FETCH_VAR,	 /* push variable arg */
	PROBESTAT_FETCH_VALID,	 /* push 1 if variable arg is not null, else 0 */
	PROBESTAT_FETCH_WORD,	 /* push word imm of variable arg; 0 if it is null */
	PROBESTAT_FETCH_COUNTER, /* push the value of counter arg; filters only */
	PROBESTAT_FETCH_PICK,	 /* push the value at depth arg; 0 is the top */
	PROBESTAT_FETCH_DROP,
	PROBESTAT_FETCH_SWAP,
	PROBESTAT_FETCH_ROT,  /* as DW_OP_rot */
	PROBESTAT_FETCH_LOAD, /* b = arg (1 to 8) bytes at b + imm, zero-extended */
	PROBESTAT_FETCH_ZEXT, /* keep the low arg bits of b */
	PROBESTAT_FETCH_SEXT, /* the same, with their sign */
	PROBESTAT_FETCH_LOG2, /* round b down to a power of two; 0 stays 0 */
	PROBESTAT_FETCH_ADD,
	PROBESTAT_FETCH_SUB,
	PROBESTAT_FETCH_MUL,
	PROBESTAT_FETCH_DIV, /* signed */
	PROBESTAT_FETCH_MOD, /* unsigned */
	PROBESTAT_FETCH_AND,
	PROBESTAT_FETCH_OR,
	PROBESTAT_FETCH_XOR,
	PROBESTAT_FETCH_SHL,
	PROBESTAT_FETCH_SHR,
	PROBESTAT_FETCH_SAR,
	PROBESTAT_FETCH_EQ,
	PROBESTAT_FETCH_LT,	/* a < b, signed */
	PROBESTAT_FETCH_LTU,	/* a < b, unsigned */
	PROBESTAT_FETCH_STORE,	/* variable arg = b */
	PROBESTAT_FETCH_STRING, /* variable arg = the string at b; imm, unless 0, bounds it */
	PROBESTAT_FETCH_KEEP,	/* drop the hit unless b is non-zero; filters only */
	PROBESTAT_FETCH_LIMIT,	/* pop b, which bounds the STRING that ends this expression */
	PROBESTAT_NR_FETCH_OPS
};

struct probestat_fetch {
	__u16 op;
	__u16 arg;
	__u32 reserved;
	__u64 imm;
};

/* A program: a slice of the fetch array that is passed in the same call. */
struct probestat_program {
	__u32 first;
	__u32 count;
};

enum probestat_probe_kind {
	PROBESTAT_PROBE_SPAN,
	PROBESTAT_PROBE_POINT,
	PROBESTAT_PROBE_BEGIN, /* a target process starts; has no sites */
	PROBESTAT_PROBE_END,   /* a target process ends; has no sites */
};

/* The filter needs a counter or a variable from the end of the span. */
#define PROBESTAT_PROBE_LATE_FILTER  (1 << 0)
/*
 * For probestat_summary.total, this probe and the previous one count as a
 * single probe, as the lines of one function do.  It accepts no ENTER action.
 */
#define PROBESTAT_PROBE_SHARED_TOTAL (1 << 1)

/**
 * struct probestat_probe - a function, range or point to keep statistics for
 * @kind: enum probestat_probe_kind
 * @flags: PROBESTAT_PROBE_*
 * @nr_vars: number of variables
 * @summed_vars: a bit for each numeric variable that rows have a summary of
 * @signed_vars: a bit for each of those that is signed
 * @reserved: the former name of the two fields above
 * @filter: decides from variables and counters whether a hit counts.  It must
 *	not read registers or memory.
 * @retval: runs when a call ends, to set variables such as its return value.
 *	It may use only the registers that a return preserves.
 * @string_size: for each variable, 0 if it is a number, else the number of
 *	bytes to store of a string: a multiple of 8, up to PROBESTAT_MAX_STRING
 * @name: for debugfs; NUL-terminated
 */
struct probestat_probe {
	__u32 kind;
	__u32 flags;
	__u32 nr_vars;
	union {
		struct {
			__u16 summed_vars;
			__u16 signed_vars;
		};
		__u32 reserved;
	};
	struct probestat_program filter;
	struct probestat_program retval;
	__u16 string_size[PROBESTAT_MAX_VARS];
	char name[PROBESTAT_NAME_LEN];
};

/**
 * struct probestat_probes - add probes: all of them, or none
 * @size: size of this structure
 * @reserved: zero
 * @probes: struct probestat_probe, numbered from 0 in the order added
 * @fetch: struct probestat_fetch
 */
struct probestat_probes {
	__u32 size;
	__u32 reserved;
	struct probestat_array probes;
	struct probestat_array fetch;
};

/**
 * enum probestat_action_kind - what a hit on a site does
 * @PROBESTAT_ACTION_POINT: record the counters' readings for @probe
 * @PROBESTAT_ACTION_ENTER: a call of @function opens a span of @probe.  If
 *	@probe is a point, it is recorded when the call ends.
 * @PROBESTAT_ACTION_RETURN: @function returns.  For every probe, this ends its
 *	call, the calls that reached it by tail calls, and its inlined bodies.
 * @PROBESTAT_ACTION_TAIL: @function makes a tail call; its spans stay open.
 *	Either the callee has RETURN and TAIL actions too, or this one needs
 *	PROBESTAT_ACTION_LAND.
 * @PROBESTAT_ACTION_LOOP: @function jumps back to its own ENTER, which then
 *	does not count as a new call
 * @PROBESTAT_ACTION_BEGIN: a range or an inlined body of @probe begins.  If a
 *	span of the same @copy is open in this frame, it ends: as measured if it
 *	was paused, else as PROBESTAT_LEFT.
 * @PROBESTAT_ACTION_END: the span of @probe and @copy ends, even if it is
 *	paused
 * @PROBESTAT_ACTION_PAUSE: that span stops counting, since other code follows
 * @PROBESTAT_ACTION_RESUME: that span continues counting
 * @PROBESTAT_ACTION_CANCEL: that span ends as PROBESTAT_UNWOUND, unless it is
 *	paused.  With a @copy of 0, the action only detects that deeper frames
 *	of any probe were unwound, so its site stays armed while any span probe
 *	is enabled.
 * @PROBESTAT_ACTION_HOLD: no effect, but @probe depends on this site being
 *	armed
 *
 * A site stays armed while the @probe of any of its actions is enabled.  If it
 * cannot be armed, each of those probes is disabled with an error.
 */
enum probestat_action_kind {
	PROBESTAT_ACTION_POINT,
	PROBESTAT_ACTION_ENTER,
	PROBESTAT_ACTION_RETURN,
	PROBESTAT_ACTION_TAIL,
	PROBESTAT_ACTION_LOOP,
	PROBESTAT_ACTION_BEGIN,
	PROBESTAT_ACTION_END,
	PROBESTAT_ACTION_PAUSE,
	PROBESTAT_ACTION_RESUME,
	PROBESTAT_ACTION_CANCEL,
	PROBESTAT_ACTION_HOLD,
	PROBESTAT_NR_ACTIONS
};

/* The site is a conditional branch; act only if it is taken, or only if not. */
#define PROBESTAT_ACTION_IF_TAKEN	(1 << 0)
#define PROBESTAT_ACTION_IF_NOT_TAKEN	(1 << 1)
/* The instructions that @adjust spans include one branch. */
#define PROBESTAT_ACTION_BRANCH		(1 << 2)
/* ENTER: the site is in a split-off part of @function; no new call if reached from @function. */
#define PROBESTAT_ACTION_PIECE		(1 << 3)
/* TAIL: the module ends the call with a probe at the return address. */
#define PROBESTAT_ACTION_LAND		(1 << 4)
/* TAIL: the callee's address is in memory, @distance bytes from the site. */
#define PROBESTAT_ACTION_SLOT		(1 << 5)
/* BEGIN, RESUME: an inlined body, which a RETURN measures.  A range would be PROBESTAT_LEFT. */
#define PROBESTAT_ACTION_INLINE		(1 << 6)
/* BEGIN, END: the range belongs to the thread rather than to one frame. */
#define PROBESTAT_ACTION_THREAD		(1 << 7)
/* RESUME: act as BEGIN if the body is not open. */
#define PROBESTAT_ACTION_OR_BEGIN	(1 << 8)
/* The return address is saved at @return_offset; else in the link register. */
#define PROBESTAT_ACTION_RETURN_SAVED	(1 << 9)
/* The location of the return address is unknown. */
#define PROBESTAT_ACTION_RETURN_UNKNOWN (1 << 10)
/* The site is @function's entry; do nothing when a LOOP led there.  ENTER implies it. */
#define PROBESTAT_ACTION_AT_ENTRY	(1 << 11)
/* TAIL: the callee's address is in the register whose DWARF number is @distance. */
#define PROBESTAT_ACTION_TARGET_REG	(1 << 12)
/* The canonical frame address is the word at @frame_reg plus @frame_offset.  Not in the kernel. */
#define PROBESTAT_ACTION_FRAME_INDIRECT (1 << 13)

/* As frame_reg: the frame is not known.  For POINT, HOLD and ranges of a thread. */
#define PROBESTAT_NO_FRAME 0xff

/**
 * struct probestat_action - one operation that a hit on a site performs
 * @kind: enum probestat_action_kind
 * @frame_reg: DWARF number of a register; see @frame_offset
 * @flags: PROBESTAT_ACTION_* flags
 * @probe: index of the probe
 * @function: a caller-chosen id of the function that contains the site
 * @copy: a caller-chosen id of the inlined instance of @probe
 * @frame_offset: @frame_reg plus this is the canonical frame address: the
 *	caller's stack pointer before its call.  It pairs entries with exits.
 * @return_offset: offset of the saved return address from the canonical frame
 *	address; -8 on x86-64
 * @adjust: number of instructions from the site to the point that the action
 *	represents: 1 for a RETURN on its return instruction, and negative for
 *	an ENTER after the function's first instruction
 * @distance: for ENTER, the function's address minus the site's; 0 or less.
 *	For TAIL, see PROBESTAT_ACTION_SLOT and PROBESTAT_ACTION_TARGET_REG.  For
 *	POINT, BEGIN and RESUME, 0 or a 16-bit id of the enclosing inlined
 *	instance; see PROBESTAT_CALLER_INLINED.
 * @fetch: sets variables of @probe at a POINT, ENTER, BEGIN or RESUME
 */
struct probestat_action {
	__u8 kind;
	__u8 frame_reg;
	__u16 flags;
	__u32 probe;
	__u32 function;
	__u32 copy;
	__s32 frame_offset;
	__s32 return_offset;
	__s32 adjust;
	__s32 distance;
	struct probestat_program fetch;
};

/*
 * Never emulate the instruction in the module.  For a return that is also its
 * function's first instruction, where another tool may have a uretprobe.
 */
#define PROBESTAT_SITE_NO_EMULATE  (1 << 0)
/*
 * Some kernels execute a probed instruction even after a handler has emulated
 * it, which only a trial can detect.  Until one has run, the module emulates
 * nothing.  For a trial, set this flag on a site in the caller's own code, at a
 * move of a register to itself, and execute it twice in a row.
 *
 * Likewise, only some kernels emulate a NOP, which decides its cost wherever the
 * module does not.  For that trial, set PROBESTAT_SITE_NO_EMULATE too, on a NOP
 * of four bytes.
 */
#define PROBESTAT_SITE_TRIAL	   (1 << 1)
/* With PROBESTAT_SITES_FUNCTIONS: the offset is a PROBESTAT_CALIBRATION_* number. */
#define PROBESTAT_SITE_CALIBRATION (1 << 2)

/**
 * struct probestat_site - an instruction to probe
 * @offset: in the file, or from the symbol _stext in the kernel
 * @semaphore: file offset of a USDT semaphore, or 0
 * @symbol: with PROBESTAT_SITES_FUNCTIONS, the address of a string, "name" or
 *	"module:name", that @offset is relative to.  If it is 0, @offset is absolute.
 * @flags: PROBESTAT_SITE_*
 * @nr_actions: the number of elements of probestat_sites.actions for this site.
 *	They run in order, and follow those of the previous site.
 */
struct probestat_site {
	__u64 offset;
	union {
		__u64 semaphore;
		__u64 symbol;
	};
	__u32 flags;
	__u32 nr_actions;
};

/* The sites are in the kernel.  They take POINT actions, in a tracing session. */
#define PROBESTAT_SITES_KERNEL	  (1 << 0)
/*
 * With PROBESTAT_SITES_KERNEL: each site is the start of a kernel function, and gets a
 * return probe.  It takes ENTER and POINT actions, in any session.  Of an action, only
 * @kind, @probe and @fetch are used.  The call must precede ADD_TARGET.  It fails with
 * EOPNOTSUPP if the kernel has no return probes or a counter has probestat_counter.cpus.
 *
 * A function that is refused does not fail the call, but sets probestat_probe_status.error:
 *
 * ENOENT	no such symbol, or its module is being unloaded
 * EINVAL	the kernel refuses it: it is blacklisted, or not the start of a function
 * EOPNOTSUPP	a return probe is unsafe: it is a .cold part, or notrace code of a
 *		kernel whose kprobes use ftrace
 * EEXIST	an earlier site has the same address
 * EDEADLK	the handlers need it.  For some functions, only START sets this.
 */
#define PROBESTAT_SITES_FUNCTIONS (1 << 1)

/**
 * struct probestat_sites - add sites of one file: all of them, or none
 * @size: size of this structure
 * @flags: PROBESTAT_SITES_*
 * @fd: the program or library, open for reading; -1 for the kernel
 * @reserved: zero
 * @sites: struct probestat_site.  An offset that the session has gives EEXIST.
 * @actions: struct probestat_action
 * @fetch: struct probestat_fetch
 *
 * The module cannot check instruction boundaries.  A site in the middle of an
 * instruction corrupts the program.
 */
struct probestat_sites {
	__u32 size;
	__u32 flags;
	__s32 fd;
	__u32 reserved;
	struct probestat_array sites;
	struct probestat_array actions;
	struct probestat_array fetch;
};

enum probestat_target_kind {
	PROBESTAT_TARGET_PROCESS, /* its threads, and all that they create */
	PROBESTAT_TARGET_THREAD,  /* that thread alone */
	PROBESTAT_TARGET_ALL,	  /* every process but the caller */
};

/* Count the process only from its next exec. */
#define PROBESTAT_TARGET_ON_EXEC (1 << 0)

/**
 * struct probestat_target - register tasks, and create their counters
 * @size: size of this structure
 * @kind: enum probestat_target_kind
 * @flags: PROBESTAT_TARGET_*
 * @pid: in the caller's pid namespace; 0 for the caller
 */
struct probestat_target {
	__u32 size;
	__u32 kind;
	__u32 flags;
	__s32 pid;
};

/**
 * struct probestat_restriction - count targets only in a cgroup, or on some CPUs
 * @size: size of this structure
 * @flags: zero
 * @cgroup_fd: a directory of the cgroup2 filesystem, or -1 for all cgroups.  The
 *	cgroup's descendants are included.
 * @reserved: zero
 * @cpus: __u32 CPU numbers; empty for all CPUs.  One that the machine cannot
 *	have gives ENODEV.  Per-CPU counters are created only on these, unless
 *	they have their own probestat_counter.cpus.
 *
 * A span that begins outside the restriction is not a hit, and neither is a
 * point or a sample there.  A span during which its thread goes outside is
 * PROBESTAT_MIGRATED, and that thread's totals are no longer valid.  The call
 * works once, before any counter, probe or target is added.
 */
struct probestat_restriction {
	__u32 size;
	__u32 flags;
	__s32 cgroup_fd;
	__u32 reserved;
	struct probestat_array cpus;
};

/**
 * struct probestat_control - start or stop a session; each happens once
 * @size: size of this structure
 * @flags: zero
 *
 * START arms the sites.  The kernel checks an instruction only when some process
 * maps it, so map the files (PROT_READ, MAP_PRIVATE) across this call: a site
 * that the kernel refuses then shows in probestat_probe_status.error.
 *
 * STOP removes the sites, counts open spans as unfinished and freezes the totals.
 *
 * END_INTERVAL needs PROBESTAT_CONFIG_INTERVALS, and works at any time.
 */
struct probestat_control {
	__u32 size;
	__u32 flags;
};

enum probestat_window_op {
	PROBESTAT_WINDOW_QUERY,
	PROBESTAT_WINDOW_ENABLE, /* or renew the limits of a probe that is enabled */
	PROBESTAT_WINDOW_DISABLE,
};

/* The probe counts new calls. */
#define PROBESTAT_WINDOW_IS_ENABLED  (1 << 0)
/* It does not, but its sites stay armed for its open spans. */
#define PROBESTAT_WINDOW_IS_DRAINING (1 << 1)
/* It has failed to arm or reached max_calls, and ENABLE has no effect. */
#define PROBESTAT_WINDOW_IS_FINAL    (1 << 2)

/**
 * struct probestat_window - enable, disable or query one probe
 * @probe: index of the probe
 * @op: enum probestat_window_op
 * @max_hits: for ENABLE, disable the probe after this many more traps
 * @max_drain_hits: if it takes this many more traps while it drains, count its
 *	open spans as PROBESTAT_DISARMED
 * @duration: for ENABLE, disable the probe after this many nanoseconds
 * @out_flags: PROBESTAT_WINDOW_IS_*
 * @out_open_spans: its spans that are being measured
 * @out_hits: its traps since START, of entries and exits alike.  A trap at a site
 *	that several probes need counts for one of them.
 * @out_disabled_ns: the time since START in which it was not enabled
 *
 * A limit of 0 is none.  The limits of a call before START count from START.  The
 * module enforces them, even if the caller is stopped.
 */
struct probestat_window {
	__u32 probe;
	__u32 op;
	__u32 max_hits;
	__u32 max_drain_hits;
	__u64 duration;
	__u32 out_flags;
	__u32 out_open_spans;
	__u64 out_hits;
	__u64 out_disabled_ns;
};

/* After disabling and before enabling, remove every breakpoint that no probe needs. */
#define PROBESTAT_WINDOWS_SWEEP (1 << 0)

/**
 * struct probestat_windows - enable and disable probes
 * @size: size of this structure
 * @flags: 0 or PROBESTAT_WINDOWS_SWEEP
 * @windows: struct probestat_window, which the call updates
 * @out_elapsed_ns: the time from START until this call or STOP
 * @out_other_hits: traps since START that count for no probe
 * @out_arming_ns: since START, the CPU time of inserting and sweeping breakpoints,
 *	plus the time for which targets waited for a probe at a return address
 *
 * Probes start enabled.  Without PROBESTAT_CONFIG_WINDOWS they can be changed only
 * before START, and without limits.  A query works at any time.
 *
 * A disabled probe counts no new call, but first drains: its open spans are measured
 * to their ends.  After that, each of its breakpoints is removed at its next hit, at
 * the expense of the thread that hits it, unless a sweep comes first.  Inserting and
 * sweeping breakpoints wait for an RCU grace period.  If a breakpoint cannot be
 * inserted, as for lack of memory, its probes stay disabled.
 */
struct probestat_windows {
	__u32 size;
	__u32 flags;
	struct probestat_array windows;
	__u64 out_elapsed_ns;
	__u64 out_other_hits;
	__u64 out_arming_ns;
};

enum probestat_scope {
	PROBESTAT_SCOPE_TOTAL,	/* all threads, exited ones too, and all CPUs */
	PROBESTAT_SCOPE_THREAD, /* the per-thread counters of thread @id; 0 for the caller */
	PROBESTAT_SCOPE_CPU,	/* the per-CPU counters of CPU @id */
};

/**
 * struct probestat_reading - read the counters
 * @size: size of this structure
 * @scope: enum probestat_scope
 * @id: see @scope
 * @out_valid: a bit for each counter in the scope that has counted throughout
 * @out_values: by counter.  Those of threads have the probes' cost removed.
 */
struct probestat_reading {
	__u32 size;
	__u32 scope;
	__s32 id;
	__u32 out_valid;
	__u64 out_values[PROBESTAT_MAX_COUNTERS];
};

/* Why a hit was not measured. */
enum probestat_reason {
	PROBESTAT_UNWOUND,     /* its frame was unwound without a return */
	PROBESTAT_UNFINISHED,  /* still open at exit, exec, STOP or this read */
	PROBESTAT_LEFT,	       /* a range was left, or begun again, before its end */
	PROBESTAT_SWITCHED,    /* the thread changed goroutine, or its fibre migrated */
	PROBESTAT_MIGRATED,    /* it changed CPU under a per-CPU counter, or left the restriction */
	PROBESTAT_MULTIPLEXED, /* a counter was off the PMU for part of it */
	PROBESTAT_NO_COUNTER,  /* a counter could not be created */
	PROBESTAT_SETUID,      /* perf ended the counters at a privileged exec */
	PROBESTAT_NO_LANDING,  /* a tail call returns to code that cannot be probed */
	PROBESTAT_TOO_DEEP,    /* PROBESTAT_MAX_DEPTH */
	PROBESTAT_NO_MEMORY,
	PROBESTAT_MAX_CALLS, /* open when its probe reached max_calls */
	PROBESTAT_TIMEOUT,   /* a worker did not set up the thread or a probe in time */
	PROBESTAT_DISARMED,  /* it began before its window, or outlasted max_drain_hits */
	PROBESTAT_MISSED,    /* kernel: inside another kprobe, or no return probe or log was free */
	PROBESTAT_INTERRUPT, /* kernel: in an interrupt, softirq or NMI */
	PROBESTAT_NR_REASONS
};

#define PROBESTAT_REASON_SLOTS 16
#define PROBESTAT_REASON_NAMES                                                                \
	"unwound", "unfinished", "left", "switched", "migrated", "multiplexed", "no_counter", \
		"setuid", "no_landing", "too_deep", "no_memory", "max_calls", "timeout",      \
		"disarmed", "missed", "interrupt"

/*
 * Histograms have 32 buckets for each power of two, so the middle of a bucket
 * is within 1.6% of any value in it.  Values under 64 have a bucket each.
 */
#define PROBESTAT_BUCKET_BITS 5

/* Bucket @index holds 2^shift values, starting at probestat_bucket_low(@index). */
static inline unsigned int probestat_bucket_shift(__u32 index)
{
	return index < 64 ? 0 : (index >> PROBESTAT_BUCKET_BITS) - 1;
}

static inline __u64 probestat_bucket_low(__u32 index)
{
	return (__u64)(index < 64 ? index : 32 + (index & 31)) << probestat_bucket_shift(index);
}

struct probestat_bucket {
	__u32 index;
	__u32 reserved;
	__u64 count;
};

/**
 * struct probestat_summary - one counter over the measured hits of a row
 * @sum: sum of the values
 * @self: @sum minus the measured spans that are nested in them
 * @total: @sum minus the nested spans of the same probe
 * @min: smallest value
 * @max: largest value
 * @squares_low: low 64 bits of the 128-bit sum of the values' squares
 * @squares_high: high 64 bits of that sum
 * @nr_buckets: number of struct probestat_bucket that follow; only non-empty
 *	ones, by ascending index
 * @reserved: zero
 *
 * Removing a hit's cost can make a span's value negative.  It is then 0 in @min,
 * @max and the buckets, but keeps its sign in the sums.  A negative sum reads 0.
 */
struct probestat_summary {
	__u64 sum;
	__u64 self;
	__u64 total;
	__u64 min;
	__u64 max;
	__u64 squares_low;
	__u64 squares_high;
	__u32 nr_buckets;
	__u32 reserved;
};

/**
 * struct probestat_trap_counts - the traps whose cost was removed from a row's values
 * @sum: from probestat_summary.sum
 * @self: from probestat_summary.self
 * @total: from probestat_summary.total
 * @max: the most that were removed from one value
 *
 * A hit is one trap, or two with PROBESTAT_STEP_SINGLE.  A span has those of the
 * hit that began it and of all hits inside it, and a point those of all earlier
 * hits of its thread.  Any error in the costs is multiplied by these counts.
 * See also probestat_costs.removal_traps.
 * The entry and the return of a kernel function are one trap each.
 */
struct probestat_trap_counts {
	__u64 sum;
	__u64 self;
	__u64 total;
	__u64 max;
};

enum probestat_item_type {
	PROBESTAT_ITEM_PROBE,	     /* struct probestat_probe_status */
	PROBESTAT_ITEM_ROW,	     /* struct probestat_row */
	PROBESTAT_ITEM_STRING,	     /* struct probestat_string */
	PROBESTAT_ITEM_HIT,	     /* struct probestat_hit */
	PROBESTAT_ITEM_SAMPLE,	     /* struct probestat_sample */
	PROBESTAT_ITEM_LOST,	     /* struct probestat_lost */
	PROBESTAT_ITEM_FILTERED,     /* struct probestat_filtered */
	PROBESTAT_ITEM_SLOWEST_LOST, /* struct probestat_slowest_lost */
};

/**
 * struct probestat_item - starts each item from GET_STATS, GET_ROWS and read()
 * @type: enum probestat_item_type; skip those that you do not know
 * @size: of the whole item, a multiple of 8
 */
struct probestat_item {
	__u32 type;
	__u32 size;
};

/* A target has mapped the probe's code. */
#define PROBESTAT_STATUS_MAPPED (1 << 0)
/* The probe reached probestat_config.max_calls and was disabled. */
#define PROBESTAT_STATUS_DONE	(1 << 1)

/* The remaining flags each give a reason why the probe may have missed calls. */
/* Its file was modified after ADD_SITES.  The new contents get no breakpoints. */
#define PROBESTAT_STATUS_FILE_CHANGED	(1 << 2)
/* The path that its file had at ADD_SITES leads to another file, or the file was deleted. */
#define PROBESTAT_STATUS_FILE_REPLACED	(1 << 3)
/* A target that executes its code had no breakpoints while it was ptraced. */
#define PROBESTAT_STATUS_PTRACED	(1 << 4)
/* A target that executes its code got no breakpoint, since it also maps that code as data. */
#define PROBESTAT_STATUS_MAPPED_AS_DATA (1 << 5)
/* A target executed a copy of one of its breakpoints, and the kernel sent it SIGTRAP. */
#define PROBESTAT_STATUS_CODE_COPIED	(1 << 6)
/* The kernel module that has its function was unloaded. */
#define PROBESTAT_STATUS_UNLOADED	(1 << 7)
/* A target got no breakpoint on a call instruction, since it may have an x86 shadow stack. */
#define PROBESTAT_STATUS_SHADOW_STACK	(1 << 8)

/**
 * struct probestat_probe_status - the state of a probe
 * @item: header
 * @probe: index of the probe
 * @flags: PROBESTAT_STATUS_*
 * @error: 0, or the errno with which a site failed to arm, which disables the
 *	probe
 * @kprobes: a bit for each enum probestat_kprobe that its kernel functions can have
 * @reserved: the former name of @kprobes
 * @error_offset: probestat_site.offset of that site
 */
struct probestat_probe_status {
	struct probestat_item item;
	__u32 probe;
	__u32 flags;
	__u32 error;
	union {
		__u32 kprobes;
		__u32 reserved;
	};
	__u64 error_offset;
};

/* Key n has no value. */
#define PROBESTAT_ROW_NULL(n)  (1 << (n))
/* The row counts the hits whose keys exceeded max_groups or the memory budget. */
#define PROBESTAT_ROW_OVERFLOW (1 << 8)
/*
 * The row is a node of the call tree: the probe's spans that began in the node whose
 * id is keys[0].  Its own id is keys[1], which is larger, and which a probestat_row_id
 * need not have.  It has no hits if only its descendants do.
 *
 * With PROBESTAT_ROW_OVERFLOW both ids are 0, and it has the probe's spans on all paths
 * that exceeded max_groups, PROBESTAT_MAX_TREE_DEPTH or the memory budget.
 */
#define PROBESTAT_ROW_NODE     (1 << 9)
/* The keys[0] of a root node. */
#define PROBESTAT_TREE_TOP     1

/**
 * struct probestat_row - the statistics of one probe under one key
 * @item: header
 * @probe: index of the probe
 * @flags: PROBESTAT_ROW_*
 * @keys: in the order of probestat_config.keys
 * @hits: equals @measured plus all of @unmeasured
 * @measured: hits in the summaries
 * @unmeasured: by enum probestat_reason
 *
 * A struct probestat_summary and its buckets follow for each counter.  A probe's
 * statistics are the sum of its rows; one without hits has none.
 *
 * Then comes a summary for each of probestat_probe.summed_vars, over the measured
 * hits in which it is not null; its buckets give their number, and its self and
 * total are 0.  A signed variable has two: of its values from 0 up, and of the
 * magnitudes of its negative values.
 *
 * The last bytes of the item are a struct probestat_trap_counts.
 */
struct probestat_row {
	struct probestat_item item;
	__u32 probe;
	__u32 flags;
	__u64 keys[PROBESTAT_MAX_KEYS];
	__u64 hits;
	__u64 measured;
	__u64 unmeasured[PROBESTAT_REASON_SLOTS];
};

/* The NUL-terminated text of a string that is a key. */
struct probestat_string {
	struct probestat_item item;
	__u64 key;
	char text[];
};

/**
 * struct probestat_filtered - the hits that a probe's filter rejected, if any
 * @item: header
 * @probe: index of the probe
 * @reserved: zero
 * @count: number of rejected hits; no row includes them
 */
struct probestat_filtered {
	struct probestat_item item;
	__u32 probe;
	__u32 reserved;
	__u64 count;
};

/* @count calls of @probe may have been among its slowest, but there was no memory for them. */
struct probestat_slowest_lost {
	struct probestat_item item;
	__u32 probe;
	__u32 reserved;
	__u64 count;
};

/**
 * struct probestat_stats - get all the statistics in one buffer
 * @size: size of this structure
 * @flags: zero
 * @buffer: receives a status for each probe, then the strings, then the rows
 *	and the counts of filtered hits
 * @length: capacity of @buffer, in bytes
 * @out_length: bytes written or, with EMSGSIZE, needed
 */
struct probestat_stats {
	__u32 size;
	__u32 flags;
	__u64 buffer;
	__u64 length;
	__u64 out_length;
};

/* The fields of a struct probestat_row that identify it. */
struct probestat_row_id {
	__u32 probe;
	__u32 flags;
	__u64 keys[PROBESTAT_MAX_KEYS];
};

/**
 * enum probestat_rows_kind - the items that PROBESTAT_GET_ROWS gives
 * @PROBESTAT_ROWS_STATUSES: the status of each probe from @next.probe on
 * @PROBESTAT_ROWS_TOTALS: for each probe from @next.probe on, the sum of its rows
 *	as one row with no keys, and its count of filtered hits
 * @PROBESTAT_ROWS_GROUPS: the rows of @next.probe from @next on.  They are in the
 *	order of their keys as unsigned numbers, with null after any number.  A
 *	caller is the least significant key, and the overflow is the last row.
 * @PROBESTAT_ROWS_LISTED: the rows that @ids names and that exist, in its order
 * @PROBESTAT_ROWS_NODES: the nodes of all span probes from @next on, by probe and
 *	then by keys[0], so each probe's overflow node is its first
 * @PROBESTAT_ROWS_SLOWEST: for each probe from @next.probe on, its slowest calls
 *	as struct probestat_hit, the most expensive first.  Their duration is 0.
 *	@next.keys is a cursor, which starts as zeroes.
 */
enum probestat_rows_kind {
	PROBESTAT_ROWS_STATUSES,
	PROBESTAT_ROWS_TOTALS,
	PROBESTAT_ROWS_GROUPS,
	PROBESTAT_ROWS_LISTED,
	PROBESTAT_ROWS_NODES,
	PROBESTAT_ROWS_SLOWEST,
};

/* Leave out the histograms: each nr_buckets is 0. */
#define PROBESTAT_ROWS_NO_BUCKETS (1 << 0)

/**
 * struct probestat_rows - get the statistics in pieces
 * @size: size of this structure
 * @flags: 0 or PROBESTAT_ROWS_NO_BUCKETS
 * @kind: enum probestat_rows_kind
 * @out_more: 1 if @buffer is full; repeat the call for the next piece
 * @buffer: receives whole items.  The strings of a row come just before it.
 * @length: capacity of @buffer
 * @out_length: bytes written or, with EMSGSIZE, needed for the first row
 * @next: the first row to return.  The call advances it.
 * @ids: struct probestat_row_id.  The call advances its address and count.
 * @out_groups: number of groups so far, up to probestat_config.max_groups
 *
 * Here and in GET_STATS, rows are read one after the other while targets run.
 */
struct probestat_rows {
	__u32 size;
	__u32 flags;
	__u32 kind;
	__u32 out_more;
	__u64 buffer;
	__u64 length;
	__u64 out_length;
	struct probestat_row_id next;
	struct probestat_array ids;
	__u64 out_groups;
};

/**
 * struct probestat_file - open the file of a caller
 * @size: size of this structure
 * @file: PROBESTAT_CALLER_FILE() of its key
 *
 * Returns a read-only, close-on-exec descriptor, even if the file is deleted.
 */
struct probestat_file {
	__u32 size;
	__u32 file;
};

/*
 * read() gives whole items in order of time, and never blocks: it returns 0 when
 * there are none.  poll() reports POLLIN once a ring is an eighth full, and
 * POLLHUP when no target is left.  Times are CLOCK_MONOTONIC nanoseconds.
 */

/**
 * struct probestat_hit - a measured hit or call
 * @item: header
 * @time: of a point, or of the end of a span
 * @pid: process, or 0 if the session's pid namespace does not have it
 * @tid: thread id
 * @cpu: CPU at @time
 * @probe: index of the probe
 * @duration: nanoseconds since the span began, the probes' cost included
 * @valid_counters: a bit for each counter that has a value
 * @valid_vars: a bit for each variable that is not null
 * @data: a value for each counter, then each variable: 8 bytes for a number,
 *	string_size for a string, which is NUL-terminated only if it is shorter
 */
struct probestat_hit {
	struct probestat_item item;
	__u64 time;
	__u32 pid;
	__u32 tid;
	__u32 cpu;
	__u32 probe;
	__u64 duration;
	__u32 valid_counters;
	__u32 valid_vars;
	__u64 data[];
};

/* @ip is in the kernel. */
#define PROBESTAT_SAMPLE_KERNEL (1 << 0)
/* @ip is the instruction that caused the event. */
#define PROBESTAT_SAMPLE_EXACT	(1 << 1)

/**
 * struct probestat_sample - an overflow of a sampling counter
 * @item: header
 * @time: timestamp of the overflow
 * @pid: process id
 * @tid: thread id
 * @cpu: CPU number
 * @counter: index of the counter
 * @flags: PROBESTAT_SAMPLE_*
 * @ip: instruction pointer; 0 in the kernel
 * @address: data address, or 0 if the event has none
 * @period: events since the previous sample
 */
struct probestat_sample {
	struct probestat_item item;
	__u64 time;
	__u32 pid;
	__u32 tid;
	__u32 cpu;
	__u16 counter;
	__u16 flags;
	__u64 ip;
	__u64 address;
	__u64 period;
};

/* Executable code of a file.  @key is the caller key of @start; see PROBESTAT_CALLER_FILE(). */
struct probestat_mapping {
	__u64 start;
	__u64 end;
	__u64 key;
};

#define PROBESTAT_STACK_REGS 32

/* The call ended in a tail call, so @ip is in its caller already. */
#define PROBESTAT_STACK_RETURNED (1 << 0)

/**
 * struct probestat_stack - the user registers and the top of the stack, to unwind
 * @flags: PROBESTAT_STACK_*
 * @instance: the inlined instance at @start_address, as in probestat_action.distance
 * @data_size: bytes in @data, a multiple of 8
 * @nr_mappings: number of struct probestat_mapping that follow @data: those that
 *	any address here points into.  A sample has none.
 * @ip: instruction pointer; 0 if there are no registers, or the span's frame is gone
 * @start_address: where the span began, or the point; 0 if that is in another frame
 * @frame_address: if @return_address is not 0, the CFA of the span's frame
 * @return_address: of the span's frame, or 0 if it is unknown
 * @data_address: the address of @data in the target
 * @regs: by DWARF number
 * @data: the stack.  A page that is not present reads as zeroes.
 *
 * A span's stack is copied at its end.  The structure is absent if its item ends
 * before it, for lack of memory or because the hit has no user context.
 */
struct probestat_stack {
	__u32 flags;
	__u32 instance;
	__u32 data_size;
	__u32 nr_mappings;
	__u64 ip;
	__u64 start_address;
	__u64 frame_address;
	__u64 return_address;
	__u64 data_address;
	__u64 regs[PROBESTAT_STACK_REGS];
	__u8 data[];
};

static inline __u64 probestat_stack_size(const struct probestat_stack *stack)
{
	return sizeof(*stack) + (__u64)stack->data_size +
	       (__u64)stack->nr_mappings * sizeof(struct probestat_mapping);
}

/* @count records or samples were dropped since the previous item of this type. */
struct probestat_lost {
	struct probestat_item item;
	__u64 count;
};

#endif /* _UAPI_PROBESTAT_H */
