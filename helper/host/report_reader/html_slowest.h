/* SPDX-License-Identifier: GPL-2.0 */
/* The page's list of the slowest calls, with their variables and stacks. */
#pragma once

#include "host/report_reader/html_page.h"

/* Prints nothing without --slowest. */
void html_print_slowest(FILE *file, const struct report *report);
