/* SPDX-License-Identifier: GPL-2.0 */
/* Sampled stacks with their frames named, and merged into a tree of functions. */
#pragma once

#include "host/annotate/profile.h"
#include "runtime/stack/frames.h"

/* A function under one path of callers.  An inlined function is a node too. */
struct path_node {
	struct path_key {
		u64 parent; /* index in call_paths.nodes */
		u64 function; /* a hash of the name and the file */
	} key;
	const struct stack_frame *frame; /* any frame of the function; its .function is not NULL */
	struct weight self;
	struct weight total;
	u32 depth; /* 1 for an outermost function */
	u32 first_child; /* the heaviest, or 0 */
	u32 next_sibling; /* the next lighter one, or 0 */
};

/* It is never freed. */
struct call_paths {
	TABLE(struct path_node) nodes; /* the first is the root, which has no frame */
	struct stack
		*frames; /* the source frames of each node of samples.nodes, which they share */
};

/* @profile is from hotspots_build(). */
void call_paths_build(struct call_paths *paths, const struct profile *profile);
/* The node after @node in depth-first order, or NULL.  Only @descend visits its descendants. */
const struct path_node *call_paths_next(const struct call_paths *paths,
					const struct path_node *node, bool descend);
