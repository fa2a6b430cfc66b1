// SPDX-License-Identifier: GPL-2.0
/* The decoders and the CFG against objdump, over whole libraries. */
// packages: binutils-aarch64-linux-gnu binutils-arm-linux-gnueabihf libstdc++6-arm64-cross
// packages: gcc-arm-linux-gnueabihf
#include <dwarf.h>
#include <fnmatch.h>
#include <stdio.h>
#include <unistd.h>

#include "host/cfg/cfg.h"
#include "host/cfg/stub.h"
#include "host/dwarf/function.h"
#include "host/elf/cursor.h"
#include "tap.h"

#define X86_OBJDUMP "objdump --insn-width=16"
#define ARM64_OBJDUMP "aarch64-linux-gnu-objdump"

/* The first pattern that matches objdump's text says how control goes on. */
struct rule {
	const char *pattern;
	enum branch_kind branch;
};

static const struct rule x86_rules[] = {
	{ "?(repz |bnd )ret*", BRANCH_RETURN },
	{ "?(notrack |bnd |addr32 |data16 data16 rex.W |data16 rex.W )call*", BRANCH_CALL },
	{ "?(notrack |bnd )@(j|loop|xbegin)*", BRANCH_JUMP },
	{ "@(hlt|ud2)*", BRANCH_TRAP },
	{ "*", BRANCH_NONE },
};

static const struct rule arm64_rules[] = {
	{ "ret*", BRANCH_RETURN },
	{ "bl?(r)\t*", BRANCH_CALL },
	{ "@(b\t|b.|br\t|cb|tbz|tbnz)*", BRANCH_JUMP },
	{ "@(brk|udf)*", BRANCH_TRAP },
	{ "*", BRANCH_NONE },
};

#define CONDITION "?(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)\t"

static const struct rule arm_rules[] = {
	{ "bx" CONDITION "lr*", BRANCH_RETURN },
	{ "pop" CONDITION "*pc}*", BRANCH_RETURN },
	{ "bl?(x)" CONDITION "*", BRANCH_CALL },
	{ "b?(x)" CONDITION "*", BRANCH_JUMP },
	{ "@(add|ldr|mov)" CONDITION "pc,*", BRANCH_JUMP },
	{ "udf*", BRANCH_TRAP },
	{ "*", BRANCH_NONE },
};

struct seen {
	u64 key;
};

struct listing {
	struct binary *binary;
	const struct rule *rules;
	TABLE(struct seen) instructions;
	TABLE(struct seen) entries;
	VEC(u64) returns;
	size_t wrong;
};

static bool agrees(const struct listing *listing, const struct insn *insn, const char *text)
{
	const struct rule *rule = listing->rules;
	char target[32];

	while (fnmatch(rule->pattern, text, FNM_EXTMATCH))
		rule++;
	snprintf(target, sizeof(target), "%llx <", insn->target);
	return insn->branch == rule->branch && (!insn->target || strstr(text, target));
}

/* A line is "address:<tab>bytes<tab>text". */
static void read_line(struct listing *listing, char *line)
{
	char *bytes, *text;
	u64 address = strtoull(line, &bytes, 16);
	const struct function *function;
	unsigned int digits = 0;
	struct insn insn;

	text = *bytes == ':' ? strchr(bytes + 2, '\t') : NULL;
	if (!text || text[1] == '.')
		return;
	table_get(&listing->instructions, address);
	function = binary_find_function(listing->binary, address);
	if (!function || function->thumb)
		return;
	for (bytes += 2; bytes < text; bytes++)
		digits += *bytes != ' ';
	table_get(&listing->entries, function->entry);

	if (!binary_decode_insn(listing->binary, address, &insn) || insn.length != digits / 2 ||
	    !agrees(listing, &insn, text + 1)) {
		if (listing->wrong++ < 5)
			note("%llx: %s", address, text + 1);
	} else if (insn.branch == BRANCH_RETURN) {
		*vec_add(&listing->returns) = address;
	}
}

