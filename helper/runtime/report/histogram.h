/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/report/report.h"

void print_histograms(FILE *file, const struct report *report);
