/* SPDX-License-Identifier: GPL-2.0 */
/* Samples aggregated by type, member, function and source line. */
#pragma once

#include "host/annotate/track.h"
#include "runtime/sampling/samples.h"

#define CACHE_LINE 64

/* An instruction that both reads and writes counts as a load and as a store. */
struct counts {
	struct weight weight;
	u64 loads;
	u64 stores;
};

/* The samples on a type or on a member, with those of the members inside it. */
struct member_counts {
	struct path_step step;
	struct counts counts;
	VEC(struct member_counts) members; /* only those that have samples */
};

struct profile_type {
	char *name;
	struct type_layout *layout;
	struct member_counts counts_tree;
	bool hidden; /* a different type was selected */
};

/* A file, a function or a line. */
struct source_total {
	char *function; /* NULL for a file */
	const struct function *code; /* of a function; NULL if it is unknown */
	u32 file; /* index in samples.files, if @code is set */
	const char *binary; /* the path, or a name in brackets for code that is in no file */
	const char *source; /* or NULL */
	u32 line;
	struct weight weight;
};

typedef VEC(struct source_total) source_total_vec;

struct profile_reason {
	const char *name;
	const char *meaning;
	struct weight weight;
};

/* Each list is sorted by descending weight.  A profile is never freed. */
struct profile {
	const struct samples *samples;
	struct weight total;
	struct weight unresolved;
	u64 on_memory; /* samples on instructions that access memory, excluding spills */
	bool selected; /* a type was selected; @functions and @lines cover only that type */
	VEC(struct profile_reason) reasons;
	VEC(struct profile_type) types;
	source_total_vec files; /* only from hotspots_build() */
	source_total_vec functions;
	source_total_vec lines;
	struct program *programs; /* parallel to samples->files */
};

/* For qsort(): by descending weight. */
int compare_weights(struct weight a, struct weight b);
/* Sets the samples, the total and the programs of @profile, and zeroes the rest. */
void profile_init(struct profile *profile, struct samples *samples, struct binary *const *binaries);

/*
 * Takes ownership of the elements of @binaries, which is parallel to @samples->files and has NULL
 * for a file that was not found.  Sorts @samples->sites, so none can be added afterwards.  Returns
 * NULL, or an error message if no binary defines @type, in which case the profile covers all types.
 * @type may be NULL.
 */
char *profile_build(struct profile *profile, struct samples *samples,
		    struct binary *const *binaries, const char *type);
