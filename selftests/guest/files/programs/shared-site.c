// SPDX-License-Identifier: GPL-2.0
/* 100 calls of a function whose constant decodes as x86 returns if an opcode before it is lost. */
#include <stdio.h>

static volatile long long sink;

__attribute__((noipa)) void store_value(long long value)
{
	sink = value;
}

__attribute__((noipa)) long long mix_value(long long value)
{
	store_value(value);
	store_value(sink + 0x0102c3c3c3c30304);
	return sink ^ value;
}

int main(void)
{
	unsigned long long checksum = 0;

	for (int i = 0; i < 100; i++)
		checksum += mix_value(i);
	printf("checksum %llx\n", checksum);
	return 0;
}
