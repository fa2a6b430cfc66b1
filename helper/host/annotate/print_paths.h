/* SPDX-License-Identifier: GPL-2.0 */
/* Sampled stacks as an indented tree, as folded stacks and as JSON. */
#pragma once

#include "host/annotate/call_paths.h"
#include "lib/json_writer.h"

void call_paths_print_text(FILE *out, const struct profile *profile,
			   const struct call_paths *paths);
void call_paths_print_folded(FILE *out, const struct call_paths *paths);
/* Writes members of the open object. */
void call_paths_print_json(struct json_writer *json, const struct profile *profile,
			   const struct call_paths *paths);
