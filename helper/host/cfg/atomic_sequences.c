// SPDX-License-Identifier: GPL-2.0
/* Sequences that a trap must not interrupt, since they would loop forever or lose a prefix. */
#include "host/cfg/atomic_sequences.h"
#include "host/cfg/disassembler.h"
#include "host/elf/cursor.h"

/* The architectures promise progress only to exclusive sequences shorter than this. */
#define MAX_EXCLUSIVE 32

/* The layout of struct rseq_cs. */
enum {
	RSEQ_START = 8,
	RSEQ_LENGTH = 16,
	RSEQ_SIZE = 32
};

static void mark_exclusive_sequences(struct cfg *cfg)
{
	const struct insn *load = NULL;

	vec_for_each(insn, &cfg->insns) {
		if (!(insn->flags & INSN_EXCLUSIVE))
			continue;
		if (insn->flags & INSN_LOADS) {
			load = insn;
		} else if (load && insn - load <= MAX_EXCLUSIVE) {
			for (struct insn *inside = insn - 1; inside > load; inside--)
				inside->probe = PROBE_UNSAFE;
		}
	}
}

/* By convention, a section lists the restartable sequences for debuggers. */
static void mark_restartable_sequences(struct cfg *cfg)
{
	const struct insn *end = cfg->insns.items + cfg->insns.nr;
	struct range table = cfg->binary->rseq_table;
	u64 start;

	for (u64 at = table.start; at + RSEQ_SIZE <= table.end &&
				   binary_read_pointer(cfg->binary, at + RSEQ_START, &start);
	     at += RSEQ_SIZE) {
		struct cursor field = cursor_init(cfg->binary, at + RSEQ_LENGTH);
		u64 length = cursor_read_fixed(&field, sizeof(u64));
		struct insn *insn = cfg_find_insn(cfg, start);

		for (; insn && insn < end && insn->address - start < length; insn++)
			insn->probe = PROBE_UNSAFE;
	}
}

static void mark_prefixed_insns(struct cfg *cfg)
{
	for (size_t i = 1; i < cfg->insns.nr; i++)
		if (cfg->insns.items[i - 1].is_prefix)
			cfg->insns.items[i].probe = PROBE_UNSAFE;
}

void mark_atomic_sequences(struct cfg *cfg)
{
	mark_prefixed_insns(cfg);
	mark_exclusive_sequences(cfg);
	mark_restartable_sequences(cfg);
}
