/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/resolve/source_function.h"

/* Appends the functions that @resolver can return.  Returns NULL, or an error message. */
const char *ifunc_find_implementations(struct binary *bin, u64 resolver,
				       address_vec *implementations);
