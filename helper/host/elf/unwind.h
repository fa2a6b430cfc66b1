/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/elf/binary.h"

/* The FDEs of .eh_frame, sorted by start address. */
const fde_vec *binary_get_fdes(struct binary *bin);
/* The last FDE that starts at or before @address, even if it does not contain it; or NULL. */
const struct fde *binary_find_fde_before(struct binary *bin, u64 address);
/* The FDE that contains @address, or NULL. */
const struct fde *binary_find_fde(struct binary *bin, u64 address);
/* The unwind rules at @address, from .eh_frame or .debug_frame, or NULL.  The caller frees them. */
Dwarf_Frame *binary_get_cfi_frame(struct binary *bin, u64 address);
