// SPDX-License-Identifier: GPL-2.0
/*
 * The program behind fixtures/board.samples.  Its build-id and the address of its one access are
 * fixed when it is linked, so that the fixture suits whatever compiler builds it.
 */
#include <sys/mman.h>

struct sensor {
	char unit;
	long reading;
	char history[100];
	unsigned int valid : 1, gain : 4;
	int (*read)(int channel);
};

__attribute__((noipa, section(".fixed"))) void store(struct sensor *sensor, long reading)
{
	sensor->reading = reading;
}

int main(void)
{
	for (int i = 0; i < 25; i++)
		store(mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), i);
	return 0;
}
