// SPDX-License-Identifier: GPL-2.0
/* The program under test: it fills buffers of 1 to 16 pages.  It knows nothing of probestat. */
#include <err.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((noinline)) void fill_buffer(volatile char *buffer, size_t page_count,
					   size_t page_size)
{
	for (size_t i = 0; i < page_count * page_size; i++)
		buffer[i] = 1;
}

int main(void)
{
	size_t page_size = sysconf(_SC_PAGESIZE);

	for (size_t page_count = 1; page_count <= 16; page_count++) {
		char *buffer = mmap(NULL, page_count * page_size, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (buffer == MAP_FAILED)
			err(1, "mmap");
		fill_buffer(buffer, page_count, page_size);
		munmap(buffer, page_count * page_size);
	}
	return 0;
}
