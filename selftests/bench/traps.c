// SPDX-License-Identifier: GPL-2.0
/*
 * traps FILE: reads the sites that "probestat plan --dry-run" prints for FILE, and prints a word
 * for each function, by what the module's own decoder, DECODER, makes of them:
 *
 *	refused		it cannot be probed
 *	stepped		some site takes a second trap, to step its instruction
 *	tail		none does, but some jump, out or back to the entry, is a site of its own
 *	two		every call takes two traps
 */
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "kernel.h"
#include DECODER

int main(int argc, char **argv)
{
	static const char *const verdicts[] = { "two", "tail", "stepped", "refused" };
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1, worst = -1;
	long size = lseek(fd, 0, SEEK_END), entry = -1;
	char line[4096];
	bool *returns;

	if (size < 0)
		errx(2, "usage: traps FILE");
	returns = calloc(size, sizeof(*returns));
	while (fgets(line, sizeof(line), stdin)) {
		u8 code[PS_INSN_MAX_BYTES];
		struct ps_insn insn;
		int verdict = 0;
		char kind[32];
		long offset;

		if (line[0] != ' ') {
			if (worst >= 0)
				puts(verdicts[worst]);
			worst = strstr(line, ", refused: ") ? 3 : 0;
			entry = -1;
			continue;
		}
		if (!strstr(line, "+0x") || sscanf(line, "%31s", kind) != 1)
			errx(1, "not a site: %s", line);
		offset = strtol(strstr(line, "+0x"), NULL, 16);
		if (offset >= size)
			errx(1, "not in %s: %s", argv[1], line);
		/* Later functions that use the same return have it as "shared". */
		returns[offset] |= !strncmp(kind, "return", strlen("return"));
		if (!strcmp(kind, "cancel"))
			continue;
		if (entry < 0 && !returns[offset])
			entry = offset;

		if (ps_insn_decode(&insn, code, pread(fd, code, sizeof(code), offset)))
			verdict = 3;
		else if (insn.step == PROBESTAT_STEP_SINGLE)
			verdict = 2;
		else if (offset != entry && !returns[offset])
			verdict = 1;
		if (verdict > worst)
			worst = verdict;
	}
	if (worst >= 0)
		puts(verdicts[worst]);
	free(returns);
	return 0;
}
