/* SPDX-License-Identifier: GPL-2.0 */
/* What emulate.c shares with its instruction generators. */
#ifndef SELFTESTS_EMULATE_MACHINE_H
#define SELFTESTS_EMULATE_MACHINE_H

#include <stdint.h>

#include "client/client.h"

/* No sum of scaled pointers into the data leads into the code. */
#define DATA 0x10000000UL
#define DATA_SIZE 8192
#define CODE 0x68000000UL
/* An instruction, and then traps. */
#define SLOT 32

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define ENCODING(bytes) { bytes, sizeof(bytes) - 1 }

struct encoding {
	const char *bytes;
	unsigned int size;
};

static __u64 random_state;

static uint64_t random_bits(void)
{
	return get_random(&random_state);
}

static unsigned int get_random_below(unsigned int limit)
{
	return random_bits() % limit;
}

#endif
