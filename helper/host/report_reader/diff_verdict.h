/* SPDX-License-Identifier: GPL-2.0 */
/* Decides whether each statistic of a comparison has regressed. */
#pragma once

#include "host/report_reader/diff.h"

/* Fills the changes of every entry of @diff, and diff->required_runs. */
void diff_judge_changes(struct diff *diff, const struct report *old, const struct report *new);
