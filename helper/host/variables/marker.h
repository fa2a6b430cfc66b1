/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/variables/compile.h"

struct marker_type {
	unsigned int size;
	bool is_signed;
	bool is_float;
};

/* Pushes the USDT marker's argument @number, from 1, and sets @type.  False if there is none. */
bool marker_emit_argument(struct compiler *c, unsigned int number, struct marker_type *type);
