/* SPDX-License-Identifier: GPL-2.0 */
/* Sites in the kernel: registers their kprobes, and writes a trace record at each hit. */
#ifndef PROBESTAT_HANDLER_KPROBE_HANDLER_H
#define PROBESTAT_HANDLER_KPROBE_HANDLER_H

struct ps_requested_site;
struct ps_session;

int ps_kernel_sites_check(const struct ps_session *session);
int ps_kernel_site_arm(struct ps_requested_site *requested);
void ps_kernel_site_disarm(struct ps_requested_site *requested);

#endif
