#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# --tree against call paths whose page faults are known.
# needs: once stock x86_64
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"
. "$TESTS/harness/tree.sh"

program=$PROGRAMS/tree-paths

# measure SCENARIO [ARGUMENT]...: writes r.json.
measure() {
	local scenario="$1"

	shift
	rm -f r.json
	run probestat stat --tree --json -o r.json -e page-faults "$@" -- "$program" "$scenario"
}

# check_paths NAME EXPECTED: the lines of list_paths.
check_paths() {
	is "$1" "$(list_paths r.json)" "$2"
	check_node_sums "$1" r.json
}

probestat plan -o plan -x "$program" 'p_*'
callback_paths='p_cheap 3 3 3 3
p_cheap;p_dispatch 3 3 0 0
p_cheap;p_dispatch;p_leaf 3 3 0 0
p_costly 1 1 403 0
p_costly;p_dispatch 2 2 403 0
p_costly;p_dispatch;p_cheap 1 1 3 1
p_costly;p_dispatch;p_cheap;p_dispatch 1 1 2 0
p_costly;p_dispatch;p_cheap;p_dispatch;p_leaf 1 1 2 2
p_costly;p_dispatch;p_leaf 1 1 400 400'
measure callbacks --plan plan
check_paths 'callbacks have the cost of their own paths' "$callback_paths"
run probestat stat --tree -e page-faults --plan plan -- "$program" callbacks
is 'the text view is indented, and hides what is under 1%' \
	"$(echo "$err" | sed -n '/call path/,/^Hidden/p')" '       calls  page-faults  self  call path
99.3%      1          403     0  p_costly
99.3%      2          403     0    p_dispatch
98.5%      1          400   400      p_leaf
Hidden: 6 of 9 paths, each under 1% of the tree'\''s page-faults. --percent-limit 0 shows all.'

measure callbacks --by caller 'p_*'
check_paths '--by leaves the tree as it is' "$callback_paths"
json_is '--by has one group for a key that several nodes have' r.json '.probes[] |
	select(.name == "p_leaf") | .groups | map([.hits, .events["page-faults"].sum])' '[[5,402]]'

measure inlined --plan plan
check_paths 'inlined functions are nodes' 'p_inlines 1 1 64 0
p_inlines;p_inner 1 1 17 1
p_inlines;p_inner;p_leaf 1 1 16 16
p_inlines;p_leaf 1 1 8 8
p_inlines;p_outer 1 1 39 2
p_inlines;p_outer;p_inner 1 1 33 1
p_inlines;p_outer;p_inner;p_leaf 1 1 32 32
p_inlines;p_outer;p_leaf 1 1 4 4'

measure tail --plan plan
check_paths 'a tail caller is the parent of its callee' 'p_tail_caller 1 1 15 0
p_tail_caller;p_leaf 1 1 8 8
p_tail_caller;p_tail_first 1 1 7 2
p_tail_caller;p_tail_first;p_tail_last 1 1 5 1
p_tail_caller;p_tail_first;p_tail_last;p_leaf 1 1 4 4'

measure recursion --plan plan
check_paths 'each level of a recursion is a node' 'p_recurse 2 2 5 2
p_recurse;p_recurse 2 2 3 2
p_recurse;p_recurse;p_recurse 1 1 1 1'

measure unwinding --plan plan
check_paths 'an unwound call is no parent of later calls' 'p_catch 2 2 6 0
p_catch;p_jump 2 0 0 0
p_catch;p_jump;p_leaf 2 2 2 2
p_catch;p_leaf 2 2 4 4
p_jump 1 0 0 0
p_jump;p_leaf 1 1 1 1
p_leaf 1 1 4 4'

measure threads --by tid p_dispatch p_leaf
json_is 'threads are merged, live or exited' r.json \
	'[.tree[] | recurse(.children[]) | [.probe, .hits]]' '[["p_dispatch",4],["p_leaf",4]]'
check_node_sums threads r.json

measure choices --if 'pages != 2 && pages != 30' p_choose p_leaf p_leaf%entry
check_paths 'a call that --if rejects is not on a path, and neither is a point' 'p_choose 2 2 44 34
p_choose;p_leaf 1 1 10 10
p_leaf 1 1 20 20'
measure choices --if 'page-faults > 25' p_choose p_leaf
check_paths '--if on a counter keeps the path of the calls that pass' 'p_choose 1 1 33 3
p_choose;p_leaf 1 1 30 30'
measure choices --by '$retval' p_choose
check_paths 'a key that is known only at the return leaves the node whole' 'p_choose 3 3 66 66'

measure recursion --max-groups 1 --plan plan
check_paths 'paths beyond --max-groups are in an overflow node' '(overflow);p_recurse 3 3 4 3
p_recurse 2 2 5 2'
like 'the text view counts the calls that overflowed' "$(probestat report r.json)" \
	'^\(overflow\) has 3 calls'

measure deep --plan plan
is 'a recursion of 1,500 has 1,024 levels, and the rest overflows' \
	"$(probestat report --folded r.json | awk -F '[; ]' '
		/overflow/ { overflow = $NF; next } NF - 1 > depth { depth = NF - 1 } { sum += $NF }
		END { print depth, sum, overflow }')" '1024 1024 476'

mkfifo target.in
probestat stat --tree --json -o r.json -I 50 -e page-faults --plan plan -- "$program" serve \
	<target.in >target.out &
exec 7>target.in
echo 3 >&7
wait_until grep -q '"probe": "p_leaf"' r.json
echo 5 >&7
wait_until grep -qx 'done 2' target.out
exec 7>&-
wait $!
is 'intervals keep the path through a call that began earlier, and add up' \
	"$(list_paths r.json | awk '/p_leaf/ { hits[$1] += $2; sum[$1] += $4 }
		END { for (path in hits) print path, hits[path], sum[path] }')" \
	'p_serve;p_cheap;p_dispatch;p_leaf 2 8'

id=$(probestat start --tree -e page-faults --plan plan -- "$program" callbacks)
wait_until sh -c "probestat list sessions | grep -q '^$id .* ended '"
probestat stop "$id" --json >r.json
check_paths 'start and stop give the tree' "$callback_paths"
finish
