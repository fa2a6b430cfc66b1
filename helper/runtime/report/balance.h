/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "lib/json_writer.h"
#include "runtime/report/report.h"

void print_balance(FILE *file, const struct report *report);
void print_balance_json(struct json_writer *json, const struct report *report);
