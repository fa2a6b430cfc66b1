// SPDX-License-Identifier: GPL-2.0
/* The option parser. */
#include "cmd/options.h"
#include "parsers.h"

#define MAX_WORDS 32

static struct options options;
static char *words[MAX_WORDS + 1];
static int nr_words;

static void parse_words(void *command)
{
	options_parse(&options, *(enum command *)command, nr_words, words);
}

/* @line has spaces between its words. */
static bool parse(enum command command, const char *line)
{
	static char text[512];

	vec_for_each(name, &options.event_names)
		free(*name);
	free(options.event_names.items);
	free(options.operands.items);
	free(options.events.items);
	free(options.target.pids.items);
	free(options.target.tids.items);

	snprintf(text, sizeof(text), "%s %s", command_specs[command].name, line);
	nr_words = 0;
	for (char *rest = text; rest;)
		words[nr_words++] = strsep(&rest, " ");
	words[nr_words] = NULL;
	return survives(parse_words, &command);
}

static void is_error(enum command command, const char *line, const char *message)
{
	if (!check(!parse(command, line) && strstr(die_message, message), "'%s' is refused", line))
		note("%s", die_message);
}

static void test_meanings(void)
{
	const struct operand *operands;

	parse(CMD_TRACE, "a -x one b c -k two d -- ls -l --json -- x");
	operands = options.operands.items;
	is(options.operands.nr, 4, "probes can stand between options");
	check(!operands[0].file.path, "one before any -x is in the target's executable");
	is_str(operands[2].file.path, "one", "-x is for the probes after it");
	check(operands[3].file.kernel && !operands[2].file.kernel, "so is -k");
	check(!strcmp(options.target.command[2], "--json") && !options.target.command[5] &&
		      options.format == FORMAT_TEXT,
	      "what follows -- is the command's");

	parse(CMD_PLAN, "a b -x last");
	is_str(options.operands.items[0].file.path, "last", "a -x after them all is for them all");

	parse(CMD_STAT, "-p1,2,1 --pid=3 -t 4 -d0.5 -e cs,pmu/a,name=z/ --cpu-event cycles f");
	is(options.target.pids.nr, 3, "each pid is kept once");
	check(options.target.seconds == 0.5 && options.target.tids.items[0] == 4, "-d and -t");
	check(!options.events.items[0].per_cpu && options.events.items[1].per_cpu,
	      "both kinds of event");
	is_str(options.event_names.items[1], "z", "events are named without asking the machine");

	check(parse(CMD_TRACE, "--ring-size 64k") && options.ring_size == 65536,
	      "a size with a unit");
	check(parse(CMD_TRACE, "--ring-size 131072") && options.ring_size == 131072, "and without");
	check(parse(CMD_DIFF, "--fail-above 2.5% -- -a b") && options.fail_above == 2.5 &&
		      options.operands.nr == 2,
	      "a percentage, and files after --");
	check(parse(CMD_STAT, "--help --nonsense") && options.help, "--help ends the parsing");
}

static void test_mistakes(void)
{
	is_error(CMD_STAT, "--jsno", "did you mean --json");
	is_error(CMD_STAT, "f ./prog -l", "goes after --");
	is_error(CMD_STAT, "--chrome", "does not apply to stat");
	is_error(CMD_STAT, "--json --csv", "different formats");
	is_error(CMD_STAT, "f -e", "needs an argument");
	is_error(CMD_STAT, "f -o -- prog", "needs an argument");
	is_error(CMD_STAT, "--by= f", "takes KEY");
	is_error(CMD_STAT, "--if a --if b", "twice");
	is_error(CMD_STAT, "-p 0", "from 1 to");
	is_error(CMD_STAT, "-p 1,,2", "from 1 to");
	is_error(CMD_STAT, "-p 4294967297", "from 1 to");
	is_error(CMD_STAT, "--max-calls -1", "from 1 to");
	is_error(CMD_STAT, "-d nan", "seconds");
	is_error(CMD_STAT, "-d 5m", "seconds");
	is_error(CMD_STAT, "-a -p 1", "every process");
	is_error(CMD_STAT, "--user x -a", "launched command");
	is_error(CMD_STAT, "--balance --by tid", "drop --by");
	is_error(CMD_STAT, "--debug all", "perf-event-open");
	is_error(CMD_TRACE, "--ring-size 100K", "power of two");
	is_error(CMD_RECORD, "-c 1 -F 1", "give one");
	is_error(CMD_DIFF, "--fail-above 2x", "percentage");
}

static bool order_does_not_matter(void)
{
	size_t calls = 1 + below(1 << 30), pid = 1 + below(1 << 22);
	char parts[][32] = { "", "", "probe", "--raw", "-o out", "--by=tid" }, line[256] = "";
	size_t nr = ARRAY_SIZE(parts);

	sprintf(parts[0], below(2) ? "--max-calls=%zu" : "--max-calls %#zx", calls);
	sprintf(parts[1], below(2) ? "-p%zu" : "--pid %zu", pid);
	while (nr) {
		char *part = parts[below(nr--)];

		strcat(strcat(line, part), nr ? " " : "");
		memmove(part, parts[nr], sizeof(parts[nr]));
	}
	return parse(CMD_STAT, line) && options.max_calls == calls && options.raw &&
	       options.target.pids.items[0] == (pid_t)pid && options.operands.nr == 1 &&
	       !strcmp(options.output, "out") && !strcmp(options.by, "tid");
}

static bool any_words_are_handled(void)
{
	static const char *const pieces[] = {
		" -p",	  " -e", " -x",	   " -d",   " -a",	 " -I",		  " --",    " -",
		" --by",  " ",	 " ",	   "=",	    "1",	 "9999999999",	  ",",	    "%s%n",
		" --raw", "max", "name=/", " \xff", " --ring-s", " --fail-above", " --csv",
	};
	char line[256] = "f";

	for (size_t i = 0, nr = below(10); i < nr; i++)
		strcat(line, pieces[below(ARRAY_SIZE(pieces))]);
	if (!parse(below(NR_COMMANDS), line))
		return die_message[0];
	vec_for_each(pid, &options.target.pids)
		if (*pid <= 0)
			return false;
	return options.operands.nr && options.target.seconds >= 0 &&
	       options.interval_ms <= INT32_MAX &&
	       (!options.target.command || *options.target.command);
}

int main(void)
{
	test_meanings();
	test_mistakes();
	holds(order_does_not_matter, "the order and spelling of options do not matter");
	holds(any_words_are_handled, "any words give options or an error");
	return finish();
}
