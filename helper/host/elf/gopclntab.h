/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/elf/binary.h"

/* Appends to @symbols the functions in the .gopclntab of a Go 1.18 or later program. */
void gopclntab_read(struct binary *bin, symbol_vec *symbols);
