/* SPDX-License-Identifier: GPL-2.0 */
/* TAP for tests in C. Each check returns whether it passed; main() returns finish(). */
#ifndef SELFTESTS_TAP_H
#define SELFTESTS_TAP_H

#include <stdint.h>

#define TAP_NAME(n) __attribute__((format(printf, n, (n) + 1)))

#define check(condition, ...) tap_check(__FILE__, __LINE__, condition, __VA_ARGS__)
#define is(got, expected, ...) tap_is(__FILE__, __LINE__, got, expected, __VA_ARGS__)
#define is_str(got, expected, ...) tap_is_str(__FILE__, __LINE__, got, expected, __VA_ARGS__)

TAP_NAME(4) bool tap_check(const char *file, int line, bool passed, const char *name, ...);
TAP_NAME(5)
bool tap_is(const char *file, int line, int64_t got, int64_t expected, const char *name, ...);
TAP_NAME(5)
bool tap_is_str(const char *file, int line, const char *got, const char *expected, const char *name,
		...);
TAP_NAME(1) void note(const char *format, ...);
int finish(void);

#endif
