// SPDX-License-Identifier: GPL-2.0
/* list events and list sessions.  The topics that read binaries are in host/list.c. */
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include "cmd/background.h"
#include "cmd/host_commands.h"
#include "cmd/kernel_probes.h"
#include "cmd/list.h"
#include "cmd/listing.h"
#include "runtime/events/host_events.h"
#include "runtime/events/pmu.h"
#include "runtime/session/counters.h"

/* Returns the kind of event that @word means in perf list, or @word. */
static const char *get_kind(const char *word)
{
	static const char kinds[][2][9] = {
		{ "hw", "hardware" },
		{ "sw", "software" },
		{ "hwcache", "cache" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(word, kinds[i][0]))
			return kinds[i][1];
	return word;
}

static bool matches_filter(const struct options *options, const char *name, const char *kind)
{
	for (size_t i = 1; i < options->operands.nr; i++) {
		const char *pattern = get_kind(options->operands.items[i].text);

		if (!fnmatch(pattern, name, 0) || strcasestr(name, pattern) ||
		    !strcmp(pattern, kind))
			return true;
	}
	return options->operands.nr == 1;
}

/* Tests the generic event @name by creating it.  Returns true if the module is unavailable. */
static bool pmu_may_support(const char *name)
{
	__autofree char *error_message = NULL;
	struct session trial = { .fd = device_try_open(&error_message) };
	int error;

	if (trial.fd < 0)
		return true;
	events_parse(&trial.counters, name, false);
	error = session_try_counter(&trial, &trial.counters.defs[0], name);
	free(trial.counters.names[0]);
	close(trial.fd);
	return !error;
}

/* Returns a spelling of the vendor's event @name that needs no libpfm4, for the caller to free. */
static char *format_raw_spelling(const char *name)
{
	struct vendor_event found;
	const struct probestat_event *event = &found.event;

	if (!find_vendor_event(name, &found))
		return NULL;
	if (event->type == PERF_TYPE_RAW && !event->config1)
		return xasprintf("r%llx", event->config);
	return xasprintf("type=%u/config=%#llx/config1=%#llx", event->type, event->config,
			 event->config1);
}

static void add_event(const char *name, const char *kind, void *context)
{
	bool generic = !strcmp(kind, "hardware") || !strcmp(kind, "cache");
	struct listing *listing = context;
	__autofree char *raw = NULL;

	if (!matches_filter(listing->options, name, kind) ||
	    (!strcmp(name, "cgroup-switches") && !pmu_may_support(name)) ||
	    (generic && !(count_core_pmus() && pmu_may_support(name))))
		return;
	if (!strcmp(kind, "vendor"))
		raw = format_raw_spelling(name);
	listing_begin_row(listing);
	listing_add_text(listing, "name", name);
	listing_add_text(listing, "kind", kind);
	listing_add_text(listing, "raw", raw);
	listing_end_row(listing);
}

static void list_events(struct listing *listing)
{
	const struct options *options = listing->options;

	for (size_t i = 1; i < options->operands.nr; i++) {
		const char *word = options->operands.items[i].text;

		if (!strcmp(word, "sdt"))
			die("markers are probes, not events; use `probestat list markers -x FILE`");
		if (!strcmp(word, "metric") || !strcmp(word, "metricgroup"))
			die("metrics are not events; define one with stat -M NAME=EXPR");
	}
	listing->columns.align = "lll";
	events_for_each(add_event, listing);
}

static void list_sessions(struct listing *listing)
{
	static const char *const headers[] = {
		"id", "pid", "state", "seconds", "probes", "target"
	};
	background_states states = {};

	if (listing->options->operands.nr > 1)
		die("list sessions takes no more arguments");
	listing->columns.align = "lrlrrl";
	background_list(&states);
	for (size_t i = 0; i < ARRAY_SIZE(headers) && states.nr && !listing->json.file; i++)
		columns_add(&listing->columns, headers[i]);
	vec_for_each(state, &states) {
		listing_begin_row(listing);
		listing_add_number(listing, "id", state->id);
		listing_add_number(listing, "pid", state->pid);
		listing_add_text(listing, "state", state->ended ? "ended" : "running");
		listing_add_number(listing, "seconds", state->elapsed_ns / NS_PER_SECOND);
		listing_add_number(listing, "probes", state->nr_probes);
		listing_add_text(listing, "target", state->target);
		listing_end_row(listing);
	}
	free(states.items);
}

int cmd_list(const struct options *options)
{
	static const char *const code_topics[] = { "functions", "lines", "vars", "markers" };
	const char *topic = options->operands.nr ? options->operands.items[0].text : "";
	bool reads_files = options->paths.nr || options->target.pids.nr || options->sysroot;

	if (!strcmp(topic, "functions") && !reads_files && has_only_kernel_functions(options, 1))
		return listing_print(options, list_kernel_functions);
	if (!strcmp(topic, "events") || !strcmp(topic, "sessions")) {
		if (reads_files || options->kernel_functions)
			die("list %s reads no program; drop -x, -k, --kernel, -p and --sysroot",
			    topic);
		return listing_print(options,
				     strcmp(topic, "events") ? list_sessions : list_events);
	}
	if (options->target.pids.nr > 1)
		die("list reads the files of one process; give -p one pid");
	for (size_t i = 0; i < ARRAY_SIZE(code_topics); i++)
		if (!strcmp(topic, code_topics[i]))
			return cmd_list_code(options);
	die("list takes one of functions, lines, vars, markers, events and sessions");
}
