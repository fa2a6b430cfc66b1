/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/site_selector.h"

typedef VEC(const struct function *) function_vec;

/*
 * Analyses @functions before select_span_sites() does, in parallel and in the order of their
 * addresses, by which it sorts them.  That changes only the time and memory that a plan takes.
 */
void selector_summarise_functions(struct site_selector *selector, function_vec *functions);
