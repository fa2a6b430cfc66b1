// SPDX-License-Identifier: GPL-2.0
#include "probestat.h"
#include "runtime/kernel/kallsyms.h"

/* A line has an address, a type, a name of at most 511 bytes, and perhaps a module. */
#define MAX_LINE_LENGTH 1024
/* An address that is further from the last symbol before it is in code without symbols. */
#define MAX_FUNCTION_SIZE (64 << 10)

void kallsyms_parse(kernel_symbol_vec *symbols, FILE *file)
{
	const char *module = KERNEL_IMAGE;
	char line[MAX_LINE_LENGTH];

	while (fgets(line, sizeof(line), file)) {
		char *rest = strchrnul(line, ' '), *name;

		/* Where each function has padding, that is half of the code symbols. */
		if (strlen(rest) < 4 || !strchr("tTwW", rest[1]) || !strncmp(rest + 3, "__pfx_", 6))
			continue;
		rest += 3;
		name = strsep(&rest, "\t\n");
		if (rest && *rest == '[') {
			rest[strcspn(rest, "]")] = '\0';
			if (strcmp(module, rest + 1))
				module = xstrdup(rest + 1);
		}
		*vec_add(symbols) = (struct kernel_symbol){ strtoull(line, NULL, 16), xstrdup(name),
							    module };
	}
	vec_sort_by_address(symbols);
}

const kernel_symbol_vec *kallsyms_get_symbols(void)
{
	static kernel_symbol_vec symbols;
	char buffer[16 << 10];
	FILE *file;

	if (symbols.nr)
		return &symbols;
	file = fopen("/proc/kallsyms", "re");
	if (!file)
		die_errno("--kernel needs CONFIG_KALLSYMS and /proc/kallsyms");
	/* The default for /proc is 1 KiB, and the file has 10 MB. */
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	kallsyms_parse(&symbols, file);
	fclose(file);
	if (!symbols.nr || !symbols.items[symbols.nr - 1].address)
		die("/proc/kallsyms hides its addresses;\n"
		    "run as root, with kernel.kptr_restrict below 2");
	return &symbols;
}

char *kallsyms_format_caller(const kernel_symbol_vec *symbols, u64 key)
{
	/* The key lacks the top 16 bits, which all of the kernel's code has in common. */
	u64 address = symbols->items[symbols->nr - 1].address >> 48 << 48 |
		      PROBESTAT_CALLER_OFFSET(key);
	/* A return address can be the first byte after its function. */
	size_t count = vec_upper_bound(symbols, address - 1);
	const struct kernel_symbol *symbol = count ? &symbols->items[count - 1] : NULL;
	bool in_module;

	if (!symbol || address - symbol->address > MAX_FUNCTION_SIZE)
		return xasprintf("%#llx", address);
	in_module = strcmp(symbol->module, KERNEL_IMAGE);
	return xasprintf("%s%s%s+%#llx", symbol->name, in_module ? "@" : "",
			 in_module ? symbol->module : "", address - symbol->address);
}
