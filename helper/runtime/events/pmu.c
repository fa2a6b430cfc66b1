// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <fnmatch.h>
#include <glob.h>
#include <math.h>

#include "runtime/events/pmu.h"

#define DEVICES "%s/bus/event_source/devices"

const char *sysfs_root = "/sys";

/* Frees @pattern.  The result is empty if nothing matches. */
static glob_t find_paths(char *pattern)
{
	glob_t found = {};

	glob(pattern, 0, NULL, &found);
	free(pattern);
	return found;
}

const pmu_list *get_pmus(void)
{
	static const char *root;
	static pmu_list list;
	glob_t found;

	if (root == sysfs_root)
		return &list;
	root = sysfs_root;
	vec_for_each(pmu, &list) {
		free(pmu->name);
		free(pmu->cpus.items);
	}
	list.nr = 0;

	found = find_paths(xasprintf(DEVICES "/?*", root));
	for (size_t i = 0; i < found.gl_pathc; i++) {
		__autofree char *type = read_first_line("%s/type", found.gl_pathv[i]);
		__autofree char *cpus = read_first_line("%s/cpus", found.gl_pathv[i]);
		__autofree char *cpumask = read_first_line("%s/cpumask", found.gl_pathv[i]);
		struct pmu *pmu;

		if (!type)
			continue;
		pmu = vec_add(&list);
		*pmu = (struct pmu){};
		pmu->name = xstrdup(get_basename(found.gl_pathv[i]));
		pmu->type = strtoul(type, NULL, 10);
		pmu->core = cpus || !strcmp(pmu->name, "cpu");
		if (pmu->core ? cpus : cpumask)
			cpu_list_parse(&pmu->cpus, cpus ?: cpumask);
	}
	globfree(&found);
	return &list;
}

const struct pmu *pmu_find_by_name(const char *name)
{
	vec_for_each(pmu, get_pmus())
		if (!strcmp(pmu->name, name))
			return pmu;
	return NULL;
}

const struct pmu *pmu_find_by_type(u32 type)
{
	return vec_find(pmu, get_pmus(), pmu->type == type);
}

bool pmu_matches(const struct pmu *pmu, const char *pattern)
{
	__autofree char *name = xstrdup(pmu->name);
	size_t prefix_length = strncmp(name, "uncore_", strlen("uncore_")) ? 0 : strlen("uncore_");
	char *suffix = strrchr(name + prefix_length, '_');

	for (;;) {
		if (!fnmatch(pattern, name, 0) || !fnmatch(pattern, name + prefix_length, 0))
			return true;
		if (!suffix || !*suffix || !isdigit((u8)suffix[1]))
			return false;
		*suffix = '\0';
	}
}

bool pmu_writes_trace(const struct pmu *pmu)
{
	return pmu_matches(pmu, "intel_pt") || pmu_matches(pmu, "intel_bts") ||
	       pmu_matches(pmu, "arm_spe") || pmu_matches(pmu, "cs_etm");
}

size_t count_core_pmus(void)
{
	size_t nr = 0;

	vec_for_each(pmu, get_pmus())
		nr += pmu->core;
	return nr;
}

static u64 *find_config_field(struct probestat_event *event, const char *name)
{
	if (!strcmp(name, "config"))
		return &event->config;
	if (!strcmp(name, "config1"))
		return &event->config1;
	return strcmp(name, "config2") ? NULL : &event->config2;
}

bool pmu_set_term(const struct pmu *pmu, const char *term, u64 value, struct probestat_event *event)
{
	u64 *field = find_config_field(event, term), rest = value;
	__autofree char *format = NULL;
	char *ranges;

	if (field) {
		*field = value;
		return true;
	}
	if (pmu)
		format = read_first_line(DEVICES "/%s/format/%s", sysfs_root, pmu->name, term);
	if (!format)
		return false;

	/* Such as "config:0-7,32-35": the value's bits fill these, lowest first. */
	ranges = format;
	field = find_config_field(event, strsep(&ranges, ":"));
	if (!field)
		die("the term '%s' of %s is in %s, which probestat cannot set", term, pmu->name,
		    format);
	while (ranges) {
		char *range = strsep(&ranges, ",");
		unsigned long bit = strtoul(range, &range, 10);
		unsigned long last = *range == '-' ? strtoul(range + 1, NULL, 10) : bit;

		for (; bit <= last && bit < 64; bit++, rest >>= 1)
			*field = (*field & ~(1ULL << bit)) | (rest & 1) << bit;
	}
	if (rest)
		die("%#llx is too big for the term '%s' of %s", value, term, pmu->name);
	return true;
}

/* Beside an event's file there can be NAME.scale, NAME.unit and the like. */
static bool is_alias(const char *name)
{
	return !strchr(name, '.');
}

bool pmu_set_alias(const struct pmu *pmu, const char *alias, struct probestat_event *event)
{
	__autofree char *terms = read_first_line(DEVICES "/%s/events/%s", sysfs_root, pmu->name,
						 alias);

	if (!terms || !is_alias(alias))
		return false;
	event->type = pmu->type;
	for (char *rest = terms; rest;) {
		char *value = strsep(&rest, ","), *term = strsep(&value, "=");

		/* A value of "?" is for the user to give, before or after the alias. */
		if (!value || *value != '?')
			pmu_set_term(pmu, term, value ? strtoull(value, NULL, 0) : 1, event);
	}
	return true;
}

struct event_scale pmu_read_scale(const struct pmu *pmu, const char *alias)
{
	__autofree char *text = read_first_line(DEVICES "/%s/events/%s.scale", sysfs_root,
						pmu->name, alias);
	__autofree char *unit = read_first_line(DEVICES "/%s/events/%s.unit", sysfs_root, pmu->name,
						alias);
	double factor = text ? strtod(text, NULL) : !!unit;

	return isfinite(factor) && factor > 0 ? make_event_scale(factor, unit) :
						(struct event_scale){};
}

void pmu_check_parameters(const struct pmu *pmu, const char *alias, const char *spec)
{
	__autofree char *terms = read_first_line(DEVICES "/%s/events/%s", sysfs_root, pmu->name,
						 alias);

	for (char *rest = terms; rest;) {
		char *term = strsep(&rest, ","), *value = strstr(term, "=?");

		if (!value)
			continue;
		value[1] = '\0';
		if (!strstr(spec, term))
			die("event '%s' needs a parameter; write %s/%s,%sN/", spec, pmu->name,
			    alias, term);
	}
}

void pmu_suggest_names(const struct pmu *pmu, struct suggestions *suggestions)
{
	static const char *const kinds[] = { "format", "events" };

	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		glob_t found = find_paths(
			xasprintf(DEVICES "/%s/%s/?*", sysfs_root, pmu->name, kinds[kind]));

		for (size_t i = 0; i < found.gl_pathc; i++)
			if (is_alias(get_basename(found.gl_pathv[i])))
				suggestions_add(suggestions, get_basename(found.gl_pathv[i]));
		globfree(&found);
	}
}

void pmu_for_each_alias(const struct pmu *pmu, event_visitor *visit, void *context)
{
	glob_t found = find_paths(xasprintf(DEVICES "/%s/events/?*", sysfs_root, pmu->name));

	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *alias = get_basename(found.gl_pathv[i]);
		__autofree char *name = xasprintf("%s/%s/", pmu->name, alias);

		if (is_alias(alias))
			visit(name, "pmu", context);
	}
	globfree(&found);
}
