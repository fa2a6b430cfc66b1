// SPDX-License-Identifier: GPL-2.0
/* Inlined calls and lines that are easy to miscount.  The test finds lines by tag. */
#include <cctype>

#define OUT_OF_LINE extern "C" __attribute__((noinline))

static volatile int sink;

/* The call for the character table is hoisted out of the caller's loop. */
static inline bool is_name_char(char c)
{
	return (isalnum)((unsigned char)c) || c == '_' || c == '.';
}

OUT_OF_LINE const char *skip_name(const char *text)
{
	while (is_name_char(*text))
		text++;
	return text;
}

/* Its test is duplicated into two loops, and has all their branches. */
static inline bool is_even(long value)
{
	return value % 2 == 0;
}

static inline const long *find_even(const long *next, const long *end)
{
	while (next != end && !is_even(*next))
		next++;
	return next;
}

OUT_OF_LINE long sum_even(const long *values, const long *end)
{
	long sum = 0;

	for (values = find_even(values, end); values != end; values = find_even(values + 1, end))
		sum += *values;
	return sum;
}

static inline void store_value(int value)
{
	sink = value;
}

OUT_OF_LINE void store_unrolled()
{
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++) /* head */
		store_value(i); /* body */
}

static inline int scale_value(int value)
{
	return value * 5 + (value >> 3);
}

int scaled[64];

/* One pass of the vectorised loop does the work of several calls. */
OUT_OF_LINE void scale_values()
{
	for (int i = 0; i < 64; i++)
		scaled[i] = scale_value(scaled[i]); /* vectorised */
}

struct Guard {
	~Guard()
	{
		sink = sink + 1;
	}
};

OUT_OF_LINE void throw_error()
{
	throw 1;
}

/* The destructor is inlined in a landing pad, just before the call of _Unwind_Resume(). */
OUT_OF_LINE void run_guarded()
{
	Guard guard;

	throw_error();
}

int main()
{
	const char *volatile text = "a_b ";
	const long *volatile end;
	long values[50];

	for (int i = 0; i < 50; i++)
		values[i] = i / 3 + sink;
	end = values + 50;
	sink = sum_even(values, end);
	for (int i = 0; i < 5; i++) {
		sink = *skip_name(text);
		store_unrolled();
		scale_values();
		try {
			run_guarded();
		} catch (int) {
		}
	}
	return 0;
}
