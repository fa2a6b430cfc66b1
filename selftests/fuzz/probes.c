// SPDX-License-Identifier: GPL-2.0
/* A probe as it is typed, and the matching of its name with the one on the next line. */
#include "fuzz.h"
#include "host/resolve/pattern.h"
#include "host/resolve/syntax.h"

static struct probe probe;
static struct pattern pattern;
static char *text;

static void process_input(const char *data, size_t length)
{
	char *other;

	text = xstrndup(data, length);
	other = strchrnul(text, '\n');
	if (*other)
		*other++ = '\0';
	probe_parse(&probe, text);
	ensure(probe.text && *probe.text);
	if (probe.from.qualifier)
		path_matches(probe.from.qualifier, other);
	if (!probe.from.name)
		return;
	pattern_init(&pattern, probe.from.name, length % 2);
	pattern_matches_symbol(&pattern, other);
	pattern_matches(&pattern, &(struct function_name){ other, "(int, char const*) const" });
}

static void free_state(void)
{
	pattern_free(&pattern);
	probe_free(&probe);
	free(text);
	pattern = (struct pattern){};
	probe = (struct probe){};
}
