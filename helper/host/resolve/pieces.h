/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the calls of pieces: the NAME.part.N functions that GCC outlines. */
#pragma once

#include "host/dwarf/units.h"

struct piece_call {
	struct range insn; /* a call or a jump */
	u64 piece;
};

/* The calls in @unit, or in all units if it is NULL.  The owner zeroes it and frees @items. */
struct piece_calls {
	VEC(struct piece_call);
	struct unit *unit;
	bool filled;
};

/* Fills @calls with a superset of the calls of @piece, unless it holds them already. */
void piece_calls_find(struct piece_calls *calls, struct binary *bin, const struct function *piece);
