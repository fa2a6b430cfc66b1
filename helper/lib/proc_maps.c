// SPDX-License-Identifier: GPL-2.0
#include <sys/sysmacros.h>

#include "lib/proc_maps.h"

bool read_code_mappings(pid_t pid, code_mapping_vec *mappings)
{
	__autofree char *path = xasprintf("/proc/%d/maps", pid), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t capacity = 0;

	if (!file)
		return false;
	while (getline(&line, &capacity, file) > 0) {
		struct code_mapping map;
		u32 major, minor;
		int path_offset;
		char mode[5];

		line[strcspn(line, "\n")] = '\0';
		/* NOLINTNEXTLINE(bugprone-unchecked-*): the kernel's numbers are in range */
		if (sscanf(line, "%llx-%llx %4s %llx %x:%x %llu %n", &map.start, &map.end, mode,
			   &map.offset, &major, &minor, &map.inode, &path_offset) != 7 ||
		    mode[2] != 'x')
			continue;
		map.device = makedev(major, minor);
		map.path = xstrdup(line + path_offset);
		*vec_add(mappings) = map;
	}
	/* NOLINTNEXTLINE(*.Malloc): __autofree frees @line */
	fclose(file);
	return true;
}

void free_code_mappings(code_mapping_vec *mappings)
{
	vec_for_each(mapping, mappings)
		free(mapping->path);
	free(mappings->items);
}
