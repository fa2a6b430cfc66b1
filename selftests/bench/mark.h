/* SPDX-License-Identifier: GPL-2.0 */
/* The profiler knows the start and the end of a loop by a page that starts with so many nops. */
#define MARK_NOPS 111
