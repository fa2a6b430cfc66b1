// SPDX-License-Identifier: GPL-2.0
/* Calls each function of the assembly file five times, and prints what they computed. */
#include "flow.h"

struct shape {
	long (*function)(long argument, long *memory);
	long argument;
};

extern const struct shape shapes[];

int main(void)
{
	static long memory[8];

	warm_up();
	for (const struct shape *shape = shapes; shape->function; shape++) {
		long sum = 0;

		memset(memory, 0, sizeof(memory));
		for (int i = 0; i < 5; i++)
			sum += shape->function(shape->argument, memory);
		printf("%ld %ld\n", sum, memory[0]);
	}
	return 0;
}
