// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel checks the file's instruction before it first writes a breakpoint into a mapping.  It
 * copies the whole page for each breakpoint, unless that is already there.  So the breakpoints of
 * this mapping, which is never executed, are written beforehand with one copy of each page.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/arch/native.h"
#include "runtime/session/site_mapping.h"

/*
 * @base is the address that offset 0 would have.  A store would raise SIGBUS if the file has been
 * truncated, so this writes to /proc/self/mem.  After a failure, the kernel writes the rest.
 */
static void write_breakpoints(const struct plan_file *file, u64 base, size_t page_size)
{
	const struct probestat_site *site = file->sites.items, *end = site + file->sites.nr;
	int memory_fd = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
	__autofree char *page = xcalloc(page_size + sizeof(CODE_BREAKPOINT), 1);

	if (memory_fd < 0)
		return;
	while (site < end) {
		u64 start = site->offset & -(u64)page_size;

		if (pread(memory_fd, page, page_size, base + start) < 0)
			break;
		/* The kernel would decrement a semaphore that it has not incremented. */
		for (; site < end && site->offset - start < page_size; site++)
			if (!site->semaphore)
				memcpy(page + (site->offset - start), CODE_BREAKPOINT,
				       sizeof(CODE_BREAKPOINT) - 1);
		if (pwrite(memory_fd, page, page_size, base + start) < 0)
			break;
	}
	close(memory_fd);
}

struct iovec map_sites_for_start(const struct plan_file *file)
{
	size_t page_size = sysconf(_SC_PAGESIZE);
	u64 first = file->sites.items[0].offset & -(u64)page_size;
	size_t length = file->sites.items[file->sites.nr - 1].offset + 1 - first;
	void *address = mmap(NULL, length, PROT_READ, MAP_PRIVATE, file->fd, first);

	if (address == MAP_FAILED)
		die_errno("cannot map %s", file->path);
	write_breakpoints(file, (uintptr_t)address - first, page_size);
	return (struct iovec){ address, length };
}
