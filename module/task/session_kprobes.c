// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "lib/sync.h"
#include "session_kprobes.h"
#include "types/session.h"

/*
 * In jiffies.  Calibration runs sessions in quick succession, and patching text is slow.  The delay
 * also covers a thread that trapped on the last session's last breakpoint.
 */
#define DISABLE_DELAY HZ

/* Guards running_sessions, and changes of enabled_kprobes and of the kprobes' state. */
static DEFINE_MUTEX(kprobe_lock);
static unsigned long running_sessions;
static unsigned long enabled_kprobes __read_mostly;
/* NULL where the registration failed. */
static struct kprobe *session_kprobes[PS_NR_SESSION_KPROBES];

/* Registers @kprobe, disabled, if the kernel allows.  It is unregistered with all the others. */
void __init ps_session_kprobe_register(enum ps_session_kprobe index, struct kprobe *kprobe)
{
	kprobe->flags = KPROBE_FLAG_DISABLED;
	if (!register_kprobe(kprobe))
		session_kprobes[index] = kprobe;
}

bool ps_session_kprobe_is_enabled(enum ps_session_kprobe index)
{
	return READ_ONCE(enabled_kprobes) & BIT(index);
}

/* Enables the kprobes if any session is running, and else disables them. */
static void update_kprobes(struct work_struct *unused)
{
	unsigned int i;

	mutex_lock(&kprobe_lock);
	for (i = 0; i < PS_NR_SESSION_KPROBES; i++) {
		struct kprobe *kprobe = session_kprobes[i];

		if (kprobe && ps_session_kprobe_is_enabled(i) != !!running_sessions &&
		    !(running_sessions ? enable_kprobe(kprobe) : disable_kprobe(kprobe)))
			WRITE_ONCE(enabled_kprobes, enabled_kprobes ^ BIT(i));
	}
	mutex_unlock(&kprobe_lock);
}

static DECLARE_DELAYED_WORK(kprobe_disable_work, update_kprobes);

/* Call before @session has its first hit. */
void ps_session_kprobes_acquire(struct ps_session *session)
{
	mutex_lock(&kprobe_lock);
	__set_bit(session->slot, &running_sessions);
	mutex_unlock(&kprobe_lock);
	update_kprobes(NULL);
}

/* Call once the breakpoints of @session are removed.  Does nothing if it acquired no kprobes. */
void ps_session_kprobes_release(struct ps_session *session)
{
	mutex_lock(&kprobe_lock);
	if (__test_and_clear_bit(session->slot, &running_sessions) && !running_sessions)
		mod_delayed_work(ps_workqueue, &kprobe_disable_work, DISABLE_DELAY);
	mutex_unlock(&kprobe_lock);
}

void ps_session_kprobes_exit(void)
{
	unsigned int i;

	cancel_delayed_work_sync(&kprobe_disable_work);
	for (i = 0; i < PS_NR_SESSION_KPROBES; i++)
		if (session_kprobes[i])
			unregister_kprobe(session_kprobes[i]);
}
