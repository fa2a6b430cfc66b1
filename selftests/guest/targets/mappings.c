// SPDX-License-Identifier: GPL-2.0
/* Code that a target maps without PROT_EXEC and then makes executable, or moves with mremap(). */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

static long negate(long value)
{
	return -value;
}

/* Calls caller() at @address, and returns the number of calls that @session measured for that. */
static long count_measured_calls(int session, const char *address)
{
	struct totals before, after;

	get_totals(session, CALLER, &before);
	if (((typeof(caller) *)address)(negate, 7) != -7)
		return -1;
	get_totals(session, CALLER, &after);
	return after.measured - before.measured;
}

int main(void)
{
	int session = start_fault_session(PROBESTAT_TARGET_PROCESS, 0),
	    fd = open("/proc/self/exe", O_RDONLY);
	size_t size = lseek(fd, 0, SEEK_END), page_size = getpagesize(), offset, page_offset;
	char *mapping, *destination, original_code[16];
	struct test_sites test_sites;

	describe_test_sites(&test_sites, fd);
	offset = test_sites.sites[0].offset;
	page_offset = offset & -page_size;
	if (pread(fd, original_code, sizeof(original_code), offset) < 0)
		return 1;

	mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
	mprotect(mapping + page_offset + 2 * page_size, page_size, PROT_READ | PROT_EXEC);
	check(!memcmp(mapping + offset, original_code, sizeof(original_code)),
	      "mprotect() of another page puts no breakpoint in a data mapping");
	munmap(mapping, size);

	mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
	mprotect(mapping + page_offset, 2 * page_size, PROT_READ | PROT_EXEC);
	is(count_measured_calls(session, mapping + offset), 1,
	   "a call is measured in part of a mapping that mprotect() made executable");
	munmap(mapping, size);

	mapping = mmap(nullptr, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	destination = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	mapping = mremap(mapping, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, destination);
	is(count_measured_calls(session, mapping + offset), 1,
	   "a call is measured in code that mremap() moved");
	return finish();
}
