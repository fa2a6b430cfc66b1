/* SPDX-License-Identifier: GPL-2.0 */
/* Reads parameters at a site in the prologue, before they are spilled to the frame. */
#pragma once

#include "host/variables/compile.h"

/* Pushes the @size bytes that the prologue will store at @offset from the location @op. */
void prologue_emit_spill(struct compiler *c, const Dwarf_Op *op, u64 offset, unsigned int size);
/* Pushes the address of the location @op, if it is in the caller's frame. */
void prologue_emit_address(struct compiler *c, const Dwarf_Op *op);
