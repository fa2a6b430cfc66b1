/* SPDX-License-Identifier: GPL-2.0 */
/* Copies a struct probestat_array from user space, converting from the caller's element size. */
#ifndef PROBESTAT_LIB_USER_ARRAY_H
#define PROBESTAT_LIB_USER_ARRAY_H

#include <linux/types.h>

struct probestat_array;

int ps_copy_user_struct(void *to, size_t size, const void __user *from, size_t user_size);
void *ps_copy_user_array(const struct probestat_array *array, size_t size, u32 max_count);
int ps_copy_user_cpus(unsigned long *bitmap, const struct probestat_array *array);

#endif
