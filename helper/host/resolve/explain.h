/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/elf/binary.h"

/* Formats the error for a @name that matches no function.  The caller frees it. */
char *explain_missing_function(struct binary *bin, const char *name, const char *qualifier);
