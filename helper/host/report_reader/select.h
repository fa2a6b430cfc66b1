/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/report_reader/saved.h"

/* Keeps only the events in the comma-separated @list, in its order.  Dies if one is not there. */
void saved_select(struct saved *saved, const char *list);
/* Returns the only report in @saved.  Dies if there are several, as with -I. */
const struct report *saved_get_single_report(const struct saved *saved);
