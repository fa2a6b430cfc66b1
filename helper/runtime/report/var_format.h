/* SPDX-License-Identifier: GPL-2.0 */
/* Finds and formats the values of fetched variables. */
#pragma once

#include "lib/format.h"
#include "runtime/plan/plan.h"

/*
 * Formats @value by the type of @var.  Returns the text of @buffer, a constant or an enumerator's
 * name.  Sets *@literal if the text is unquoted in JSON.
 */
const char *format_var_value(const struct plan_var *var, u64 value, struct number_text *buffer,
			     bool *literal);
/* The number of words that variable @index of @probe has in a struct probestat_hit. */
size_t count_var_words(const struct plan_probe *probe, size_t index);
/* The size of a struct probestat_hit of @probe, without a stack. */
size_t get_hit_size(const struct plan_probe *probe, size_t event_count);
/* The first variable of @probe that is shown as @name, or the number of its variables. */
size_t find_shown_var(const struct plan_probe *probe, const char *name);
