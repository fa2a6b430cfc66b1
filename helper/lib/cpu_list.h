/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of CPUs in the kernel's syntax, such as "0,2-3". */
#pragma once

#include "lib/util.h"

/* The largest NR_CPUS that Linux can be configured with. */
#define MAX_CPUS 8192

/* Ascending, without duplicates. */
typedef VEC(u32) cpu_list;

/* Fills the empty @cpus.  Returns false if @text is not such a list. */
bool cpu_list_parse(cpu_list *cpus, const char *text);
bool cpu_list_contains(const cpu_list *cpus, u32 cpu);
