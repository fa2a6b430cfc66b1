# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2016
# For the tests of --tree.

# list_paths FILE: prints "PATH HITS MEASURED SUM SELF" for each node, of the first event, sorted.
list_paths() {
	jq -r 'def list($prefix):
		($prefix + (if .overflow then "(overflow);" else "" end) + .probe) as $path |
		([$path, .hits, .measured, (first(.events[]) | .sum, .self | . // 0)] | join(" ")),
		(.children[] | list($path + ";"));
		.tree[] | list("")' "$1" | LC_ALL=C sort
}

# check_node_sums NAME FILE: the nodes of each span add up to its row, in every count and event.
check_node_sums() {
	json_is "$1: the nodes of each probe add up to its row" "$2" '
		def counts: [.hits, .measured, (.events[] | .sum, .self, .total | . // 0)];
		([.tree[] | recurse(.children[]) | {probe, counts: counts}] | group_by(.probe) |
			map({(.[0].probe): (map(.counts) | transpose | map(add))}) | add) as $sums |
		[.probes[] | select(.kind == "span" and .hits > 0)] |
		[length > 0, map(select(counts != $sums[.name]) | .name)]' '[true,[]]'
}
