/* SPDX-License-Identifier: GPL-2.0 */
/* The part that the fuzzers share.  Each defines the two functions that are declared here. */
#ifndef SELFTESTS_FUZZ_H
#define SELFTESTS_FUZZ_H

#include <sanitizer/lsan_interface.h>
#include <stdio.h>

#include "lib/util.h"

/* @data is followed by a NUL.  It may die(), as the helper would. */
static void process_input(const char *data, size_t length);
/* Frees what process_input() has built, also if it died. */
static void free_state(void);

/* Where output goes. */
static FILE *sink;

#define ensure(condition)                                                               \
	do {                                                                            \
		if (!(condition)) {                                                     \
			fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                        \
		}                                                                       \
	} while (0)

static bool is_accepted(const char *data, size_t length)
{
	static jmp_buf catcher;

	die_message[0] = '\0';
	die_catcher = &catcher;
	if (!setjmp(catcher))
		process_input(data, length);
	free_state();
	return !die_message[0];
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t length)
{
	__autofree char *copy = memcpy(xcalloc(length + 1, 1), data, length);
	bool accepted;

	if (!sink)
		sink = fopen("/dev/null", "we");

	/* An error ends the real helper, so only an input that is accepted can leak. */
	__lsan_disable();
	accepted = is_accepted(copy, length);
	__lsan_enable();
	if (accepted)
		ensure(is_accepted(copy, length));
	return 0;
}

#endif
