/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/annotate/variables.h"

/* Converts @ops to @sum.  Returns false unless it is linear in one or two general registers. */
bool sum_from_dwarf(struct sum *sum, const Dwarf_Op *ops, size_t nr, u8 nr_regs);
