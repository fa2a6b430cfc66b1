/* SPDX-License-Identifier: GPL-2.0 */
/* Fills cfg.exits with the returns, tail calls and fall-through exits of a function. */
#pragma once

#include "host/cfg/disassembler.h"

void exits_find(struct disassembler *disasm);
