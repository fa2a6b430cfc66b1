// SPDX-License-Identifier: GPL-2.0
/* On random call trees, no probe shares its set with a probe that is nested in it. */
#include "runtime/report/nesting.h"
#include "runtime/report/tree.h"
#include "tap.h"

#define PROBE_COUNT 12
#define TREE_COUNT 500

static struct plan plan;

static struct report create_report(void)
{
	struct report report = { .tree = xcalloc(1, sizeof(*report.tree)) };

	for (size_t i = 0; i < PROBE_COUNT; i++)
		vec_add(&report.probes);
	return report;
}

static bool is_valid(const struct report *report, const struct probe_nesting *nestings,
		     u32 set_count)
{
	const struct tree_node *nodes = report->tree->nodes.items;

	vec_for_each(node, &report->tree->nodes) {
		for (u32 up = node->parent; up != TREE_NO_PARENT; up = nodes[up].parent) {
			const struct probe_nesting *outer = &nestings[nodes[up].probe];

			if (nodes[up].probe != node->probe &&
			    (outer->set == nestings[node->probe].set || !outer->has_children))
				return false;
		}
	}
	for (size_t i = 0; i < PROBE_COUNT; i++)
		if (nestings[i].set >= set_count)
			return false;
	return true;
}

static void check_random_trees(void)
{
	size_t valid_count = 0;

	for (size_t i = 0; i < TREE_COUNT; i++) {
		struct probe_nesting nestings[PROBE_COUNT];
		struct report report = create_report();

		for (u32 node = 0, count = random() % 30; node < count; node++)
			tree_add_node(report.tree,
				      node && random() % 5 ? (u32)random() % node : TREE_NO_PARENT,
				      random() % PROBE_COUNT);
		tree_sort(report.tree);
		valid_count += is_valid(&report, nestings,
					partition_probes(&report, &plan, i % 2, nestings));
		report_free(&report);
	}
	is(valid_count, TREE_COUNT, "the probes of each set of a random tree do not nest");
}

static void check_flat_tree(void)
{
	struct probe_nesting nestings[PROBE_COUNT];
	struct report report = create_report();

	for (u32 probe = 0; probe < PROBE_COUNT; probe++)
		tree_add_node(report.tree, probe ? 0 : TREE_NO_PARENT, probe);
	tree_sort(report.tree);
	is(partition_probes(&report, &plan, false, nestings), 2,
	   "a caller and its leaves take two sets");
	*vec_add(&vec_add(&plan.files)->actions) = (struct probestat_action){
		.kind = PROBESTAT_ACTION_ENTER, .probe = 1, .function = 7
	};
	*vec_add(&plan.files.items->actions) = (struct probestat_action){
		.kind = PROBESTAT_ACTION_END, .probe = 2, .function = 7
	};
	partition_probes(&report, &plan, false, nestings);
	check(nestings[1].set != nestings[2].set,
	      "a probe does not share its set with a function in which it has a site");
	plan.files.nr = 0;
	report.tree->nodes.items[1].overflow = true;
	is(partition_probes(&report, &plan, false, nestings), 3,
	   "a probe with unknown paths gets a set of its own");
	report_free(&report);
}

int main(void)
{
	check_random_trees();
	check_flat_tree();
	return finish();
}
