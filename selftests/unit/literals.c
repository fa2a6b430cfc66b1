// SPDX-License-Identifier: GPL-2.0
/* Numbers and times in the condition of --if. */
#include <sanitizer/lsan_interface.h>

#include "runtime/expression/condition.h"
#include "tap.h"

struct comparison {
	const char *literal;
	s64 value;
};

static void parse_comparison(void *context)
{
	struct comparison *comparison = context;
	struct condition *condition;
	expr_vec exprs = {};
	struct plan plan = {};
	char text[64];

	snprintf(text, sizeof(text), "0 == %s", comparison->literal);
	condition = condition_parse(text, NULL, 0, &plan, &exprs);
	comparison->value = condition->nodes.items[0].terms[1].number;
	condition_free(condition);
}

int main(void)
{
	static const struct comparison valid[] = {
		{ "7ns", 7 },	    { "2us", 2000 }, { "1.1ms", 1100000 }, { "3s", 3000000000 },
		{ "-0.5us", -500 }, { "0x1e", 30 },  { "010", 8 },	   { "1e3us", 1000000 },
	};
	static const char *const invalid[] = { "1.5", "0.5ns", "1m", "1msec", "1 ms", "1e30s" };

	for (size_t i = 0; i < ARRAY_SIZE(valid); i++) {
		struct comparison parsed = { valid[i].literal, 0 };

		try_call(parse_comparison, &parsed);
		is(parsed.value, valid[i].value, "the value of %s in --if", parsed.literal);
	}
	/* The helper exits after an error, so it frees nothing then. */
	__lsan_disable();
	for (size_t i = 0; i < ARRAY_SIZE(invalid); i++)
		check(!try_call(parse_comparison, &(struct comparison){ invalid[i], 0 }),
		      "--if refuses %s", invalid[i]);
	__lsan_enable();
	return finish();
}
