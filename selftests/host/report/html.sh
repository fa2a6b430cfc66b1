#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The page in a real browser: its table, call tree, flame graph, slowest calls and source.
# needs: long
# packages: chromium
. "$(dirname "$0")/../../harness/tap.sh"

fixture=$SOURCE/selftests/fixtures/format-1.json

# load_page REPORT: runs the script on stdin in the page of REPORT.  Sets $out to its results.
load_page() {
	probestat report --html -o page.html "$1"
	{
		cat <<'END'
<script>
const findAll = selector => Array.from(document.querySelectorAll(selector))
  .filter(element => element.checkVisibility());
const getTexts = selector => findAll(selector).map(element => element.textContent.trim());
const findText = (selector, text) => findAll(selector).find(element => element.textContent == text);
const getFrames = () => findAll('#flame div')
  .map(frame => frame.textContent + Math.round(parseFloat(frame.style.width)));
const getCells = (selector, text) => Array.from(findText(selector, text).closest('tr').cells,
  cell => cell.textContent).join('|');
const results = [];
const addResult = (name, value) => results.push(`${name}=${value}`);
const search = text => {
  searchBox.value = text;
  searchBox.dispatchEvent(new Event('input'));
};
try {
END
		cat
		cat <<'END'
} catch (error) {
  addResult('exception', error.stack);
}
document.body.textContent = `\n${results.join('\n')}\n`;
</script>
END
	} >>page.html
	set --
	# Chromium's sandbox does not start as root.
	[ "$(id -u)" != 0 ] || set -- --no-sandbox
	run chromium --headless "$@" --disable-gpu --disable-background-networking \
		--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/profile" \
		--window-size=1400,1000 --dump-dom "file://$PWD/page.html"
	out=$(echo "$out" | sed -n '/<body>/,$p' | sed 's/&lt;/</g; s/&gt;/>/g')
}

# The tree is step > touch and step > fill > touch.  The time of fill is under its error bound.
printf 'one\n<b>two</b>\nthree\nfour\n' >source.c
jq --arg path "$PWD/source.c" '
	def row($name): first(.probes[] | select(.name == $name));
	def node($name; $self; $children): row($name) | {probe: .name, hits, measured, unmeasured, events,
		children: $children} | .events["page-faults"].self = $self;
	def line($number; $name): row($name) | del(.groups) |
		. + {name: "source.c:\($number)", line: $number, path: $path};
	"</script><img src=x>" as $markup |
	.probes[3].name = $markup |
	(.probes[] | select(.name == "fill").events["task-clock"]) +=
		{error: 1e9, call_error: 1e9, self_error: 1e10, total_error: 1e10} |
	.tree = [node("step"; 0; [node("touch"; 20; []), node("fill"; 5; [node("touch"; 25; [])])])] |
	.metrics = {twice: {expression: "2 * calls", predefined: false, requested: true}} |
	.slowest_by = "page-faults" |
	.probes[0].slowest = [{time: 1500000000, pid: 7, tid: 8, cpu: 0, vars: {text: $markup},
		events: {"page-faults": 5, "task-clock": 4564626},
		stack: [{function: "step", file: "ledger.c", line: 40, binary: "/ledger", offset: 1},
			{function: $markup, file: "ledger.c", line: 58, binary: "/ledger", offset: 2}]}] |
	.view = "lines" | .probes += [line(1; "step"), line(3; "touch")]' "$fixture" >r.json
load_page r.json <<'END'
const getNames = () => getTexts('.probes .name span').filter(name => !name.startsWith('source'));
const getBars = name => findText('.probes .name span', name).closest('tr').querySelector('path');

addResult('groups', getTexts('.probes .name').filter(text => text.startsWith('caller')).length);
findAll('.probes .toggle')[0].click();
addResult('expanded', getTexts('.probes .name').filter(text => text.startsWith('caller')));
addResult('metric', getTexts('.probes th')[10] + getCells('.probes .name span', 'touch').split('|')[10]);
addResult('order', getBars('touch').getBoundingClientRect().right <=
  getBars('step').getBoundingClientRect().left);
findText('.probes th button', 'mean').click();
addResult('falling', getNames().slice(1, 4));
findText('.probes th button', 'mean').click();
addResult('rising', getNames().slice(0, 3));

addResult('frames', getFrames());
addResult('paths', getTexts('#paths .function'));
findText('#paths .function', 'fill').previousSibling.click();
addResult('collapsed', getTexts('#paths .function'));
search('TOU');
addResult('filtered', getNames());
addResult('matches', getTexts('#flame .match') + ' ' + getTexts('#flame-status'));
addResult('opened', getTexts('#paths mark'));
search('');
findText('#flame div', 'fill').click();
addResult('zoomed', getFrames() + ' ' + getTexts('#paths .selected .function'));
findText('#flame div', 'all').click();

addResult('call', getCells('#slowest td', '7/8') + getTexts('.stack').length);
findAll('#slowest .toggle')[0].click();
addResult('stack', getTexts('.stack')[0].replace('\n', ';'));
addResult('source', findAll('.source tbody tr')
  .map(row => row.lastChild.textContent + row.style.getPropertyValue('--heat')));
