// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "runtime/report/var_format.h"

static const char *format_real(bool single, u64 bits, struct number_text *buffer, bool *literal)
{
	u32 low_bits = bits;
	double wide;
	float narrow;

	memcpy(&narrow, &low_bits, sizeof(narrow));
	memcpy(&wide, &bits, sizeof(wide));
	*literal = single ? isfinite(narrow) : isfinite(wide);
	if (!single) {
		*buffer = format_exact(wide);
		return buffer->text;
	}
	snprintf(buffer->text, sizeof(buffer->text), "%g", narrow);
	if (strtof(buffer->text, NULL) != narrow)
		snprintf(buffer->text, sizeof(buffer->text), "%.9g", narrow);
	return buffer->text;
}

const char *format_var_value(const struct plan_var *var, u64 value, struct number_text *buffer,
			     bool *literal)
{
	*literal = true;
	switch (var->format) {
	case VAR_BOOL:
		return value ? "true" : "false";
	case VAR_FLOAT:
	case VAR_DOUBLE:
		return format_real(var->format == VAR_FLOAT, value, buffer, literal);
	case VAR_POINTER:
		*literal = false;
		*put_hex(stpcpy(buffer->text, "0x"), value,
			 16 - __builtin_clzll(value | 1) / 4) = 0;
		break;
	case VAR_ENUM:
	case VAR_SIGNED:
		vec_for_each(enumerator, &var->enumerators) {
			if (enumerator->value == (s64)value) {
				*literal = false;
				return enumerator->name;
			}
		}
		*put_s64(buffer->text, (s64)value) = 0;
		break;
	default:
		*put_u64(buffer->text, value) = 0;
	}
	return buffer->text;
}

size_t count_var_words(const struct plan_probe *probe, size_t index)
{
	return probe->def.string_size[index] / sizeof(u64) ?: 1;
}

size_t get_hit_size(const struct plan_probe *probe, size_t event_count)
{
	size_t words = event_count;

	for (size_t i = 0; i < probe->vars.nr; i++)
		words += count_var_words(probe, i);
	return sizeof(struct probestat_hit) + words * sizeof(u64);
}

size_t find_shown_var(const struct plan_probe *probe, const char *name)
{
	size_t i = 0;

	while (i < probe->vars.nr &&
	       (probe->vars.items[i].hidden || strcmp(probe->vars.items[i].name, name) != 0))
		i++;
	return i;
}
