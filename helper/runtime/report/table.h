/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/report/report.h"

void print_table(FILE *file, const struct report *report, bool list_all);
