/* SPDX-License-Identifier: GPL-2.0 */
/* Iterates over the groups of a probe, whether they are in memory or in the module. */
#pragma once

#include "runtime/report/report.h"

/* The overflow group comes last in each order. */
enum group_order {
	GROUPS_AS_REPORTED, /* the costliest first; by key for points and log2 */
	GROUPS_FOR_BALANCE, /* by the key that get_balance_key_index() gives, then by the others */
	GROUPS_UNORDERED, /* whichever is fastest */
};

struct group_iterator *groups_open(const struct report *report, const struct report_probe *probe,
				   enum group_order order);
/* The next group, valid until the next call.  At the end it frees @iterator and returns NULL. */
const struct report_group *groups_next(struct group_iterator *iterator);

/* Declares @group.  The loop must run to its end. */
#define for_each_group_in_order(group, report, probe, order)                                \
	for (struct group_iterator *__groups = groups_open(report, probe, order); __groups; \
	     __groups = NULL)                                                               \
		for (const struct report_group *group; (group = groups_next(__groups));)
#define for_each_group(group, report, probe) \
	for_each_group_in_order(group, report, probe, GROUPS_AS_REPORTED)

/* The index of the key that --balance compares; the other one is the caller. */
size_t get_balance_key_index(const struct report *report);
