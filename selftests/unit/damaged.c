// SPDX-License-Identifier: GPL-2.0
/* A damaged binary gives an error or a plan, and never a crash or a hang. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/elf/binary.h"
#include "host/resolve/describe.h"
#include "host/resolve/resolve.h"
#include "parsers.h"

static const struct {
	const char *file;
	const char *probes[4];
} samples[] = {
	{ "copies", { "*", "mix", "passes:5..6" } },
	{ "copies-clang", { "guarded", "copies.h:13", "*%return" } },
	{ "copies-lto", { "twin", "sum", "psases" } },
	{ "overloads", { "put(int)", "hidden", "*" } },
	{ "sizeless", { "%sdt_*:*", "sizeless+3", "puts" } },
	{ "libversions.so", { "answer@OLD", "*" } },
};

/* Chooses the headers or one section, so that small tables are damaged often too. */
static struct range choose_file_range(struct binary *bin)
{
	size_t count = 0;
	GElf_Shdr section;
	GElf_Ehdr header;

	gelf_getehdr(bin->elf, &header);
	elf_getshdrnum(bin->elf, &count);
	if (!below(6))
		return (struct range){ 0, header.e_phoff + header.e_phnum * header.e_phentsize };
	if (!below(5))
		return (struct range){ header.e_shoff, bin->image_size };
	if (below(3) || !elf_find_section(bin->elf, ".debug_info", &section))
		do
			gelf_getshdr(elf_getscn(bin->elf, below(count)), &section);
		while (!section.sh_size || section.sh_type == SHT_NOBITS);
	return (struct range){ section.sh_offset, section.sh_offset + section.sh_size };
}

static int create_damaged_copy(const char *name)
{
	__autofree char *path = xasprintf("%s/%s", getenv("PROGRAMS"), name);
	struct binary *bin = binary_open(NULL, path);
	__autofree u8 *image = memcpy(xcalloc(bin->image_size, 1), bin->image, bin->image_size);
	struct range range = choose_file_range(bin);
	size_t size = below(30) ? bin->image_size : below(bin->image_size);
	int fd = memfd_create(name, 0);

	for (size_t count = 1 + below(12); count; count--)
		image[range.start + below(range.end - range.start)] = below(3) ? (u8)random() :
										 (u8)-below(2);
	if (write(fd, image, size) != (ssize_t)size)
		die_errno("cannot copy %s", path);
	binary_close(bin);
	return fd;
}

static void resolve_and_print(void *request)
{
	struct plan plan = {};

	resolve_plan(&plan, request);
	resolve_print_sites(&plan, fopen("/dev/null", "w"));
}

static bool resolves_without_crash(void)
{
	size_t index = below(ARRAY_SIZE(samples));
	int fd = create_damaged_copy(samples[index].file), status;
	pid_t child = fork();

	if (!child) {
		struct probe_request probe = { .file = xasprintf("/proc/self/fd/%d", fd) };
		struct request request = { .probes = { &probe, 1, 1 }, .lines = !below(4) };

		alarm(60);
		stderr = fopen("/dev/null", "w");
		for (const char *const *text = samples[index].probes; *text; text++) {
			probe.text = *text;
			survives(resolve_and_print, &request);
		}
		_exit(0);
	}
	close(fd);
	return waitpid(child, &status, 0) == child && !status;
}

int main(void)
{
	setenv("ROUNDS", "120", false);
	holds(resolves_without_crash,
	      "resolving probes in damaged ELF and DWARF neither crashes nor hangs");
	return finish();
}
