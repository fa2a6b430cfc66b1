// SPDX-License-Identifier: GPL-2.0
#include "cmd/host/sampling.h"
#include "cmd/host_commands.h"
#include "host/annotate/print_json.h"
#include "host/annotate/print_text.h"

static char *render_types(FILE *file, struct samples *samples, struct binary *const *binaries,
			  const struct options *options)
{
	const char *type = options->operands.nr ? options->operands.items[0].text : NULL;
	static struct profile profile;
	char *error_message = profile_build(&profile, samples, binaries, type);

	if (options->format == FORMAT_JSON)
		profile_print_json(file, &profile);
	else
		profile_print_text(file, &profile);
	return error_message;
}

int cmd_annotate(const struct options *options)
{
	if (options->operands.nr > 1)
		die("annotate takes one type; quote it, as in 'struct node',\n"
		    "and put a command after --");
	return run_sampling_command(options, render_types);
}
