/* SPDX-License-Identifier: GPL-2.0 */
/* The glibc-hwcaps subdirectories, in which glibc finds libraries built for newer CPUs. */
#pragma once

#define HWCAPS "/glibc-hwcaps/"

/* The subdirectories for this CPU, or with @any_cpu all, by priority.  "" ends the list. */
const char *const *hwcaps_get_subdirectories(bool any_cpu);
