/* SPDX-License-Identifier: GPL-2.0 */
/* Per-task state for recognising a probed instruction that is restarted after a signal. */
#ifndef PROBESTAT_TYPES_RESTART_H
#define PROBESTAT_TYPES_RESTART_H

#include <linux/types.h>

/* The maximum nesting depth of signal handlers that interrupted a probed instruction. */
#define PS_MAX_RESTARTS 4

/**
 * struct ps_restart - a probed instruction that raised a signal
 * @ip: its address
 * @sp: the stack pointer at that instruction
 * @handler_stack: the lowest address of the stack that the signal handler runs on
 * @handler_stack_size: its size in bytes
 * @registers_hash: hash of the general registers; compared only if @untracked
 * @untracked: the sigreturn kprobe will not see the signal handler return
 */
struct ps_restart {
	unsigned long ip;
	unsigned long sp;
	unsigned long handler_stack;
	size_t handler_stack_size;
	u32 registers_hash;
	bool untracked;
};

/**
 * struct ps_restarts - the interrupted instructions of one task, accessed only by that task
 * @expected: bit i is set if the signal handler of @entries[i] has returned, or is untracked
 * @in_handler: bit i is set if that signal handler is still running
 * @next_victim: modulo PS_MAX_RESTARTS, the entry to overwrite when all are in use
 * @entries: entry i is valid if bit i is set in either mask
 */
struct ps_restarts {
	unsigned long expected;
	unsigned long in_handler;
	unsigned int next_victim;
	struct ps_restart entries[PS_MAX_RESTARTS];
};

#endif
