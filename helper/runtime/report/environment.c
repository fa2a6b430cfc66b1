// SPDX-License-Identifier: GPL-2.0
#include <sys/utsname.h>

#include "lib/format.h"
#include "runtime/report/environment.h"

/* The distinct models in /proc/cpuinfo, or NULL.  On arm64 it has only their numbers. */
static char *read_cpu_models(void)
{
	static const char *const fields[][2] = {
		{ "model name", "" },
		{ "CPU implementer", "implementer " },
		{ "CPU part", "part " },
	};
	FILE *file = fopen("/proc/cpuinfo", "re");
	__autofree char *line = NULL;
	char *models = NULL;
	size_t capacity = 0;

	if (!file)
		return NULL;
	while (getline(&line, &capacity, file) > 0) {
		const char *separator = strstr(line, ": ");

		line[strcspn(line, "\n")] = '\0';
		for (size_t i = 0; separator && i < ARRAY_SIZE(fields); i++) {
			__autofree char *model = NULL;

			if (strncmp(line, fields[i][0], strlen(fields[i][0])) != 0)
				continue;
			model = xasprintf("%s%s", fields[i][1], separator + 2);
			if (!strstr(models ?: "", model))
				append_format(&models, ", ", "%s", model);
		}
	}
	/* NOLINTNEXTLINE(*.Malloc): __autofree frees @line */
	fclose(file);
	return models;
}

void environment_read(struct report_environment *environment, const struct plan *plan)
{
	/* With -I there are many reports, and reading /proc/cpuinfo can interrupt every CPU. */
	static char *cpu_models;
	struct utsname names;

	if (!uname(&names))
		environment->kernel = xasprintf("%s %s", names.release, names.machine);
	cpu_models = cpu_models ?: read_cpu_models();
	environment->cpu = xstrdup_or_null(cpu_models);
	vec_for_each(file, &plan->files)
		*vec_add(&environment->binaries) = (struct report_binary){
			xstrdup(file->path), xstrdup_or_null(file->build_id)
		};
}

void environment_free(struct report_environment *environment)
{
	vec_for_each(binary, &environment->binaries) {
		free(binary->path);
		free(binary->build_id);
	}
	free(environment->binaries.items);
	free(environment->kernel);
	free(environment->cpu);
}

void print_json_environment(struct json_writer *json, const struct report_environment *environment)
{
	if (environment->kernel)
		json_write_string(json, "kernel", environment->kernel);
	if (environment->cpu)
		json_write_string(json, "cpu", environment->cpu);
	if (!environment->binaries.nr)
		return;
	json_begin_array(json, "binaries");
	vec_for_each(binary, &environment->binaries) {
		json_begin_object(json, NULL);
		json_write_string(json, "path", binary->path);
		json_write_string(json, "build_id", binary->build_id);
		json_end_object(json);
	}
	json_end_array(json);
}