addResult('markup', document.querySelectorAll('img, b').length);

location.hash = '#event1';
onhashchange();
addResult('event', findAll('nav a[aria-current]')[0].firstChild.data.trim());
addResult('bounded', getCells('.probes .name span', 'fill'));
addResult('hatched', findAll('#flame .uncertain').length);
END
like "a probe's groups start collapsed" "$out" '^groups=0$'
like "a click shows a probe's groups" "$out" '^expanded=caller=main ledger.c:58$'
like 'a metric has a column' "$out" '^metric=twice40$'
like 'histograms share an axis' "$out" '^order=true$'
like 'a click sorts by mean' "$out" '^falling=step,fill,touch$'
like 'a second click reverses the order' "$out" '^rising=touch,fill,step$'
like 'frames are as wide as their measured costs' "$out" '^frames=all100,step100,fill60,touch40,touch50$'
like 'the tree starts with the costliest path open' "$out" '^paths=step,fill,touch,touch$'
like 'a click collapses a node' "$out" '^collapsed=step,fill,touch$'
like 'a search hides other rows' "$out" '^filtered=touch$'
like 'a search marks frames and sums their cost' "$out" '^matches=touch,touch Matches have 90.0% '
like 'a search opens the paths to its matches' "$out" '^opened=touch,touch$'
like 'a click zooms to a frame and selects its path' "$out" '^zoomed=all100,step100,fill100,touch83 fill$'
like 'a slow call has its events and variables, and a collapsed stack' \
	"$out" '^call=#1\|1.500000\|7/8\|5\|4.56 ms\|text=</script><img src=x> 0$'
like "a click shows a slow call's stack" "$out" '^stack=step ledger.c:40;</script><img src=x> ledger.c:58$'
like 'source lines are shaded by cost' "$out" '^source=one1.000,<b>two</b>,three0.600$'
like 'no name, variable or source line is markup' "$out" '^markup=0$'
like 'the fragment selects another event' "$out" '^event=task-clock$'
like 'a mean under its error bound is only a limit' "$out" '^bounded=[^|]*\|10\|<1\.[0-9]+ s\|1\.00 s\|'
like 'a frame under its error bound is hatched' "$out" '^hatched=1$'

# 100,000 nodes of cost 1.  A third are the leaves of one node, a third are in chains that are 500
# deep, and the rest form a complete tree with three children for each node.
awk 'function open_node(name, size) {
		printf "%s{\"probe\": \"%s\", \"hits\": 1, \"measured\": 1, \"unmeasured\": {}, ", comma, name
		printf "\"events\": {\"page-faults\": {\"sum\": %d, \"self\": 1, \"total\": %d, ", size, size
		printf "\"min\": 1, \"max\": 1, \"mean\": 1, \"stddev\": 0, \"p50\": 1, \"p99\": 1, \"hist\": []}}, "
		printf "\"children\": ["
		comma = ""
	}
	function close_node() { printf "]}"; comma = "," }
	function print_complete(size, i) {
		open_node("step", size)
		for (i = 0; size > 1 && i < 3; i++)
			print_complete((size - 1) / 3)
		close_node()
	}
	BEGIN {
		print_complete(29524)
		open_node("fill", 35476)
		for (i = 1; i < 35476; i++) { open_node("touch", 1); close_node() }
		close_node()
		for (i = 0; i < 70; i++) {
			for (j = 500; j; j--) open_node("step", j)
			for (j = 500; j; j--) close_node()
		}
	}' >nodes
{
	jq -c 'del(.events["task-clock"], .probes[].groups, .probes[].events["task-clock"]) | .by = []' \
		"$fixture" | sed 's/}$/, "tree": [/'
	cat nodes
	echo ']}'
} >large.json
load_page large.json <<'END'
let maxElementCount = 0;
const runStep = (name, action) => {
  const start = performance.now();

  action();
  document.body.offsetHeight; // includes the layout
  addResult('milliseconds for ' + name, Math.round(performance.now() - start));
  maxElementCount = Math.max(maxElementCount, document.querySelectorAll('*').length);
};

runStep('the first layout', () => addResult('milliseconds to load', Math.round(performance.now())));
addResult('size', getTexts('h2 small')[1]);
addResult('more', getTexts('#paths .more'));
runStep('more children', () => findAll('#paths .more')[0].click());
addResult('fewer', getTexts('#paths .more')[0]);
runStep('a search', () => search('touch'));
addResult('matches', getTexts('#flame-status'));
runStep('a zoom', () => findText('#flame div', 'step').click());
addResult('zoomed', getFrames().slice(0, 5));
addResult('bounded', maxElementCount < 20000);
END
note "$(echo "$out" | grep '^milliseconds')"
like 'a page with 100,000 nodes opens' "$out" '^size=100,000 paths$'
like 'a node lists its children in pages' "$out" '^more=35,425 more,22 more$'
like 'a click lists more children' "$out" '^fewer=35,375 more$'
like 'a search covers the nodes that are not drawn' "$out" '^matches=Matches have 35.5% '
like 'a large flame graph zooms' "$out" '^zoomed=all100,step100,step33,step33,step33$'
like 'a large tree has elements only for what is visible' "$out" '^bounded=true$'
finish