static void check_graphs(struct listing *listing, const char *name)
{
	size_t refused = 0, invented = 0, missed = 0;
	TABLE(struct seen) found = {};

	vec_for_each(entry, &listing->entries) {
		struct cfg cfg;

		if (cfg_build(&cfg, listing->binary,
			      binary_find_function(listing->binary, entry->key))) {
			refused++;
		} else {
			vec_for_each(insn, &cfg.insns)
				if (!table_find(&listing->instructions, insn->address) &&
				    invented++ < 5)
					note("%llx is no instruction", insn->address);
			vec_for_each(exit, &cfg.exits)
				table_get(&found, exit->insn->address);
		}
		cfg_free(&cfg);
	}
	vec_for_each(address, &listing->returns)
		missed += !table_find(&found, *address);

	is(refused, 0, "%s: every one of %zu functions is followed", name, listing->entries.nr);
	is(invented, 0, "%s: the graphs have only objdump's instructions", name);
	/* The C library's assembly has some that nothing leads to. */
	if (!strstr(listing->binary->path, "libc.so"))
		is(missed, 0, "%s: all %zu returns are found", name, listing->returns.nr);
	table_free(&found);
}

static void compare(const char *name, const char *objdump, const char *path,
		    const struct rule *rules)
{
	struct listing listing = { .binary = binary_open(NULL, path), .rules = rules };
	char *command = xasprintf("%s -dz -j .text %s", objdump, path);
	FILE *output = popen(command, "r");
	char line[4096];

	while (fgets(line, sizeof(line), output))
		read_line(&listing, line);
	check(!pclose(output) && listing.instructions.nr > 1000,
	      "%s: objdump gives %zu instructions", name, listing.instructions.nr);
	is(listing.wrong, 0, "%s: lengths, kinds and targets agree", name);
	check_graphs(&listing, name);

	table_free(&listing.instructions);
	table_free(&listing.entries);
	free(listing.returns.items);
	free(command);
	binary_close(listing.binary);
}

/* The bytes of the LEB128 numbers are the examples of the DWARF standard. */
static void check_encodings(void)
{
	static const struct {
		u8 encoding;
		u8 bytes[8];
		s64 value;
	} cases[] = {
		{ DW_EH_PE_uleb128, { 0xb9, 0x64 }, 12857 },
		{ DW_EH_PE_sleb128, { 0xff, 0x7e }, -129 },
		{ DW_EH_PE_udata2, { 0xfe, 0xff }, 65534 },
		{ DW_EH_PE_sdata2, { 0xfe, 0xff }, -2 },
		{ DW_EH_PE_sdata2 | DW_EH_PE_pcrel, { 0xfe, 0xff }, 98 },
		{ DW_EH_PE_udata8, { [4] = 1 }, 1LL << 32 },
		{ DW_EH_PE_absptr, { 7, [4] = 1 }, 7 },
		{ DW_EH_PE_omit, { 7 }, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cursor cursor = { cases[i].bytes, 8, .address = 100, .address_size = 4 };

		is(cursor_read_encoded(&cursor, cases[i].encoding), cases[i].value,
		   "a pointer in encoding %#x", cases[i].encoding);
	}
}

int main(void)
{
	char a32[] = "/tmp/decode-XXXXXX";
	char *command;

	check_encodings();
	compare("x86-64 C", X86_OBJDUMP, "/lib/x86_64-linux-gnu/libc.so.6", x86_rules);
	compare("x86-64 C++", X86_OBJDUMP, "/lib/x86_64-linux-gnu/libstdc++.so.6", x86_rules);
	compare("arm64 C", ARM64_OBJDUMP, "/usr/aarch64-linux-gnu/lib/libc.so.6", arm64_rules);
	compare("arm64 C++", ARM64_OBJDUMP, "/usr/aarch64-linux-gnu/lib/libstdc++.so.6",
		arm64_rules);

	/* Debian's 32-bit libraries are Thumb.  Its GCC 12 builds only the board's sources. */
	close(mkstemp(a32));
	command = xasprintf("cd \"$SOURCE\" && arm-linux-gnueabihf-gcc -O2 -marm -shared -fPIC -w "
			    "-D_GNU_SOURCE -Ihelper -Iuapi -o %s helper/lib/*.c "
			    "helper/runtime/plan/*.c",
			    a32);
	if (check(!system(command), "an A32 library builds"))
		compare("A32", "arm-linux-gnueabihf-objdump", a32, arm_rules);
	unlink(a32);
	free(command);
	return finish();
}
