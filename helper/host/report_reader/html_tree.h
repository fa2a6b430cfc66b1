/* SPDX-License-Identifier: GPL-2.0 */
/* The data and the empty panes from which tree.js draws the flame graph and the call tree. */
#pragma once

#include "host/report_reader/html_page.h"

/* @report must have a tree. */
void html_print_tree(FILE *file, const struct report *report);
