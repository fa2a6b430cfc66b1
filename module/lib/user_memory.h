/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the memory of the probed code without blocking on another process, and finds its files. */
#ifndef PROBESTAT_LIB_USER_MEMORY_H
#define PROBESTAT_LIB_USER_MEMORY_H

#include <linux/types.h>

#include "probestat.h"

struct file;

/**
 * enum ps_memory - how ps_memory_read() accesses an address
 * @PS_MEMORY_KERNEL: in any context: as a kernel address, or a user address whose page is present
 * @PS_MEMORY_USER: as a user address of current.  May sleep, and may fault the page in.
 * @PS_MEMORY_USER_NO_FAULT: likewise, but maps no page, so that the target's count of page faults
 *	does not change.  An absent page is read from its file if it has one.
 */
enum ps_memory {
	PS_MEMORY_KERNEL,
	PS_MEMORY_USER,
	PS_MEMORY_USER_NO_FAULT,
};

struct file *ps_find_code_file(unsigned long address, u64 *offset);
unsigned long ps_get_mapped_size(unsigned long address);
void ps_find_stack_mappings(struct probestat_stack *stack,
			    struct file *files[PROBESTAT_MAX_MAPPINGS]);
bool ps_file_can_stall(const struct file *file);
bool ps_has_breakpoint(unsigned long address);
bool ps_memory_read(enum ps_memory memory, void *to, unsigned long address, size_t size);
bool ps_memory_read_string(enum ps_memory memory, char *to, unsigned long address, size_t size);
unsigned long ps_skip_rewritten_nop(unsigned long address);

#endif
