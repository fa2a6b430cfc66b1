/* SPDX-License-Identifier: GPL-2.0 */
/* Compiler attributes that older kernels do not define. */
#ifndef PROBESTAT_COMPAT_COMPILER_H
#define PROBESTAT_COMPAT_COMPILER_H

#include <linux/compiler_types.h>

/* Exempts a local variable from CONFIG_INIT_STACK_ALL_ZERO; since Linux 6.10. */
#ifndef __uninitialized
#if __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

/* Inlines all callees that are not noinline, which -Os would leave as calls; since Linux 6.5. */
#ifndef __flatten
#define __flatten __attribute__((flatten))
#endif

#endif
