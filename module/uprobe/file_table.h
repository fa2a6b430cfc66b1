/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's references to files that its targets map, for caller keys, stacks and return sites.
 * Also detects that the path of a probed file now leads to another inode.
 */
#ifndef PROBESTAT_UPROBE_FILE_TABLE_H
#define PROBESTAT_UPROBE_FILE_TABLE_H

#include <linux/types.h>

struct file;
struct inode;
struct probestat_stack;
struct ps_file_name;
struct ps_session;
struct ps_thread;

bool ps_file_may_retain(const struct ps_session *session, const struct file *file);
struct file *ps_file_reopen(const struct file *file);
int ps_file_name_record(struct ps_file_name *name, const struct file *file);
bool ps_file_is_replaced(const struct ps_file_name *name, const struct file *file,
			 const struct inode *probed_inode);
bool ps_get_caller_key(struct ps_thread *thread, unsigned long address, u64 *key);
void ps_add_stack_mappings(struct ps_session *session, struct probestat_stack *stack);
int ps_file_open(struct ps_session *session, u32 number);
void ps_files_free(struct ps_session *session);

#endif
