// SPDX-License-Identifier: GPL-2.0
/* Finds a binary's debug information through libdwfl, and explains its absence. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

#include "host/elf/debug_file.h"
#include "lib/input.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

#define DEBUG_DIRECTORY "/usr/lib/debug"
/* Where the sections of a kernel module are laid out.  Address 0 means discarded code. */
#define MODULE_BASE 0x10000

/* bin->path may be a local path that is outside the target's root. */
char *binary_get_local_path(const struct binary *bin)
{
	char *path = xasprintf("%s%s", bin->root, bin->path);

	if (!access(path, F_OK))
		return path;
	free(path);
	return xstrdup(bin->path);
}

static void add_candidate(struct binary *bin, char *path)
{
	if (!bin->debug_candidate && !access(path, F_OK))
		bin->debug_candidate = path;
	else
		free(path);
}

/*
 * libdwfl silently ignores a debug file of another build.  Records the first existing candidate in
 * bin->debug_candidate, so that the error message can name it.
 */
static void find_candidate(struct binary *bin, const char *link)
{
	__autofree char *path = xstrdup(bin->path), *local = binary_get_local_path(bin);
	const char *directory = dirname(path), *local_directory = dirname(local);
	const char *id = bin->build_id, *root = bin->root;

	if (id) {
		add_candidate(bin, xasprintf("%s" DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", root,
					     id, id + 2));
		add_candidate(bin,
			      xasprintf(DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id, id + 2));
	}
	if (link) {
		add_candidate(bin, xasprintf("%s/.debug/%s", local_directory, link));
		add_candidate(bin, xasprintf("%s" DEBUG_DIRECTORY "%s/%s", root, directory, link));
		if (strcmp(link, get_basename(bin->path)))
			add_candidate(bin, xasprintf("%s/%s", local_directory, link));
	}
}

static int find_debuginfo(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
			  const char *file, const char *link, GElf_Word crc, char **found)
{
	struct binary *bin = *user;
	const char *servers = getenv("DEBUGINFOD_URLS");
	Dwarf_Addr bias;
	bool for_dwz;
	int fd;

	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	for_dwz = bias != (Dwarf_Addr)-1;
	if (!for_dwz) {
		find_candidate(bin, link);
		/* A failed search loads the debuginfod client, which dominates the run time. */
		if (!bin->debug_candidate && !(servers && *servers))
			return -1;
	}
	fd = dwfl_standard_find_debuginfo(module, user, name, base, file, link, crc, found);
	if (fd >= 0)
		input_add(fd, *found ?: name);
	if (fd >= 0 && bin->debug_fd < 0)
		bin->debug_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0 && !for_dwz && bin->debug_candidate && !bin->debug_error)
		bin->debug_error = xasprintf(
			"%s is from another build of %s, so it is refused; install the one with %s%s",
			bin->debug_candidate, bin->path, bin->build_id ? "build-id " : "its CRC",
			bin->build_id ?: "");
	return fd;
}

Dwfl_Module *binary_get_module(struct binary *bin)
{
	char *path;
	void **user;

	if (bin->module)
		return bin->module;
	bin->debug_path = xasprintf(":.debug:%s" DEBUG_DIRECTORY ":" DEBUG_DIRECTORY, bin->root);
	bin->callbacks.debuginfo_path = &bin->debug_path;
	bin->callbacks.find_debuginfo = find_debuginfo;
	bin->callbacks.section_address = dwfl_offline_section_address;
	bin->dwfl = dwfl_begin(&bin->callbacks);

	path = binary_get_local_path(bin);
	bin->module = dwfl_report_elf(bin->dwfl, bin->path, path,
				      fcntl(bin->fd, F_DUPFD_CLOEXEC, 0),
				      bin->module_name ? MODULE_BASE : 0, true);
	free(path);
	if (!bin->module || dwfl_report_end(bin->dwfl, NULL, NULL))
		die("%s is damaged: %s", bin->path, dwfl_errmsg(-1));
	dwfl_module_info(bin->module, &user, NULL, NULL, NULL, NULL, NULL, NULL);
	*user = bin;
	return bin->module;
}

/* Returns NULL, or an error message if the dwz file of @dwarf is missing or mismatched. */
static char *check_dwz_file(struct binary *bin, Dwarf *dwarf)
{
	const void *expected, *found;
	const char *name;
	ssize_t length = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &expected);
	Dwarf *shared;

	if (length <= 0)
		return NULL;
	shared = dwarf_getalt(dwarf);
	if (shared && dwelf_elf_gnu_build_id(dwarf_getelf(shared), &found) == length &&
	    !memcmp(expected, found, length))
		return NULL;
	return xasprintf(
		"part of the debug information of %s is in %s, which is %s; restore that file",
		bin->path, name, shared ? "from another build" : "missing");
}

static bool has_zstd_dwarf(struct binary *bin)
{
	Elf_Scn *section = elf_find_section(bin->elf, ".debug_info", NULL);
	GElf_Chdr header;

	return section && gelf_getchdr(section, &header) && header.ch_type == ELFCOMPRESS_ZSTD;
}

Dwarf *binary_get_dwarf(struct binary *bin)
{
	char *error = NULL;
	Dwarf_Addr bias;
	Dwarf *dwarf;

	if (bin->dwarf_loaded)
		return bin->dwarf;
	bin->dwarf_loaded = true;
	dwarf = dwfl_module_getdwarf(binary_get_module(bin), &bias);
	if (dwarf && bias)
		error = xasprintf(
			"the debug information of %s is for other addresses; undo prelink",
			bin->path);
	else if (dwarf)
		error = check_dwz_file(bin, dwarf);
	else if (has_zstd_dwarf(bin))
		error = xasprintf(
			"the debug information of %s is compressed with zstd, which needs libdw 0.189; upgrade elfutils, or run objcopy --decompress-debug-sections on it",
			bin->path);
	else if (elf_find_section(bin->elf, ".debug_info", NULL))
		error = xasprintf("the debug information of %s cannot be read (%s); rebuild it",
				  bin->path, dwfl_errmsg(-1));

	if (error) {
		free(bin->debug_error);
		bin->debug_error = error;
	} else {
		bin->dwarf = dwarf;
	}
	return bin->dwarf;
}

char *binary_format_debug_hint(struct binary *bin)
{
	if (bin->debug_error)
		return xstrdup(bin->debug_error);
	return xasprintf(
		"%s has no debug information; build it with -g, install its -dbgsym or -debuginfo package, pass --sysroot, or set DEBUGINFOD_URLS",
		bin->path);
}

Dwarf *binary_require_dwarf(struct binary *bin, const char *purpose)
{
	if (!binary_get_dwarf(bin))
		die("cannot find %s: %s", purpose, binary_format_debug_hint(bin));
	return bin->dwarf;
}
