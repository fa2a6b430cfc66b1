/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/report_reader/diff.h"

void diff_print_table(FILE *file, const struct diff *diff);
void diff_print_tap(FILE *file, const struct diff *diff);
void diff_print_json(FILE *file, const struct diff *diff);
