/* SPDX-License-Identifier: GPL-2.0 */
/* Included before every source file: checks kernel options, and defines missing attributes. */
#ifndef PROBESTAT_COMPAT_COMPAT_H
#define PROBESTAT_COMPAT_COMPAT_H

#include "compiler.h"

#ifndef CONFIG_PERF_EVENTS
#error "probestat needs CONFIG_PERF_EVENTS=y"
#endif
#ifndef CONFIG_UPROBES
#error "probestat needs CONFIG_UPROBES=y: enable CONFIG_FTRACE and CONFIG_UPROBE_EVENTS"
#endif
#ifndef CONFIG_TRACEPOINTS
#error "probestat needs CONFIG_TRACEPOINTS=y: enable CONFIG_FTRACE and CONFIG_UPROBE_EVENTS"
#endif

#endif
