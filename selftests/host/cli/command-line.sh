#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Help, and the mistakes that are caught before a session opens.

. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/fifo-target
manual=$SOURCE/Documentation/probestat.1.rst

is '--version is that of the package' "$(probestat --version | cut -d' ' -f2)" \
	"$(sed -n '1s/.*(\(.*\)).*/\1/p' "$SOURCE/debian/changelog")"
refuses 'no command' 'usage' probestat
refuses 'a misspelt command' 'did you mean stat' probestat stta
refuses 'a full disk' 'No space' sh -c 'probestat --help >/dev/full'

is 'help COMMAND equals COMMAND --help' "$(probestat help plan)" "$(probestat plan --help)"

commands=$(probestat --help | sed -n '/^COMMAND/,/^$/s/^  \([a-z]*\) .*/\1/p')
is 'the help has every command' "$(echo "$commands" | wc -w)" 12
for command in $commands; do
	probestat "$command" --help | sed -n '/^OPTIONS/,$p' | grep -oE '^ +(-., )?--[a-z-]+'
done | grep -oE -- '--[a-z-]+' | sort -u >options
is 'the man page has every option, and no other' \
	"$(grep '^``-' "$manual" | grep -oE -- '--[a-z-]+' | sort -u)" "$(cat options)"

# get_completions WORD...
get_completions() {
	bash -c '. "$0"; COMP_WORDS=(probestat "$@"); COMP_CWORD=$#; COMP_LINE="${COMP_WORDS[*]}"
		COMP_POINT=${#COMP_LINE}; _probestat; echo "${COMPREPLY[*]}"' \
		"$SOURCE/helper/completion.bash" "$@"
}

is 'completion of commands' "$(get_completions st)" 'stat start stop'
is 'completion of options' "$(get_completions trace --ch)" '--chrome'
is 'completion of events' "$(get_completions stat -e cs,page-f)" 'cs,page-faults'
is 'completion of functions' "$(get_completions stat -x "$program" wor)" 'work work_often'

refuses 'no target' 'nothing to measure.*-p PID' probestat stat -x "$program" work
refuses 'no probe' 'no probe' probestat stat -- "$program"
refuses 'a misspelt event' \
	'did you mean page-faults' probestat stat -e page-fualts work -- "$program"
refuses 'a misspelt function' 'did you mean work' probestat stat wrok -- "$program"
refuses 'too many keys' \
	'one to 4 keys' probestat stat --by tid,pid,cpu,caller,pages work -- "$program"
refuses 'a key twice' 'tid twice' probestat stat --by tid,tid work -- "$program"
refuses '--balance without variables' 'variable' probestat stat --balance work fill -- "$program"
refuses '%end of every process' 'cannot be used with -a' probestat stat -x "$program" %end -a
run probestat stat work -- no-such-command
is 'a missing command gives status 127' "$status" 127
run probestat stat work -- /
is 'a directory as the command gives status 126' "$status" 126

probestat plan -o plan -x "$program" --by pages work
refuses 'probes beside a plan' 'drop them' probestat stat --plan plan fill -- "$program"
refuses 'other variables than the plan has' 'other variables' \
	probestat stat --plan plan --by tid,region -- "$program"
refuses 'another file than the plan has' 'build-id' \
	probestat stat --plan plan -x "$PROGRAMS/thread-target" -x "$program" -- "$program"
mkfifo fifo
refuses 'a FIFO in place of the planned file' \
	'cannot open fifo' probestat stat --plan plan -x fifo -- "$program"
refuses 'a file that is no plan, and has no end' 'not a plan' probestat stat --plan /dev/zero -a
refuses 'a directory as a plan' 'Is a directory' probestat stat --plan . -a
refuses 'no plan' 'cannot read the plan absent' probestat stat --plan absent -a
refuses 'a file that is not code' 'not an ELF file' probestat stat --plan plan -x plan -a
cp "$program" moved
probestat plan -o moved.plan -x moved work
rm moved
refuses 'a planned file that has gone' \
	'moved, which the plan probes' probestat stat --plan moved.plan -a
refuses '--dry-run of a plan' 'give it to .probestat plan' probestat stat -n --plan plan -a
run probestat stat --dry-run work -- "$program" 1x1
like '--dry-run shows the sites' "$status $out" '^0 .*work'
is '--dry-run does not run the command' "$(echo "$out" | grep -c 'done 1')" 0
refuses 'stop without an id' 'list sessions' probestat stop
refuses 'start with a report on stdout' 'no report to print' probestat start -o - work -- "$program"
refuses 'plan without a probe' 'no probe' probestat plan -o new -x "$program"
refuses 'plan without a file' 'give -o FILE' probestat plan -x "$program" work
refuses 'record without a file' 'needs -o FILE' probestat record -- "$program"
refuses 'record of a type' "does not take 'node'" probestat record -o new node -a
refuses 'record of two events' 'one event' probestat record -o new -e cs,faults -a
refuses 'annotate of two types' 'one type' probestat annotate struct node -a
refuses 'annotate of saved samples and a target' 'taken already' probestat annotate -i new -a
refuses 'list functions of a line' 'not the name of a function' \
	probestat list functions -x "$program" fifo-target.c:25
refuses 'list without a subcommand' 'events and sessions' probestat list
finish
