// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "cmd/background.h"
#include "cmd/doctor.h"
#include "cmd/host_commands.h"
#include "cmd/list.h"
#include "cmd/probes.h"
#include "cmd/record.h"
#include "cmd/stat.h"
#include "cmd/trace.h"
#include "cmd/version.h"
#include "lib/input.h"
#include "lib/suggest.h"
#include "runtime/session/launch.h"

#ifdef HAVE_DWARF
#define VERSION_SUFFIX ""
#else
#define VERSION_SUFFIX ", for boards: it runs plans, and leaves the rest to the host"
#endif

static int (*const commands[NR_COMMANDS])(const struct options *options) = {
	[CMD_STAT] = cmd_stat,	   [CMD_TRACE] = cmd_trace,   [CMD_ANNOTATE] = cmd_annotate,
	[CMD_RECORD] = cmd_record, [CMD_LIST] = cmd_list,     [CMD_PLAN] = cmd_plan,
	[CMD_START] = cmd_start,   [CMD_STOP] = cmd_stop,     [CMD_REPORT] = cmd_report,
	[CMD_DIFF] = cmd_diff,	   [CMD_DOCTOR] = cmd_doctor, [CMD_PROFILE] = cmd_profile,
};

static void print_usage(FILE *out)
{
	fputs("usage: probestat COMMAND [OPTIONS] ...\n\n"
	      "Which functions are hot:\n"
	      "  probestat profile -- ./prog\n"
	      "What each call of a function costs, in cycles, instructions or page faults:\n"
	      "  probestat stat -e instructions,page-faults parse -- ./prog\n\nCOMMAND:\n",
	      out);
	for (enum command i = 0; i < NR_COMMANDS; i++)
		fprintf(out, "  %-10s%s\n", command_specs[i].name, command_specs[i].summary);
	fputs("\nSee `probestat COMMAND --help` and probestat(1).\n", out);
}

static enum command find_command(const char *name)
{
	struct suggestions suggestions = { .input = name };

	for (enum command i = 0; i < NR_COMMANDS; i++)
		if (!strcmp(name, command_specs[i].name))
			return i;
	for (enum command i = 0; i < NR_COMMANDS; i++)
		suggestions_add(&suggestions, command_specs[i].name);
	die("unknown command '%s'%s\nsee `probestat --help`", name,
	    suggestions_format(&suggestions));
}

static void add_input_or_stdin(const char *path)
{
	if (!strcmp(path, "-"))
		input_add(STDIN_FILENO, "on standard input");
	else
		input_add_path(path);
}

/* Registers inputs, so that no output overwrites one.  Binaries are registered when opened. */
static void add_inputs(const struct options *options)
{
	if (options->target.command) {
		int error;
		__autofree char *command = target_find_command(options->target.command[0], &error);

		if (command)
			input_add_path(command);
	}
	if (options->plan)
		input_add_path(options->plan);
	if (options->input)
		add_input_or_stdin(options->input);
	if (options->command == CMD_REPORT || options->command == CMD_DIFF)
		vec_for_each(operand, &options->operands)
			add_input_or_stdin(operand->text);
}

static void check_argument_count(int argc, char **argv, int limit)
{
	if (argc > limit)
		die("%s does not take '%s'; remove it", argv[0], argv[limit]);
}

static int run_command(int argc, char **argv)
{
	static struct options options;
	const char *word = argv[0];

	if (!strcmp(word, "--version") || !strcmp(word, "-V") || !strcmp(word, "version")) {
		check_argument_count(argc, argv, 1);
		printf("probestat " VERSION " (ABI %d)" VERSION_SUFFIX "\n", PROBESTAT_ABI);
		return 0;
	}
	if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
		check_argument_count(argc, argv, 2);
		if (argc > 1)
			options_print_help(stdout, find_command(argv[1]));
		else
			print_usage(stdout);
		return 0;
	}
	options_parse(&options, find_command(word), argc, argv);
	if (options.help) {
		options_print_help(stdout, options.command);
		return 0;
	}
	add_inputs(&options);
	return (options.dry_run ? probes_show : commands[options.command])(&options);
}

/* Occupies a closed fd 0, 1 or 2 with an O_PATH descriptor, so that open() cannot return it. */
static void reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) < 0)
			die_errno("cannot open /");
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_TOOL_FAILURE;
	}
#ifndef HAVE_DWARF
	launch_disable_own_huge_pages();
#endif
	reserve_standard_descriptors();
	status = run_command(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		die_errno("cannot write to standard output");
	return status;
}
