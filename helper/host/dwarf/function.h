/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/elf/binary.h"

/* The function that contains @address, or NULL.  Each function has one cached object. */
const struct function *binary_find_function(struct binary *bin, u64 address);
/* For an @address in no known function, sets @gap to the range between its neighbours. */
bool binary_find_gap(struct binary *bin, u64 address, struct range *gap);
/* Registers an anonymous function with the range @code, unless one already starts there. */
const struct function *binary_add_function(struct binary *bin, struct range code);
