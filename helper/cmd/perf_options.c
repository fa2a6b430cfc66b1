// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "cmd/host_commands.h"
#include "cmd/perf_options.h"

void check_perf_option(const char *word, int letter)
{
	bool is_long = !strncmp(word, "--", 2);
	__autofree char *option = is_long ? xstrndup(word, strcspn(word, "=")) :
					    xasprintf("-%c", letter);
	const char *hint = get_perf_option_hint(option);

	if (hint)
		die("perf stat's %s does not apply here: %s", option, hint);
}

static bool is_field_separator(const char *text)
{
	return !strcmp(text, "\\t") || (*text && !text[1] && !isalnum((u8)*text));
}

/* Whether @text, which follows -d, is absent, is another option, or makes it -dd or -ddd. */
static bool is_detail_level(const char *text)
{
	return !text || (*text == '-' && !isdigit((u8)text[1])) || !strcmp(text, "d") ||
	       !strcmp(text, "dd");
}

void check_perf_usage(enum command command, int letter, const char *argument)
{
	if (command != CMD_STAT)
		return;
	if (letter == 'x' && argument && is_field_separator(argument))
		die("-x names the program to probe; for perf stat's -x%s use --csv", argument);
	if (letter == 'i' || (letter == 'D' && argument && !strcmp(argument, "-1")) ||
	    (letter == 'd' && is_detail_level(argument)))
		check_perf_option("", letter);
}

void check_perf_subcommand(const struct options *options)
{
	const struct target *target = &options->target;

	if (options->command == CMD_STAT && options->operands.nr == 1 && !options->dry_run &&
	    !strcmp(options->operands.items[0].text, "report") && !target->command &&
	    !target->all && !target_get_pid(target))
		die("there is no target; for `perf stat report` use `probestat report FILE`");
}
