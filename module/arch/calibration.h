/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that PROBESTAT_CALIBRATE calls. */
#ifndef PROBESTAT_ARCH_CALIBRATION_H
#define PROBESTAT_ARCH_CALIBRATION_H

/* The instructions of each leaf, its return included. */
#define PS_CALIBRATION_LENGTH 3

/* These are global so that a stripped module keeps the symbols, which kprobes need. */
void ps_breakpoint_leaf(void);
void ps_optimized_leaf(void);
void ps_ftrace_leaf(void);
void ps_baseline_leaf(void);
void ps_call_breakpoint_leaf(void);
void ps_call_optimized_leaf(void);
void ps_call_ftrace_leaf(void);
void ps_call_baseline_leaf(void);

#endif
