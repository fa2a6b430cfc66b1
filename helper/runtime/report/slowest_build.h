/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/report/report.h"

/* With --slowest, adds the calls in the module to the probes of @report. */
void slowest_build(struct report *report, const struct report_input *input);
