// SPDX-License-Identifier: GPL-2.0
/*
 * The data is JSON in script elements, with an array for each column and an element of it for each
 * node.  It has only numbers, plain or formatted.  Text from the report is in hidden lists.
 */
#include "host/report_reader/html_tree.h"
#include "lib/json_writer.h"
#include "runtime/report/stats.h"
#include "runtime/report/tree.h"

static struct json_writer begin_data(FILE *file, const char *id)
{
	struct json_writer json = { .file = file };

	fprintf(file, "<script type=\"application/json\" id=\"%s\">", id);
	json_begin_object(&json, NULL);
	return json;
}

static void end_data(struct json_writer *json)
{
	json_end_object(json);
	fputs("</script>\n", json->file);
}

static void print_labels(FILE *file, const struct report *report)
{
	fputs("<ol id=\"names\" hidden>", file);
	vec_for_each(probe, &report->probes) {
		fputs("<li>", file);
		html_print_text(file, probe->name);
	}
	fputs("</ol>\n<ol id=\"remarks\" hidden>", file);
	vec_for_each(node, &report->tree->nodes) {
		__autofree char *remarks = stats_format_remarks(report,
								&report->probes.items[node->probe],
								tree_get_stats(report, node));

		if (!*remarks)
			continue;
		fprintf(file, "<li value=\"%td\">", node - report->tree->nodes.items);
		html_print_text(file, remarks);
	}
	fputs("</ol>\n", file);
}

static void print_structure(FILE *file, const struct report *report)
{
	const struct report_tree *tree = report->tree;
	struct json_writer json = begin_data(file, "tree");

	json_begin_array(&json, "probe");
	vec_for_each(node, &tree->nodes)
		json_write_u64(&json, NULL, node->probe);
	json_end_array(&json);
	json_begin_array(&json, "parent");
	vec_for_each(node, &tree->nodes)
		json_write_s64(&json, NULL,
			       node->parent == TREE_NO_PARENT ? -1 : (s64)node->parent);
	json_end_array(&json);
	json_begin_array(&json, "calls");
	vec_for_each(node, &tree->nodes)
		json_write_string(&json, NULL,
				  format_hits(&report->probes.items[node->probe],
					      tree_get_stats(report, node)->hits)
					  .text);
	json_end_array(&json);
	json_begin_array(&json, "overflowNodes");
	vec_for_each(node, &tree->nodes)
		if (node->overflow)
			json_write_u64(&json, NULL, node - tree->nodes.items);
	json_end_array(&json);
	json_write_string(&json, "overflowName", OVERFLOW_NAME);
	end_data(&json);
}

static void print_column(struct json_writer *json, const struct page *page, const char *key,
			 enum page_statistic statistic)
{
	const struct report *report = page->report;

	json_begin_array(json, key);
	vec_for_each(node, &report->tree->nodes)
		json_write_string(json, NULL,
				  page_get_statistic(page, &report->probes.items[node->probe],
						     tree_get_stats(report, node), statistic)
					  .number.text);
	json_end_array(json);
}

static void print_costs(const struct page *page)
{
	__autofree u64 *costs = tree_sum_costs(page->report, page->event);
	__autofree char *id = xasprintf("costs%zu", page->event);
	struct json_writer json = begin_data(page->file, id);

	json_begin_array(&json, "cost");
	for (size_t i = 0; i < page->report->tree->nodes.nr; i++)
		json_write_u64(&json, NULL, costs[i]);
	json_end_array(&json);
	print_column(&json, page, "mean", PAGE_MEAN);
	print_column(&json, page, "total", PAGE_SUM);
	print_column(&json, page, "self", PAGE_SELF);
	end_data(&json);
}

void html_print_tree(FILE *file, const struct report *report)
{
	fputs("<h2>Flame graph <small id=\"flame-status\"></small></h2>\n"
	      "<noscript><p>The flame graph and the call tree need JavaScript.</p></noscript>\n"
	      "<div class=\"pane\"><div id=\"flame\"></div></div>\n",
	      file);
	fprintf(file, "<h2>Call tree <small>%s paths</small></h2>\n",
		format_count(report->tree->nodes.nr).text);
	fputs("<div class=\"pane\"><table id=\"paths\"><thead><tr><th>of all<th>total<th>self"
	      "<th>calls<th>mean<th class=\"text\">call path</thead><tbody></tbody></table></div>\n",
	      file);
	print_labels(file, report);
	print_structure(file, report);
	for (size_t event = 0; event < (report->nr_events ?: 1); event++)
		print_costs(&(struct page){ file, report, event });
}
