// SPDX-License-Identifier: GPL-2.0
/* A binary that is truncated or rewritten after it was opened. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "host/elf/symbols.h"
#include "host/resolve/describe.h"
#include "host/resolve/files.h"
#include "lib/input.h"
#include "tap.h"

static int copy_own_executable(void)
{
	int source = open("/proc/self/exe", O_RDONLY), copy = memfd_create("copy", 0);

	while (sendfile(copy, source, NULL, 1 << 30) > 0)
		;
	close(source);
	return copy;
}

static void read_entry_point(void *context)
{
	const struct binary *bin = context;
	size_t length;

	(void)*(const volatile u8 *)binary_get_bytes(bin, bin->entry, &length);
}

static void check_file(void *context)
{
	const struct binary *bin = context;

	input_check_unmodified(bin->fd, "copy");
}

static void check_caller(const char *name, int fd, u64 offset, const char *expected)
{
	__autofree char *caller = resolve_caller(&(struct plan){}, 0, fd, offset);

	check(!strncmp(caller, expected, strlen(expected)), "%s", name);
}

int main(void)
{
	int fd = copy_own_executable();
	struct binary *bin = get_binary_by_fd(fd);
	u64 offset;

	binary_address_to_offset(bin, binary_lookup_symbol(bin, "main")->address + 1, &offset);
	check_caller("a caller in an unmodified file has its name", fd, offset, "main ");
	check(try_call(read_entry_point, bin) && try_call(check_file, bin),
	      "an unmodified file can be read");

	check(!ftruncate(fd, 0) && binary_is_modified(bin), "truncation is detected");
	for (int i = 1; i <= 2; i++)
		check(!try_call(read_entry_point, bin) && strstr(die_message, "was modified"),
		      "read %d of a truncated file is an error, not SIGBUS", i);
	check(!try_call(check_file, bin), "the sites of a truncated file are refused");
	check_caller("a caller in a truncated file is an offset", fd, offset, "memfd:copy+0x");
	return finish();
}
