/* SPDX-License-Identifier: GPL-2.0 */
/* USDT markers. */
#pragma once

#include "host/elf/binary.h"

/* One site of a marker.  The strings point into the binary. */
struct marker {
	u64 address;
	u64 semaphore; /* or 0 */
	const char *provider;
	const char *name;
	const char *arguments;
};

typedef VEC(struct marker) marker_vec;

/* The markers that match both globs, by provider, name and address.  The caller frees .items. */
marker_vec markers_find(struct binary *bin, const char *provider, const char *name);
/* Formats @marker as %sdt_PROVIDER:NAME.  The caller frees the result. */
char *marker_format_label(const struct marker *marker);
bool markers_share_name(const struct marker *a, const struct marker *b);
