// SPDX-License-Identifier: GPL-2.0
#include "cmd/host/sampling.h"
#include "cmd/host_commands.h"
#include "host/annotate/hotspots.h"
#include "host/annotate/print_json.h"
#include "host/annotate/print_paths.h"
#include "host/annotate/print_text.h"

static char *render_hotspots(FILE *file, struct samples *samples, struct binary *const *binaries,
			     const struct options *options)
{
	static struct stat_command command;
	static struct call_paths paths;
	static struct profile profile;

	if (!samples->has_stacks && (options->stack || options->format == FORMAT_FOLDED))
		return xasprintf("%s has no stacks; record it again with -g", options->input);
	hotspots_build(&profile, samples, binaries);
	if (samples->has_stacks)
		call_paths_build(&paths, &profile);
	if (options->format == FORMAT_FOLDED) {
		call_paths_print_folded(file, &paths);
		return NULL;
	}
	stat_command_build(&command, &profile, options->input, options->sysroot);
	if (options->format == FORMAT_JSON)
		hotspots_print_json(file, &profile, samples->has_stacks ? &paths : NULL, &command);
	else
		hotspots_print_text(file, &profile, samples->has_stacks ? &paths : NULL, &command);
	return NULL;
}

int cmd_profile(const struct options *options)
{
	if (options->operands.nr)
		die("profile does not take '%s'; it samples every function,\n"
		    "and a command goes after --",
		    options->operands.items[0].text);
	if (options->format == FORMAT_FOLDED && !options->stack && !options->input)
		die("--folded writes stacks; add -g");
	return run_sampling_command(options, render_hotspots);
}
