/* SPDX-License-Identifier: GPL-2.0 */
/* The module's own kprobes, which cost every task time, and so are enabled only for sessions. */
#ifndef PROBESTAT_TASK_SESSION_KPROBES_H
#define PROBESTAT_TASK_SESSION_KPROBES_H

#include <linux/types.h>

struct kprobe;
struct ps_session;

enum ps_session_kprobe {
	PS_KPROBE_SIGRETURN,
	PS_KPROBE_STALE_TRAP,
	PS_NR_SESSION_KPROBES
};

void ps_session_kprobe_register(enum ps_session_kprobe index, struct kprobe *kprobe);
bool ps_session_kprobe_is_enabled(enum ps_session_kprobe index);
void ps_session_kprobes_acquire(struct ps_session *session);
void ps_session_kprobes_release(struct ps_session *session);
void ps_session_kprobes_exit(void);

#endif
