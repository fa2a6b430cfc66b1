/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs the batches of a job on several CPUs.  The workers are processes, since libdw and the tables
 * that a binary builds on first use are not thread-safe.
 */
#pragma once

#include "lib/util.h"

struct batch_job {
	size_t batch_count;
	void *context;
	/* In a worker, writes the result of @batch to @out.  In the caller, @out is NULL. */
	void (*run)(void *context, size_t batch, FILE *out);
	/* In the caller: reads what @run wrote for @batch. */
	void (*load)(void *context, size_t batch, FILE *in);
};

/* Calls @job->run or @job->load for each batch in order.  Runs the batches of a failed worker. */
void run_batches(const struct batch_job *job);
