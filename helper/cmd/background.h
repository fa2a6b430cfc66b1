/* SPDX-License-Identifier: GPL-2.0 */
/* The sessions that `start` has left running. */
#pragma once

#include "cmd/options.h"

struct background_state {
	u32 id;
	u32 pid; /* of the daemon */
	u32 nr_probes;
	u32 ended; /* the report is waiting for `stop` */
	u64 elapsed_ns;
	char target[256];
};

typedef VEC(struct background_state) background_states;

/* Appends the state of every background session to @states, sorted by id. */
void background_list(background_states *states);

int cmd_start(const struct options *options);
int cmd_stop(const struct options *options);
