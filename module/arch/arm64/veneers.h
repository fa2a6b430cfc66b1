/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each call of a kernel function adds a relocation of 24 bytes to the module's file.  The functions
 * below are called from many sites, so they get a local veneer, which needs only one.  A veneer
 * branches without linking, so the function still sees its real caller.
 */
#ifndef PROBESTAT_ARCH_ARM64_VENEERS_H
#define PROBESTAT_ARCH_ARM64_VENEERS_H

#include <linux/bitmap.h>
#include <linux/file.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/sched/clock.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#define PS_EMIT_VENEER(name, target) \
	asm(".pushsection .text; .balign 4; " name ": b " target "; .popsection")

#define PS_DEFINE_VENEER(function)                                    \
	void ps_veneer_##function(void);                              \
	extern typeof(function) function asm("ps_veneer_" #function); \
	PS_EMIT_VENEER("ps_veneer_" #function, #function)

#ifdef CONFIG_STACKPROTECTOR
/* No declaration renames the compiler's calls of this one, so Kbuild has the linker wrap it. */
PS_EMIT_VENEER("__stack_chk_fail", "__real___stack_chk_fail");
#endif

PS_DEFINE_VENEER(__sw_hweight64);
PS_DEFINE_VENEER(bitmap_free);
PS_DEFINE_VENEER(copy_from_user_nofault);
PS_DEFINE_VENEER(flush_work);
PS_DEFINE_VENEER(fput);
PS_DEFINE_VENEER(free_percpu);
PS_DEFINE_VENEER(irq_work_queue);
PS_DEFINE_VENEER(kfree);
PS_DEFINE_VENEER(ktime_get_mono_fast_ns);
PS_DEFINE_VENEER(ktime_get_raw_fast_ns);
PS_DEFINE_VENEER(kvfree);
PS_DEFINE_VENEER(memcpy);
PS_DEFINE_VENEER(memset);
PS_DEFINE_VENEER(mutex_unlock);
PS_DEFINE_VENEER(perf_event_read_value);
PS_DEFINE_VENEER(sched_clock);
PS_DEFINE_VENEER(seq_printf);
PS_DEFINE_VENEER(seq_putc);
PS_DEFINE_VENEER(synchronize_rcu);
PS_DEFINE_VENEER(xa_find);
PS_DEFINE_VENEER(xa_find_after);
PS_DEFINE_VENEER(xa_load);
#ifndef mutex_lock
PS_DEFINE_VENEER(mutex_lock);
#endif
#if defined(PS_HAS_COND_RESCHED) && !defined(CONFIG_PREEMPTION)
PS_DEFINE_VENEER(__cond_resched);
#endif

#endif
