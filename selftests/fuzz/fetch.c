// SPDX-License-Identifier: GPL-2.0
/* The module's checker of fetch programs.  What it accepts must run within its bounds. */
#include "../unit/fetch-host.h"
#include "fuzz.h"

/* The input is a header, followed by instructions in a denser encoding than the ABI's. */
struct input_header {
	u8 nr_vars;
	u8 nr_counters;
	u8 is_filter;
	u8 string_words[5];
};

struct packed_insn {
	u8 op;
	u8 arg;
	u8 imm;
	u8 form; /* how to extend @arg and @imm, and whether to corrupt a field */
};

static struct probestat_fetch unpack_insn(struct packed_insn insn)
{
	u64 imm = insn.form & BIT(6) ? -(u64)insn.imm : insn.imm;

	return (struct probestat_fetch){
		.op = insn.form == 0xff ? insn.op << 8 : insn.op,
		.arg = insn.form & BIT(7) ? insn.arg << 8 : insn.arg,
		.reserved = insn.form == 0xfe,
		.imm = imm << (insn.form & 63),
	};
}

/* Each array has its exact size, so that the sanitizer sees any overrun. */
static void run_program(const struct ps_program *program, const struct ps_layout *layout,
			u32 nr_counters)
{
	__autofree u64 *regs = malloc(HOST_REGISTERS * sizeof(u64));
	__autofree u64 *words = calloc(layout->nr_words, sizeof(u64));
	__autofree u64 *counters = calloc(nr_counters, sizeof(u64));
	struct ps_fetch_state state = {
		.regs = (void *)regs, .memory = PS_MEMORY_USER, .layout = layout, .words = words
	};

	for (size_t i = 0; i < HOST_REGISTERS; i++)
		regs[i] = i % 2 ? 8 * i : (1ULL << 63) - i;
	for (size_t i = 0; i < 256; i++)
		host_memory[i] = i;
	ps_fetch_run(program, &state);
	state.counters = counters;
	ps_fetch_run(program, &state);
	ensure(!(state.valid >> layout->nr_vars));
}

static void process_input(const char *data, size_t length)
{
	const struct input_header *header = (const void *)data;
	__autofree struct probestat_fetch *code = NULL;
	struct probestat_probe def = {};
	struct ps_program program;
	struct ps_layout layout;
	u32 nr_counters;

	if (length < sizeof(*header))
		return;
	nr_counters = header->nr_counters % (PROBESTAT_MAX_COUNTERS + 1);
	def.nr_vars = header->nr_vars % (PROBESTAT_MAX_VARS + 1);
	for (u32 i = 0; i < def.nr_vars; i++)
		def.string_size[i] = header->string_words[i % 5] % (PROBESTAT_MAX_STRING / 8 + 1) *
				     8;
	layout = host_layout(&def);

	program.count = (length - sizeof(*header)) / sizeof(struct packed_insn);
	code = malloc(program.count * sizeof(*code));
	for (u32 i = 0; i < program.count; i++)
		code[i] = unpack_insn(((const struct packed_insn *)(header + 1))[i]);
	program.code = code;
	if (!ps_fetch_check(&program, &layout, nr_counters, header->is_filter & 1))
		run_program(&program, &layout, nr_counters);
}

static void free_state(void)
{
}
