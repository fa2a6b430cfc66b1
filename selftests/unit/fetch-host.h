/* SPDX-License-Identifier: GPL-2.0 */
/* The module's checker and interpreter, built for the host over made-up registers and memory. */
#ifndef SELFTESTS_FETCH_HOST_H
#define SELFTESTS_FETCH_HOST_H

#include <endian.h>
#include <errno.h>

#include "lib/util.h"

#define HOST_REGISTERS 16

static u8 host_memory[4096];

#define swap(a, b)             \
	({                     \
		u64 __a = (a); \
		(a) = (b);     \
		(b) = __a;     \
	})
#define __uninitialized
#define likely(condition) (condition)
#define le64_to_cpu le64toh
#define fls64(value) (64 - __builtin_clzll(value))
#define sign_extend64(value, top) ((s64)((value) << (63 - (top))) >> (63 - (top)))
#define div64_s64(a, b) ((s64)(a) / (s64)(b))
#define div64_u64_rem(a, b, rest) (*(rest) = (a) % (b))
#define instruction_pointer(regs) ps_get_reg(regs, 0)
#define ps_get_thread_pointer() 0x200
#define ps_reg_is_valid(reg) ((reg) < HOST_REGISTERS)
#define ps_get_reg(regs, reg) (((const u64 *)(regs))[reg])

#include "../../module/lib/fetch.c"

#undef sign_extend64

bool ps_memory_read(enum ps_memory memory, void *to, unsigned long address, size_t size)
{
	if (memory != PS_MEMORY_USER || address > sizeof(host_memory) - size)
		return false;
	memcpy(to, host_memory + address, size);
	return true;
}

bool ps_memory_read_string(enum ps_memory memory, char *to, unsigned long address, size_t size)
{
	if (!ps_memory_read(memory, to, address, size))
		return false;
	memset(to + strnlen(to, size), 0, size - strnlen(to, size));
	return true;
}

static struct ps_layout host_layout(const struct probestat_probe *def)
{
	struct ps_layout layout = { .nr_vars = def->nr_vars };

	for (u32 i = 0; i < def->nr_vars; i++) {
		layout.word[i] = layout.nr_words;
		layout.string_size[i] = def->string_size[i];
		layout.nr_words += def->string_size[i] / sizeof(u64) ?: 1;
	}
	return layout;
}

#endif
