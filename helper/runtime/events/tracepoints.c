// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include "lib/format.h"
#include "runtime/events/syntax.h"
#include "runtime/events/tracepoints.h"

/* Returns the events directory of tracefs, for the caller to free, or NULL if it is unreadable. */
static char *find_events_directory(void)
{
	static const char *const mounts[] = { "kernel/tracing", "kernel/debug/tracing" };

	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		char *path = xasprintf("%s/%s/events", sysfs_root, mounts[i]);

		if (!access(path, R_OK))
			return path;
		free(path);
	}
	return NULL;
}

/* The path of the id file of "system:event", for the caller to free; NULL without tracefs. */
static char *get_id_path(const char *name)
{
	__autofree char *directory = find_events_directory();
	int colon = strcspn(name, ":");

	return directory ? xasprintf("%s/%.*s/%s/id", directory, colon, name, name + colon + 1) :
			   NULL;
}

void require_tracefs(const char *name)
{
	__autofree char *directory = find_events_directory();

	if (!directory)
		die("cannot look up the tracepoint '%s'; run as root, after\n"
		    "mount -t tracefs nodev /sys/kernel/tracing",
		    name);
}

bool find_tracepoint(const char *name, struct probestat_event *event)
{
	__autofree char *path = get_id_path(name), *id = path ? read_first_line("%s", path) : NULL;

	if (id)
		*event = (struct probestat_event){ .type = PERF_TYPE_TRACEPOINT,
						   .config = strtoull(id, NULL, 10) };
	return id;
}

void tracepoints_for_each(const char *pattern, event_visitor *visit, void *context)
{
	__autofree char *path = get_id_path(pattern);
	glob_t found = {};

	if (path)
		glob(path, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		*strrchr(found.gl_pathv[i], '/') = '\0';
		*strrchr(found.gl_pathv[i], '/') = ':';
		visit(get_basename(found.gl_pathv[i]), "tracepoint", context);
	}
	globfree(&found);
}

struct glob_expansion {
	char *list;
	const char *suffix; /* the terms and modifiers after the current pattern */
	size_t match_count;
};

static void append_match(const char *name, const char *, void *context)
{
	struct glob_expansion *expansion = context;

	if (expansion->match_count++ < PROBESTAT_MAX_COUNTERS)
		append_format(&expansion->list, ",", "%s%s", name, expansion->suffix);
}

char *expand_tracepoint_globs(const char *list)
{
	struct glob_expansion expansion = {};

	while (list) {
		__autofree char *event = take_next_event(&list);
		__autofree char *pattern = xstrndup(event, strcspn(event, "/"));

		split_modifiers(pattern);
		if (!strchr(pattern, ':') || !strpbrk(pattern, "*?[") || is_numeric_event(event)) {
			append_format(&expansion.list, ",", "%s", event);
			continue;
		}
		require_tracefs(pattern);
		expansion.suffix = event + strlen(pattern);
		expansion.match_count = 0;
		tracepoints_for_each(pattern, append_match, &expansion);
		if (!expansion.match_count || expansion.match_count > PROBESTAT_MAX_COUNTERS)
			die("'%s' matches %zu tracepoints, and a session takes 1 to %d events;\n"
			    "see `probestat list events tracepoint`",
			    pattern, expansion.match_count, PROBESTAT_MAX_COUNTERS);
	}
	return expansion.list;
}
