/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/report/report.h"

/*
 * The groups stay in the module, and each report_print() fetches them.  So the rows must not
 * change, and the plan, config and context of @input must be valid, until report_free().
 */
void report_build(struct report *report, const struct report_input *input);
