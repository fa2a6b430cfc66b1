/* SPDX-License-Identifier: GPL-2.0 */
/* The page's view of --lines: source, shaded by cost. */
#pragma once

#include "host/report_reader/html_page.h"

void html_print_source(const struct page *page);
