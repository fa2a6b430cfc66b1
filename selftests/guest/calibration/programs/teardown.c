// SPDX-License-Identifier: GPL-2.0
/* Exits at once or, given an argument, with 64 MiB of small pages for the kernel to free. */
#include <sys/mman.h>
#include <sys/prctl.h>

__attribute__((noipa)) int populate_memory(void)
{
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	return mmap(0, 64 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
		    -1, 0) == MAP_FAILED;
}

int main(int argc, char **argv)
{
	return argc > 1 ? populate_memory() : 0;
}
