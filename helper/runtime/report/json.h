/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "lib/json_writer.h"
#include "runtime/report/report.h"

void print_json(FILE *file, const struct report *report);
void print_json_key(struct json_writer *json, const char *name, const struct report_key *key);
void print_json_hist(struct json_writer *json, const char *key, const struct summary *summary);
