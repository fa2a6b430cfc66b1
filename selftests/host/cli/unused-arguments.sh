#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# An argument that would have no effect is an error that names the remedy.
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"

cp "$PROGRAMS/values" "$PROGRAMS/fifo-target" "$PROGRAMS/folded" "$SOURCE/selftests/fixtures/format-1.json" .
probestat plan -o plan -x ./fifo-target work

# check_refused REGEX ARGUMENT...
check_refused() {
	local message="$1"

	shift
	refuses "$*" "$message" probestat "$@"
}

check_accepted() {
	check "accepted: $*" probestat "$@"
}

check_refused 'no probe follows the file ./values' stat -n -x ./values -x ./fifo-target work
check_refused 'no probe follows the file ./values' plan -n -x ./fifo-target work -x ./values
check_refused 'no probe follows the file ./values' list -x ./values functions -x ./fifo-target work
check_refused 'not needed for any file of the plan' stat --plan plan -x ./fifo-target -x ./fifo-target -a
check_accepted plan -n work -x ./fifo-target
check_accepted list -x ./fifo-target functions

check_refused "cannot sum the variable 'p'.*--by" stat -n -x ./values 'entry p'
check_refused "cannot sum the variable 'p'" start -n --balance -x ./values 'entry a p' 'changes n'
check_accepted stat -n --by a -x ./values 'entry a'
check_accepted trace -n -x ./values 'entry a'

check_refused 'user and kernel time alike; drop' stat -e task-clock:u work -- ./fifo-target
check_refused 'user and kernel time alike; drop' trace --cpu-event cpu-clock:k work -- ./fifo-target
check_refused 'only for annotate and record' stat -e page-faults:p work -- ./fifo-target
check_refused 'drop the modifier p' record -o samples -e cpu-clock:p -- ./fifo-target

check_refused 'duration is given twice' stat -d 1 -d 2 work -- ./fifo-target
check_refused 'takes milliseconds' stat -D -1 work -- ./fifo-target
check_refused 'max-groups limits the rows' stat -n --max-groups 5 -x ./fifo-target work
check_refused 'no function to divide' stat -n --lines -x ./fifo-target work%entry
check_refused 'give it to .probestat plan. too' stat --lines --plan plan -- ./fifo-target
check_refused 'copies applies to' plan -n --copies -x ./fifo-target work..work%return
check_refused 'events only for --if' plan -n -e cycles -x ./fifo-target work
check_refused 'balance takes two probes' plan -n --balance -x ./fifo-target work
check_refused 'json has no effect with --dry-run' stat -n --json -x ./fifo-target work
check_refused 'hist has no effect with --csv' report --hist --csv format-1.json
check_refused 'folded shows one event' report --folded -e cycles,instructions format-1.json
check_refused 'delay has no effect with --input' annotate -D 5 -i samples
check_refused 'reads no program' list events -x ./fifo-target
check_refused 'one pid' list functions -p "$$,$PPID"
check_refused 'no range or variables' list vars -x ./values 'entry a'
check_refused 'not the name of a marker' list markers -x ./fifo-target work:3
check_refused "does not take 'extra'" --version extra

# The inlined copy of scale() in inlines() has no c; the copy that is out of line has.
address=$(probestat list vars --json -x ./folded scale |
	jq -r 'map(select(.name == "c" and .absent)) | .[0].address')
check_refused "'c' has no value at any site.*optimised out" plan -n --if 'c != NULL' -x ./folded "$address"
check_accepted plan -n --if 'c != NULL' -x ./folded scale
check_refused 'no probe has all its variables' plan -n --if 'a > 0 && n > 0' -x ./values entry changes
check_accepted plan -n --if 'a > 0 || n > 0' -x ./values entry changes
for condition in '(*p->name & 4) != 0' '0 != (*p->name & 4)' '((*p).low & 4) != 0' '(*p).low & 4'; do
	check_accepted plan -n --if "$condition" -x ./values entry
done
finish
