/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the kernel as the module's decoders need, on a CPU without optional features. */
#include "lib/util.h"

#define BIT_ULL(nr) (1ULL << (nr))
#define GENMASK_ULL(high, low) (~0ULL >> (63 - (high)) & ~0ULL << (low))
#define __fls(value) (63 - __builtin_clzll(value))
#define sign_extend64(value, top) ((s64)((u64)(value) << (63 - (top))) >> (63 - (top)))
#define min_t(type, a, b) ((type)(a) < (type)(b) ? (type)(a) : (type)(b))
#define le32_to_cpu le32toh
#define fallthrough __attribute__((__fallthrough__))
#define cpu_have_named_feature(...) false

/* The x86 decoder stores the offsets of these. */
struct pt_regs {
	u64 ax, bx, cx, dx, si, di, bp, sp, r8, r9, r10, r11, r12, r13, r14, r15, ip;
};
