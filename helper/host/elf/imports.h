/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that a binary reaches through its GOT. */
#pragma once

#include "host/elf/binary.h"

/* The name of the symbol whose address the dynamic linker stores at @slot, or NULL. */
const char *binary_find_import(struct binary *bin, u64 slot);
