/* SPDX-License-Identifier: GPL-2.0 */
/* What the two halves of the libbpf program share. */
#include <linux/types.h>

#define MAX_COUNTERS 4
#define MAX_FUNCTIONS 16384

struct totals {
	__u64 calls;
	__u64 sums[MAX_COUNTERS];
};
