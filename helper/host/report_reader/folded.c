// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: the paths of the tree; without one, the probes, under their callers if known. */
#include "host/report_reader/folded.h"
#include "lib/folded_frame.h"
#include "runtime/report/stats.h"
#include "runtime/report/tree.h"

struct folded_line {
	char *caller; /* NULL if it is not known */
	u64 self;
};

static void print_tree_paths(FILE *file, const struct report *report)
{
	__autofree size_t *path_lengths = xcalloc(report->tree->nodes.nr + 1, sizeof(size_t));
	__autofree char *path = NULL;

	vec_for_each(node, &report->tree->nodes) {
		__autofree char *name = escape_folded_frame(report->probes.items[node->probe].name);
		u64 self = stats_get_self(tree_get_stats(report, node), 0);
		size_t length = path_lengths[node->depth];

		path = xrealloc(path, length + sizeof(";" OVERFLOW_NAME ";") + strlen(name), 1);
		length += sprintf(path + length, "%s%s%s", node->depth ? ";" : "",
				  node->overflow ? OVERFLOW_NAME ";" : "", name);
		path_lengths[node->depth + 1] = length;
		if (self)
			fprintf(file, "%s %llu\n", path, self);
	}
}

/* Returns the function in "function file:line" or "function+0x1c", as a frame. */
static char *parse_caller_function(const char *caller)
{
	const char *space = strrchr(caller, ' '), *colon = strrchr(caller, ':');
	const char *plus = strrchr(caller, '+');
	__autofree char *function = xstrdup(caller);

	if (space && colon > space && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")])
		function[space - caller] = '\0';
	else if (plus && !strncmp(plus, "+0x", 3))
		function[plus - caller] = '\0';
	return escape_folded_frame(function);
}

static int compare_lines(const void *left, const void *right)
{
	const struct folded_line *a = left, *b = right;

	return a->caller && b->caller ? strcmp(a->caller, b->caller) : !a->caller - !b->caller;
}

/* @key is the index of the key "caller", or report->nr_keys. */
static void print_probe(FILE *file, const struct report *report, const struct report_probe *probe,
			size_t key)
{
	__autofree char *name = escape_folded_frame(probe->name);
	VEC(struct folded_line) lines = {};

	if (key == report->nr_keys || !probe->groups.nr) {
		vec_add(&lines)->self = stats_get_self(&probe->stats, 0);
	} else {
		vec_for_each(group, &probe->groups) {
			const char *caller = group->keys[key].text;

			*vec_add(&lines) = (struct folded_line){
				caller ? parse_caller_function(caller) : NULL,
				stats_get_self(&group->stats, 0),
			};
		}
	}
	vec_sort(&lines, compare_lines);
	vec_for_each(line, &lines) {
		if (line + 1 < lines.items + lines.nr && !compare_lines(line, line + 1))
			line[1].self += line->self;
		else if (line->self)
			fprintf(file, "%s%s%s %llu\n", line->caller ?: "", line->caller ? ";" : "",
				name, line->self);
		free(line->caller);
	}
	free(lines.items);
}

void print_folded(FILE *file, const struct report *report)
{
	size_t key = 0;

	if (report->tree) {
		print_tree_paths(file, report);
		return;
	}
	while (key < report->nr_keys && strcmp(report->keys[key], "caller") != 0)
		key++;
	vec_for_each(probe, &report->probes)
		if (!probe->point)
			print_probe(file, report, probe, key);
}
