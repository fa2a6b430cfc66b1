// SPDX-License-Identifier: GPL-2.0
/* Variables that are not simply in a register or a slot.  guest/vars/locations.sh reads them. */
#include <stdio.h>

#include "vars.h"

struct pair {
	long first;
	long second;
};

struct halves {
	int low;
	int high;
};

/* Only locations-other.c defines these. */
struct secret;
extern struct secret secret;
extern int declared;
void touch_others(void);

PROBED void kinds(volatile _Atomic int *restrict count, int (*print)(const char *, ...),
		  long double wide)
{
	USE(count);
	USE(print);
	USE((long)wide);
}

PROBED void others(struct secret *pointer)
{
	USE(pointer);
	USE(declared);
}

PROBED void in_pieces(struct pair pair)
{
	USE(pair.first + pair.second);
}

INLINED void follow(const long *pointer, int constant)
{
	USE(*pointer + constant);
}

PROBED void constants(long value)
{
	const struct halves halves = { 3, -4 };
	const double ratio = 0.1;
	const float third = 1.0f / 3;

	follow(&value, -9);
	USE(halves.low + (long)(ratio + third));
}

PROBED long on_stack(long a, long b, long c, long d, long e, long f, long last)
{
	return a + b + c + d + e + f + last;
}

int main(void)
{
	struct pair pair = { 5, 6 };

	kinds(NULL, printf, 1);
	touch_others();
	others(&secret);
	in_pieces(pair);
	constants(21);
	USE(on_stack(1, 2, 3, 4, 5, 6, 7));
	return 0;
}
