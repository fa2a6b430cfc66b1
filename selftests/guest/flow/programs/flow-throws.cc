// SPDX-License-Identifier: GPL-2.0
// Exceptions through calls and through inlined code.
#include "flow.h"

static int destroyed;

struct guard {
	~guard()
	{
		destroyed++;
	}
};

probed void parse(int i)
{
	touch(2);
	if (i & 1)
		throw i;
}

probed void cleans(int i)
{
	guard here;

	touch(1);
	parse(i);
}

probed void thrower(int i)
{
	if (i & 1)
		throw i;
}

inlined void passes_through(int i)
{
	touch(1);
	thrower(i);
	touch(1);
}

inlined void cleans_inline(int i)
{
	guard here;

	touch(3);
	if (i & 1)
		throw i;
}

probed int catches(int i)
{
	int caught = 0;

	try {
		cleans(i);
	} catch (int) {
		caught++;
	}
	try {
		passes_through(i);
	} catch (int) {
		touch(5);
		caught++;
	}
	try {
		cleans_inline(i);
	} catch (int) {
		touch(5);
		caught++;
	}
	return caught;
}

int main()
{
	int caught = 0;

	try {
		throw 0;
	} catch (int) {
		warm_up();
	}
	for (int i = 0; i < 100; i++)
		caught += catches(i);
	printf("%d caught, %d destroyed\n", caught, destroyed);
}
