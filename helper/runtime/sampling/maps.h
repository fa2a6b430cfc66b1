/* SPDX-License-Identifier: GPL-2.0 */
/* Tracks the executable mappings of each process over time, to attribute samples to files. */
#pragma once

#include "probestat.h"
#include "runtime/sampling/samples.h"
#include "runtime/sampling/sideband.h"

/* Zero it and set @samples.  Each file is added to samples->files at its first sample. */
struct maps {
	struct samples *samples;
	TABLE(struct process) processes;
	TABLE(struct inode_entry) inodes; /* the latest mapped_file of each inode */
	VEC(struct mapped_file *) objects;
};

/* Reads the current mappings of the process of thread @tid from /proc. */
void maps_read(struct maps *maps, pid_t tid);
void maps_read_all(struct maps *maps);
/* Changes and samples must come in order of time. */
void maps_apply_change(struct maps *maps, const struct sideband_event *change);
/* Fills @key and returns NR_UNATTRIBUTED, or returns why it cannot. */
enum unattributed_reason maps_find(struct maps *maps, const struct probestat_sample *sample,
				   struct sample_key *key);
/* The frame for @address in the process of @sample, without its parent. */
struct sample_node_key maps_find_frame(struct maps *maps, const struct probestat_sample *sample,
				       u64 address);
/* Removes the processes that an earlier call found to have exited before @time. */
void maps_remove_exited(struct maps *maps, u64 time);
void maps_free(struct maps *maps);
