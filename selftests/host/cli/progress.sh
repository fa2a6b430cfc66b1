#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Commands show their progress if stderr is a terminal, and never otherwise.
# packages: bsdutils
. "$(dirname "$0")/../../harness/tap.sh"

export PROBESTAT_PROGRESS_DELAY=0
cp "$SOURCE"/selftests/fixtures/format-1.json "$SOURCE"/selftests/fixtures/board.samples .
printf 'int main(void)\n{\n\treturn 0;\n}\n' >program.c
gcc -g -o program program.c

# render_screen: what a terminal shows after stdin, in which a carriage return starts an overwrite.
render_screen() {
	awk -F '\r' '{
		line = ""
		for (i = 1; i <= NF; i++)
			line = $i substr(line, length($i) + 1)
		sub(/ +$/, "", line)
		if (line != "")
			print line
	}'
}

# check_progress LABEL ARGUMENTS: `probestat ARGUMENTS` shows LABEL, and leaves no trace of it.
check_progress() {
	script -qc "probestat $2" /dev/null </dev/null >terminal
	sh -c "probestat $2" >redirected 2>&1
	like "$2: a terminal shows '$1'" "$(cat terminal)" "probestat: $1 \\("
	is "$2: the terminal ends up as the output without one" \
		"$(render_screen <terminal | sort)" "$(render_screen <redirected | sort)"
	is "$2: a file gets no progress" "$(grep -c "$1" redirected)" 0
}

check_progress 'resolving probes' 'plan --dry-run -x ./program main'
check_progress 'resolving probes' 'plan -o plan -x ./program missing'
check_progress 'finding functions' 'list functions -x ./program'
check_progress 'reading the report' 'report format-1.json'
check_progress 'writing the report' 'report --html -o page.html format-1.json'
check_progress 'comparing the reports' 'diff format-1.json format-1.json'
check_progress 'analysing samples' 'profile -i board.samples'
finish
