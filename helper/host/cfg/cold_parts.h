/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/elf/binary.h"

/* Returns the reason why @function is never the target of a call, or NULL if it can be. */
const char *explain_not_callable(struct binary *binary, const struct function *function);
