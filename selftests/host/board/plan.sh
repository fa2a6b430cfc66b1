#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A plan from the host gives exact counts for a stripped program on a board, within its size limits.
# needs: cross
# shellcheck disable=SC2016,SC2154

. "$(dirname "$0")/../../harness/tap.sh"

# gcov would count towards the size.
unset PROBESTAT_COVERAGE
strip=aarch64-linux-gnu-strip
mkdir share
cp "$PROGRAMS_arm64/known-lengths" built
check 'the host makes a plan' probestat plan -o plan -x built 'length_x*'
$strip -o known-lengths built
cp known-lengths altered
# A nop in place of one instruction.
offset=$(aarch64-linux-gnu-nm built | awk '$3 == "length_x1" { print $1 }')
printf '\037\040\003\325' | dd of=altered bs=1 seek=$((0x$offset + 32)) conv=notrunc status=none

refuses 'an arm64 plan on the host' 'code for arm64, but this machine is x86-64' \
	probestat stat --plan plan -a
probestat plan -o narrow -x "$PROGRAMS_arm/fifo-target" work
refuses 'a 32-bit Arm plan on the host' 'code for 32-bit Arm' \
	probestat stat --plan narrow -x "$PROGRAMS_arm/fifo-target" -a

probestat plan -o summed-plan -x "$PROGRAMS_arm64/summed-values" 'negate_delta delta'
$strip -o summed-values "$PROGRAMS_arm64/summed-values"

cat >on-board <<'END'
share=$GUEST/share
capture_output() {
	name=$1
	shift
	"$@" >"$share/$name" 2>&1
	echo "status $?" >>"$share/$name"
}
./peak-rss probestat stat --plan plan -e instructions --json -o $share/r.json -- ./known-lengths >$share/rss
probestat trace --plan plan -e instructions --json -o $share/t.json -- ./known-lengths
probestat stat --plan plan -e instructions --by caller --json -o $share/callers.json -- ./known-lengths
probestat stat --plan plan -e instructions --tree --json -o $share/tree.json -- ./known-lengths
id=$(probestat start --plan plan -x known-lengths -e instructions -a)
./known-lengths
probestat stop $id --json >$share/started.json
capture_output budget probestat stat --plan summed-plan -e instructions -M 'ratio=instructions/delta' \
	--assert 'negate_delta: ratio == -4' --assert 'negate_*: instructions.max < 2' -- ./summed-values
capture_output altered probestat stat --plan plan -- ./altered
capture_output huge-pages probestat stat --plan plan -x known-lengths -o /dev/null -- grep THP_enabled /proc/self/status
capture_output other probestat stat --plan plan -- ./peak-rss
capture_output names probestat stat length_x1 -- ./known-lengths
capture_output report probestat report $share/r.json
capture_output list probestat list functions
capture_output doctor probestat doctor
cp $GUEST/probestat.ko $(which probestat) $share
END
check 'the board runs' \
	"$SOURCE/selftests/vm/run" --kernel arm64-6.1 --icount --board --share share \
	--copy plan --copy known-lengths --copy altered --copy on-board --copy "$PROGRAMS_arm64/peak-rss" \
	--copy summed-plan --copy summed-values -- sh on-board || finish
cd share || exit

statistics='.probes | map([.measured, (.events.instructions | .min, .max)]) | sort'
expected=$(jq -nc '[range(1; 11) | [., 10 * ., 10 * .]]')
json_is 'stat is exact' r.json "$statistics" "$expected"
json_is 'the roots of --tree are exact' tree.json "{probes: .tree} | $statistics" "$expected"
json_is 'start and stop are exact' started.json "$statistics" "$expected"
is 'trace is exact' \
	"$(jq -sc 'group_by(.probe) | map([length, (map(.events.instructions) | min, max)]) |
	sort' t.json)" "$expected"
json_is 'callers are offsets in their files' callers.json \
	'[.probes[].groups[].key.caller | select(test("^known-lengths\\+0x"))] | unique | length' 55
# Each of 100 calls is a neg and a ret, and their arguments add up to -50.
like 'the board checks budgets on a metric and an event' "$(tr '\n' ' ' <budget)" \
	'-4 == -4 ok 1 .* 2 < 2: false not ok 2 .*status 1'
like 'altered code is refused' "$(tr '\n' ' ' <altered)" 'does not match.*status 125'
like 'another program is refused' "$(tr '\n' ' ' <other)" 'build-id.*status 125'
like 'a launched command keeps its huge pages' "$(cat huge-pages)" 'THP_enabled:.1'
like 'names need a plan' "$(tr '\n' ' ' <names)" 'probestat plan.*status 125'
like 'report says that it needs the full helper' \
	"$(tr '\n' ' ' <report)" 'report needs the full.*status 125'
like 'list functions says that it needs the full helper' \
	"$(tr '\n' ' ' <list)" 'list functions needs the full.*status 125'
like 'doctor passes' "$(tr '\n' ' ' <doctor)" 'ok +self-test.*status 0'

$strip --strip-unneeded probestat.ko probestat
size=$(cat probestat.ko probestat | wc -c)
note "module $(wc -c <probestat.ko) bytes, helper $(wc -c <probestat), peak RSS $(cat rss)"
check 'the module and the helper take at most 400 KiB' test "$size" -le $((400 * 1024))
# shellcheck disable=SC2046
set -- $(readelf -lW probestat | awk '$1 == "LOAD" { print $2, $3, $6 }')
is "the board's helper has two segments, which a kernel with 64 KiB pages can map" \
	"$# $((($2 - $1) % 65536)) $((($5 - $4) % 65536)) $((($2 + $3 - 1) / 65536 < $5 / 65536))" '6 0 0 1'
like "the board's helper has RELRO" "$(readelf -lW probestat)" GNU_RELRO
check "the helper's peak RSS is under 2.5 MB for ten probes" test "$(cat rss)" -lt 2500000
finish
