/* SPDX-License-Identifier: GPL-2.0 */
/* Reads perf's sideband records of forks, execs and executable mappings, from a dummy event. */
#pragma once

#include "lib/proc_maps.h"

enum change_kind {
	CHANGE_MAP,
	CHANGE_FORK,
	CHANGE_EXEC,
	CHANGE_LOST, /* the ring overflowed, so some later changes are missing */
};

struct sideband_event {
	enum change_kind kind;
	u64 time;
	u64 order; /* sequence number, which orders changes with equal times */
	pid_t pid;
	pid_t parent; /* CHANGE_FORK */
	struct code_mapping map; /* CHANGE_MAP */
};

struct sideband {
	VEC(struct perf_event_mmap_page *) rings;
	size_t ring_size;
	VEC(struct sideband_event) changes; /* sorted by time */
	size_t consumed_count;
	u64 count;
	u64 lost;
	bool overflowed;
};

/* Records the changes of @pid and its descendants, or of every process if @pid is -1. */
void sideband_open(struct sideband *sideband, pid_t pid, size_t ring_size);
/* Moves the records from the rings to sideband->changes. */
void sideband_collect(struct sideband *sideband);
/*
 * Consumes the next change at or before @time, or returns NULL.  It is valid until the next
 * sideband_collect().
 */
const struct sideband_event *sideband_take(struct sideband *sideband, u64 time);
void sideband_close(struct sideband *sideband);
