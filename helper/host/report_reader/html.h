/* SPDX-License-Identifier: GPL-2.0 */
/* A report as one HTML page that needs no other file. */
#pragma once

#include "runtime/report/report.h"

void print_html(FILE *file, const struct report *report);
