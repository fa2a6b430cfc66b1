// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/record.h"
#include "host/resolve/cfi_unwind.h"
#include "lib/output.h"
#include "runtime/session/run.h"

void record_prepare(struct session *session, const struct options *options)
{
	vec_for_each(list, &options->events)
		events_parse(&session->counters, list->text, list->per_cpu);
	if (session->counters.nr > 1)
		die("samples of different events cannot be added up; give one event for each run");
	session->config.ring_size = choose_ring_size(options->ring_size);
	session->config.stack_size = options->stack_size;
	session->debug = options->debug_events;
	session_set_target(session, &options->target);
}

static void add_stat_option(struct samples *samples, const char *name, char *value)
{
	*vec_add(&samples->stat_arguments) = xstrdup(name);
	if (value)
		*vec_add(&samples->stat_arguments) = value;
}

/* The default events of stat include time, and stat refuses modifiers that are for sampling. */
static void add_stat_event(struct samples *samples, const struct session *session,
			   const struct event_list *list)
{
	char *event, *modifiers, *end;

	if (session->counters.units[0])
		return;
	event = xstrdup(list->text);
	modifiers = strrchr(event, '/') ?: strrchr(event, ':');
	if (modifiers && !modifiers[1 + strspn(modifiers + 1, "ukhIGHpPDSWe")]) {
		end = modifiers;
		for (const char *c = modifiers; *c; c++)
			if (*c != 'p' && *c != 'P')
				*end++ = *c;
		end[-(end[-1] == ':')] = '\0';
	}
	add_stat_option(samples, list->per_cpu ? "--cpu-event" : "-e", event);
}

static void add_stat_ids(struct samples *samples, const char *name, const id_list *ids)
{
	char *text = NULL;

	vec_for_each(id, ids)
		append_format(&text, ",", "%d", *id);
	if (text)
		add_stat_option(samples, name, text);
}

static void add_stat_target(struct samples *samples, const struct target *target)
{
	add_stat_ids(samples, "-p", &target->pids);
	add_stat_ids(samples, "-t", &target->tids);
	if (target->all)
		add_stat_option(samples, "-a", NULL);
	if (target->cgroup)
		add_stat_option(samples, "-G", xstrdup(target->cgroup));
	if (target->cpu_text)
		add_stat_option(samples, "-C", xstrdup(target->cpu_text));
	if (target->seconds)
		add_stat_option(samples, "-d", xasprintf("%.15g", target->seconds));
	if (target->delay_ms)
		add_stat_option(samples, "-D", xasprintf("%llu", target->delay_ms));
	if (target->user)
		add_stat_option(samples, "--user", xstrdup(target->user));
	if (target->command)
		add_stat_option(samples, "--", NULL);
	for (char **word = target->command; word && *word; word++)
		add_stat_option(samples, *word, NULL);
}

void record_run(struct samples *samples, struct session *session, const struct options *options)
{
	struct sampler_config config = { .period = options->period,
					 .frequency = options->frequency,
					 .for_profile = options->command == CMD_PROFILE,
					 .unwind_frame = cfi_unwind_frame };

	sampler_run(samples, session, &config);
	vec_for_each(list, &options->events)
		add_stat_event(samples, session, list);
	add_stat_target(samples, &options->target);
}

int cmd_record(const struct options *options)
{
	static struct session session;
	struct samples samples = {};
	struct output *out;
	int status;

	if (options->operands.nr)
		die("record does not take '%s';\n"
		    "a command goes after --, and a type goes to annotate",
		    options->operands.items[0].text);
	if (!options->output)
		die("record needs -o FILE, which profile and annotate then read with -i");
	record_prepare(&session, options);
	out = output_open(options->output, STDOUT_FILENO);
	record_run(&samples, &session, options);
	do {
		samples_save(&samples, out->file);
		output_commit(out);
	} while (output_fall_back(out));
	if (!out->failed)
		print_notice("%llu samples of %s saved, %llu lost",
			     samples_get_total(&samples).samples, samples.event, samples.lost);
	samples_free(&samples);
	status = session_finish(&session);
	return out->failed ? EXIT_TOOL_FAILURE : status;
}
