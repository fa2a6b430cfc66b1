/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel module's file, as a binary whose sections libdwfl has given addresses. */
#pragma once

#include "host/elf/binary.h"

/* The module's name in the ELF file @elf, for the caller to free; NULL if it is not a module. */
char *read_module_name(Elf *elf);
/* Relocates @bin, whose path and module_name are set, and makes a segment of each section. */
void binary_link_module(struct binary *bin);
/* Converts *@address in the module @bin to that in the running kernel.  False if it is unknown. */
bool binary_get_loaded_address(const struct binary *bin, u64 *address);
