// SPDX-License-Identifier: GPL-2.0
/*
 * A QEMU plugin that counts how often each block of guest code runs between the two marks of
 * "calls loop".  At exit it writes lines of address, instructions and runs to the file $PROFILE.
 * Debian has no header for plugins.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "mark.h"

struct translation;

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct translation *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct translation *, void (*)(unsigned int, void *),
					  int flags, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *data);
uint64_t qemu_plugin_tb_vaddr(const struct translation *);
size_t qemu_plugin_tb_n_insns(const struct translation *);

int qemu_plugin_version = 1;

struct block {
	struct block *next;
	uint64_t address;
	uint64_t runs;
	size_t instructions;
};

static struct block *blocks;
static bool counting;

static void count(unsigned int cpu, void *data)
{
	struct block *block = data;

	if (block->instructions == MARK_NOPS + 1 && (int64_t)block->address > 0 &&
	    !(block->address % 4096))
		counting = !counting;
	block->runs += counting;
}

static void translated(uint64_t id, struct translation *translation)
{
	struct block *block = malloc(sizeof(*block));

	*block = (struct block){
		.next = blocks,
		.address = qemu_plugin_tb_vaddr(translation),
		.instructions = qemu_plugin_tb_n_insns(translation),
	};
	blocks = block;
	qemu_plugin_register_vcpu_tb_exec_cb(translation, count, 0, block);
}

static void write_profile(uint64_t id, void *unused)
{
	FILE *file = fopen(getenv("PROFILE"), "w");

	for (struct block *block = blocks; block; block = block->next)
		fprintf(file, "%016" PRIx64 " %zu %" PRIu64 "\n", block->address,
			block->instructions, block->runs);
	fclose(file);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
	qemu_plugin_register_atexit_cb(id, write_profile, NULL);
	return 0;
}
