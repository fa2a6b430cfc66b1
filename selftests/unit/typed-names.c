// SPDX-License-Identifier: GPL-2.0
/*
 * Every name that `list functions` prints is a probe for that function.  The variables SAMPLE_SIZE
 * and SEED choose the names of a large file, and BINARY replaces the list of files.
 */
/* packages: g++ rustc */
#include <limits.h>

#include "host/resolve/source_function.h"
#include "host/resolve/syntax.h"
#include "tap.h"

#define MAX_NOTES 12

struct query {
	struct binary *bin;
	const struct source_function *expected;
	const char *error;
};

/* @found may have more: under a glob, code that several functions share goes to just one. */
static bool has_copies(const struct source_function *found, const struct source_function *expected)
{
	return !vec_find(copy, &expected->copies,
			 !vec_find(other, &found->copies, other->address == copy->address));
}

static void resolve_label(void *context)
{
	struct query *query = context;
	struct source_functions found;
	struct probe probe;

	probe_parse(&probe, query->expected->label);
	if (probe.range || probe.variables || probe.from.kind != POINT_FUNCTION) {
		query->error = "it does not parse as a function";
	} else {
		found = source_functions_find(query->bin, probe.from.name, probe.from.qualifier);
		if (found.glob)
			query->error = "it is taken for a glob";
		else if (!vec_find(function, &found, has_copies(function, query->expected)))
			query->error = "it does not match that function";
		source_functions_free(&found);
	}
	probe_free(&probe);
}

static void check_binary(const char *path)
{
	size_t sample_size = atol(getenv("SAMPLE_SIZE") ?: "300"), checked = 0, failed = 0;
	struct binary *bin = binary_open(NULL, path);
	struct source_functions all = source_functions_find(bin, "*", NULL);

	vec_for_each(function, &all) {
		struct query query = { .bin = bin, .expected = function };

		/* An address qualifies a label although its function may have several. */
		if ((size_t)random() % all.nr >= sample_size &&
		    !(function->copies.nr > 1 && strstr(function->label, "@0x")))
			continue;
		checked++;
		if (!try_call(resolve_label, &query))
			query.error = die_message;
		if (query.error && failed++ < MAX_NOTES)
			note("%.200s: %.80s", function->label, query.error);
	}
	note("%s: %zu of %zu names checked, %zu failed", path, checked, all.nr, failed);
	check(checked && !failed, "the names of the functions in %s resolve to them",
	      get_basename(path));
	source_functions_free(&all);
}

/* Checks the file whose path the shell command @query prints. */
static void check_compiler(const char *query)
{
	FILE *output = popen(query, "r");
	char path[PATH_MAX];

	if (check(output && fgets(path, sizeof(path), output), "`%s` prints a path", query)) {
		path[strcspn(path, "\n")] = '\0';
		check_binary(path);
	}
	if (output)
		pclose(output);
}

int main(void)
{
	static const char *const programs[] = { "overloads",	     "overloads-clang",
						"generated-names",   "generated-names-clang",
						"rust_names",	     "go-names",
						"go-results-latest", "go-results-stripped" };
	static const char *const compiler_queries[] = {
		"g++ -print-prog-name=cc1plus",
		"echo $(rustc --print sysroot)/lib/librustc_driver-*.so",
	};

	srandom(atol(getenv("SEED") ?: "1"));
	if (getenv("BINARY")) {
		check_binary(getenv("BINARY"));
		return finish();
	}
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
		__autofree char *path = xasprintf("%s/%s", getenv("PROGRAMS"), programs[i]);

		check_binary(path);
	}
	for (size_t i = 0; i < ARRAY_SIZE(compiler_queries); i++)
		check_compiler(compiler_queries[i]);
	return finish();
}
