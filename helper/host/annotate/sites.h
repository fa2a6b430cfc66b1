/* SPDX-License-Identifier: GPL-2.0 */
/* Sorts and searches the sampled instructions by file and address. */
#pragma once

#include "host/annotate/profile.h"

void sites_sort(struct samples *samples);
/* The index of the first sorted site that is not before @address in @file. */
size_t sites_lower_bound(const struct samples *samples, u32 file, u64 address);
