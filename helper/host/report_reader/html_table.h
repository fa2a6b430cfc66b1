/* SPDX-License-Identifier: GPL-2.0 */
/* The page's tables of probes and of variables. */
#pragma once

#include "host/report_reader/html_page.h"

void html_print_probe_table(const struct page *page);
/* Prints nothing unless a probe has summed variables. */
void html_print_variable_table(FILE *file, const struct report *report);
