/* SPDX-License-Identifier: GPL-2.0 */
/* Testing code that dies on bad input, and properties over seeded random input. */
#ifndef SELFTESTS_UNIT_PARSERS_H
#define SELFTESTS_UNIT_PARSERS_H

#include "tap.h"
#include "lib/util.h"

/* die() ends the real helper, so what it leaves behind is no leak. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}

/* False if @function dies; its message is then in die_message. */
static bool survives(void (*function)(void *), void *argument)
{
	static jmp_buf catcher;

	die_message[0] = '\0';
	die_catcher = &catcher;
	if (!setjmp(catcher))
		function(argument);
	die_catcher = NULL;
	return !die_message[0];
}

static inline size_t below(size_t limit)
{
	return random() % limit;
}

/* Tries ROUNDS seeds, from SEED on. */
static inline void holds(bool (*property)(void), const char *name)
{
	unsigned int seed = atoi(getenv("SEED") ?: "1");
	unsigned int end = seed + atoi(getenv("ROUNDS") ?: "2000");

	for (; seed < end; seed++) {
		srandom(seed);
		if (!property())
			break;
	}
	if (!check(seed == end, "%s", name))
		note("SEED=%u: %s", seed, die_message);
}

#endif
