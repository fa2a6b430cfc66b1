/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols that stay global under -fwhole-program. */
#ifndef PROBESTAT_BUILD_H
#define PROBESTAT_BUILD_H

#include <linux/compiler.h>

#ifdef MODULE
__visible int init_module(void);
__visible void cleanup_module(void);
#endif

#endif
