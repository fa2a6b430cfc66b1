/* SPDX-License-Identifier: GPL-2.0 */
/* The validator and the interpreter of fetch programs; see enum probestat_fetch_op. */
#ifndef PROBESTAT_LIB_FETCH_H
#define PROBESTAT_LIB_FETCH_H

#include <linux/ptrace.h>
#include <linux/types.h>

#include "probestat.h"
#include "user_memory.h"

/**
 * struct ps_layout - the offsets of a probe's variables in an array of 64-bit words
 * @nr_vars: the number of variables
 * @nr_words: the length of the array
 * @word: by variable, the index of its first word
 * @string_size: by variable, its size in bytes if it is a string, else 0
 */
struct ps_layout {
	u16 nr_vars;
	u16 nr_words;
	u16 word[PROBESTAT_MAX_VARS];
	u16 string_size[PROBESTAT_MAX_VARS];
};

/* A fetch program: @count instructions at @code. */
struct ps_program {
	const struct probestat_fetch *code;
	u32 count;
};

/**
 * struct ps_fetch_state - the inputs and outputs of ps_fetch_run()
 * @regs: the registers at the hit; the instruction pointer is the address of the site
 * @memory: how LOAD and STRING read memory
 * @layout: of @words
 * @words: the variables.  The caller zeroes them before the first program of a hit.
 * @valid: bit i is set if variable i is not null
 * @counters: for a filter, the value of each counter; NULL if they are not known
 */
struct ps_fetch_state {
	struct pt_regs *regs;
	enum ps_memory memory;
	const struct ps_layout *layout;
	u64 *words;
	u32 valid;
	const u64 *counters;
};

int ps_fetch_check(const struct ps_program *program, const struct ps_layout *layout,
		   unsigned int nr_counters, bool is_filter);
bool ps_fetch_run(const struct ps_program *program, struct ps_fetch_state *state);

/* Whether @slice is within the size limit and within an array of @nr_fetch instructions. */
static inline bool ps_program_fits(struct probestat_program slice, u32 nr_fetch)
{
	return slice.count <= PROBESTAT_MAX_FETCH && (u64)slice.first + slice.count <= nr_fetch;
}

#endif
