/* SPDX-License-Identifier: GPL-2.0 */
/* The handlers of the return probes of kernel functions. */
#ifndef PROBESTAT_HANDLER_FUNCTION_HANDLER_H
#define PROBESTAT_HANDLER_FUNCTION_HANDLER_H

struct kretprobe_instance;
struct ps_session;
struct pt_regs;

int ps_handle_function_entry(struct kretprobe_instance *instance, struct pt_regs *regs);
int ps_handle_function_return(struct kretprobe_instance *instance, struct pt_regs *regs);
void ps_find_return_trampolines(void);
void ps_refuse_handler_dependencies(struct ps_session *session);
void ps_replay_own_logs(void);

#endif
