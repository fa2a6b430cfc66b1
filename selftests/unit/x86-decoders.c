// SPDX-License-Identifier: GPL-2.0
/*
 * The helper chooses most sites, and the module those at return addresses.  Each has its own x86-64
 * decoder, and the two must accept the same instructions.
 */
#include <stdio.h>

#include "host/arch/arch.h"
#include "host/elf/binary.h"
#include "lib/util.h"
#include "tap.h"
#include "x86-decode-host.h"

#define MAX_NOTES 20

struct comparison {
	size_t count;
	size_t refused_count;
	size_t difference_count;
};

/* Returns the length of the instruction at @code, or 0 if it is invalid. */
static size_t compare_decoders(struct comparison *comparison, const u8 *code, size_t size)
{
	char text[3 * PS_INSN_MAX_BYTES + 1];
	bool module_accepts, helper_accepts;
	struct ps_insn module_insn;
	struct insn insn;

	if (!arch_find(EM_X86_64)->decode(&insn, code, size, 0x1000))
		return 0;
	helper_accepts = insn.probe < PROBE_REFUSED;
	/* The module refuses a rewritten NOP only on some kernels, and the helper for all. */
	module_accepts = !ps_insn_decode(&module_insn, code, size) &&
			 !ps_is_rewritten_nop(&module_insn.op);
	comparison->count++;
	comparison->refused_count += !helper_accepts;
	if (module_accepts != helper_accepts && comparison->difference_count++ < MAX_NOTES) {
		for (size_t i = 0; i < insn.length; i++)
			sprintf(text + 3 * i, " %02x", code[i]);
		note("only the %s accepts%s", module_accepts ? "module" : "helper", text);
	}
	return insn.length;
}

static void check_comparison(const struct comparison *comparison, const char *name)
{
	note("%s: %zu instructions, %zu refused", name, comparison->count,
	     comparison->refused_count);
	check(comparison->count > 10000 && comparison->refused_count,
	      "%s has many x86 instructions, and some are refused", name);
	is(comparison->difference_count, 0, "both x86 decoders accept the same in %s", name);
}

static void compare_library(const char *path)
{
	struct binary *binary = binary_open(NULL, path);
	struct comparison comparison = {};
	GElf_Shdr header;
	const u8 *code;
	size_t size;

	elf_find_section(binary->elf, ".text", &header);
	code = binary_get_bytes(binary, header.sh_addr, &size);
	for (size_t offset = 0; offset < header.sh_size;)
		offset += compare_decoders(&comparison, code + offset, size - offset) ?: 1;
	check_comparison(&comparison, basename(path));
}

/* Each opcode of each map, with each register field of a register operand and a memory operand. */
static void compare_opcode_maps(void)
{
	static const char *const leading_bytes[] = {
		"",
		"\x41",
		"\x48",
		"\x66",
		"\x67",
		"\xf2",
		"\xf3",
		"\x64",
		"\x2e",
		"\xf0",
		"\x0f",
		"\x66\x0f",
		"\xf3\x0f",
		"\x66\x0f\x38",
		"\x66\x0f\x3a",
		"\xc5\xf8",
		"\xc5\xf9",
		"\xc4\xe2\x79",
		"\xc4\xe3\x79",
		"\x62\xf1\x7d\x48",
		"\x8f\xe8\x78",
		"\x62\xf2\x7d\x48",
	};
	struct comparison comparison = {};

	for (size_t i = 0; i < ARRAY_SIZE(leading_bytes); i++) {
		u8 code[PS_INSN_MAX_BYTES], *opcode;

		memset(code, 1, sizeof(code));
		opcode = mempcpy(code, leading_bytes[i], strlen(leading_bytes[i]));
		for (unsigned int value = 0; value < 256 * 16; value++) {
			opcode[0] = value / 16;
			opcode[1] = (value & 8 ? 0xc0 : 0x01) | (value & 7) << 3;
			compare_decoders(&comparison, code, sizeof(code));
		}
	}
	/* xend has a fixed ModRM byte. */
	compare_decoders(&comparison, (const u8 *)"\x0f\x01\xd5", 3);
	check_comparison(&comparison, "the opcode maps");
}

int main(void)
{
	compare_library("/lib/x86_64-linux-gnu/libc.so.6");
	compare_library("/lib/x86_64-linux-gnu/libm.so.6");
	compare_library("/lib/x86_64-linux-gnu/libstdc++.so.6");
	compare_opcode_maps();
	return finish();
}
