// SPDX-License-Identifier: GPL-2.0
/* Calls functions with known values of every kind of type.  guest/vars/values.sh reads them. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "vars.h"

enum colour {
	RED = -1,
	GREEN,
	BLUE = 200
};

struct inner {
	short c[5];
	int grid[2][3];
};

struct outer {
	long v;
	struct inner b;
	struct outer *next;
	unsigned int low : 3;
	int negative : 7;
	unsigned long long wide : 40;
	enum colour colour;
	union {
		uint32_t word;
		uint8_t bytes[4];
	};
	char tag[4];
	char after[8];
	const char *name;
	float ratio;
	double precise;
};

struct pair {
	int first;
	int second;
};

struct big {
	long words[6];
};

static volatile double sink;
int global = -42;
static struct pair pairs[3] = { { 1, 2 }, { 3, 4 }, { 5, 6 } };
__thread int per_thread = 77;
__thread char aligned_tls[3] __attribute__((aligned(64))) = "ab";

PROBED void entry(long a, struct outer *p)
{
	USE(a + p->v);
}

PROBED void scalars(signed char c, unsigned short s, bool yes, enum colour colour)
{
	USE(c + s + yes + colour);
}

PROBED void wide(int first, long long big, unsigned long long most)
{
	USE(first + (long)(big >> 20) + (long)(most >> 40));
}

PROBED void many(int a, int b, int c, int d, int e, int f, int g, int h, int i, short j)
{
	USE(a + b + c + d + e + f + g + h + i + j);
}

PROBED void members(struct outer *p, int i)
{
	USE(p->v + i);
}

PROBED void strings(const char *literal, const char *nothing, const char *bad, const char *endless)
{
	USE(literal);
	USE(nothing);
	USE(bad);
	USE(endless);
}

PROBED void mixed(double d, int after)
{
	/* A 32-bit Arm kernel cannot probe a floating-point instruction. */
	__asm__ volatile("nop" : : "r"(after) : "memory");
	sink = d;
}

PROBED int by_value(struct pair pair, int after)
{
	return pair.first * pair.second + after;
}

PROBED struct big big_result(int n)
{
	return (struct big){ { n, n, n, n, n, n } };
}

PROBED int changes(int n)
{
	n += 5;
	n *= 2;
	return n;
}

PROBED void escapes(long *address)
{
	USE(address);
}

/* The first value of @lost is never stored, and the store to its slot is of @kept. */
PROBED void overwrites(long lost, long kept)
{
	lost = kept;
	escapes(&lost);
}

PROBED long variadic(int count, ...)
{
	__builtin_va_list args;
	long sum = 0;

	__builtin_va_start(args, count);
	while (count--)
		sum += __builtin_va_arg(args, int);
	__builtin_va_end(args);
	return sum;
}

PROBED void large_frame(int n)
{
	char buffer[70000];

	buffer[0] = n;
	USE(buffer);
}

PROBED long long negative_result(int n)
{
	return -5000000000LL * n;
}

PROBED struct outer *pointer_result(struct outer *p)
{
	return p->next;
}

PROBED void mark(int n)
{
	USE(n);
}

PROBED void locals(int n)
{
	static int calls = 10;
	const int constant = -9;

	calls++;
	for (int i = 0; i < n; i++) {
		int square = i * i;

		mark(square);
		USE(square);
	}
	USE(&calls);
	USE(constant);
}

int main(void)
{
	struct outer last = { .v = 7 };
	struct outer all = {
		.b = { .c = { 0, 1, 2, -3, 4 }, .grid = { { 1, 2, 3 }, { 4, 5, 6 } } },
		.next = &last,
		.low = 5,
		.negative = -60,
		.wide = 0xfedcba9876,
		.colour = BLUE,
		.word = 0x04030201,
		.tag = { 'f', 'u', 'l', 'l' },
		.after = "more",
		.name = "a \"name\"\n",
		.ratio = 0.5f,
		.precise = -2.25,
	};
	char endless[400];

	for (long a = 1; a <= 5; a++) {
		all.v = 10 * a;
		entry(a, &all);
	}
	scalars(-7, 65535, true, RED);
	wide(1, -5000000000LL, 0x100000002);
	many(1, 2, 3, 4, 5, 6, 7, 8, 9, -10);
	/* A page that the program has not touched can be out of reach. */
	global--;
	per_thread++;
	USE(pairs);
	members(&all, 2);
	memset(endless, 'x', sizeof(endless));
	strings("hello", NULL, (const char *)16, endless);
	mixed(1.5, 3);
	USE(by_value(pairs[1], 9));
	USE(big_result(11).words[3]);
	USE(changes(4));
	overwrites(1, 2);
	USE(variadic(2, 30, 40));
	large_frame(12);
	USE((long)negative_result(2));
	USE(pointer_result(&all));
	locals(3);
	return 0;
}
