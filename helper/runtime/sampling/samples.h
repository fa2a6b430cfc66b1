/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples, added up by instruction and by stack.  This is all that passes from the recorder to
 * annotate and profile, whether in memory or through a file from a board.
 */
#pragma once

#include "lib/hash_table.h"

/* Format 2 adds keywords and reasons to format 1. */
#define SAMPLES_FORMAT 2

/* Why a sample is not attributed to an instruction in a file. */
enum unattributed_reason {
	UNATTRIBUTED_KERNEL,
	UNATTRIBUTED_NO_FILE, /* the file could not be opened; in format 1, also the last two */
	UNATTRIBUTED_MAPS_LOST, /* changes to the mappings were missed */
	UNATTRIBUTED_FETCH, /* a fault on the instruction's own page */
	UNATTRIBUTED_VDSO,
	UNATTRIBUTED_ANONYMOUS, /* code in memory without a file, as from a JIT compiler */
	NR_UNATTRIBUTED
};

extern const char *const unattributed_names[NR_UNATTRIBUTED];

struct weight {
	u64 samples;
	u64 period; /* the sum of their periods, in events */
};

static inline void weight_add(struct weight *sum, struct weight more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

struct sample_file {
	char *path;
	char *build_id; /* in hex, or NULL */
	u64 checksum; /* plan_compute_checksum(), if there is no build-id */
	int fd; /* the file that was mapped, or -1 if the samples were loaded */
};

/* Files are indexes in samples.files, and addresses are link-time ones. */
struct sample_key {
	u32 file;
	u32 data_file;
	u64 address;
	u64 data_address; /* 0 unless the event gave one that is in the image of @data_file */
};

struct sample_site {
	struct sample_key key;
	struct weight weight;
};

/* Frames that are not code.  They follow enum unattributed_reason. */
enum frame_marker {
	MARKER_TRUNCATED = NR_UNATTRIBUTED, /* in place of the outer frames that are missing */
	MARKER_OVERFLOW, /* in place of a whole stack for which there was no node */
	NR_MARKERS
};

/* As sample_node.key.file: .offset is then an enum unattributed_reason or an enum frame_marker. */
#define NO_SAMPLE_FILE UINT32_MAX

/* A physical frame in the tree of sampled stacks.  It follows its parent. */
struct sample_node {
	struct sample_node_key {
		u32 parent; /* index in samples.nodes, plus one; 0 for an outermost frame */
		u32 file;
		u64 offset; /* as in struct code_location */
	} key;
	struct weight weight; /* of the stacks whose innermost frame it is */
};

struct samples {
	char *event;
	VEC(char *) stat_arguments; /* that make stat count the same event in the same target */
	u64 imprecise; /* samples whose address may have skid */
	u64 lost;
	u64 throttled;
	u64 lost_maps; /* records of mappings, forks and execs */
	struct weight unattributed[NR_UNATTRIBUTED];
	VEC(struct sample_file) files;
	TABLE(struct sample_site) sites; /* once loaded, a plain array that may repeat a key */
	bool has_stacks; /* with -g */
	u64 frame_pointer_stacks; /* samples for which frame pointers were followed */
	TABLE(struct sample_node) nodes; /* likewise a plain array once loaded */
};

struct weight samples_get_total(const struct samples *samples);

void samples_save(const struct samples *samples, FILE *out);
/* Fills the zeroed @samples, or dies.  @name is for the message. */
void samples_load(struct samples *samples, FILE *in, const char *name);
void samples_free(struct samples *samples);
