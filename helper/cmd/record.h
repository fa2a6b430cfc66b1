/* SPDX-License-Identifier: GPL-2.0 */
/* The record command, and the setup that annotate and profile share with it. */
#pragma once

#include "cmd/options.h"
#include "runtime/sampling/sampler.h"

/*
 * Configures @session for record_run(), and forks the command, which waits before its exec.  Call
 * it before opening any descriptor.
 */
void record_prepare(struct session *session, const struct options *options);

/* Fills @samples from the prepared @session, until its target ends. */
void record_run(struct samples *samples, struct session *session, const struct options *options);

int cmd_record(const struct options *options);
