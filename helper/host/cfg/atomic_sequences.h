/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/cfg/cfg.h"

/* Raises insn.probe inside load/store-exclusive and restartable sequences, which a trap aborts. */
void mark_atomic_sequences(struct cfg *cfg);
