/* SPDX-License-Identifier: GPL-2.0 */
/* Names in the folded format of flamegraph.pl. */
#pragma once

/* Returns @name as a frame, for the caller to free.  The format cannot quote its separator. */
char *escape_folded_frame(const char *name);
