#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# `plan` reports the probes that it refuses, and refuses few in rustc, which BOLT has rearranged.
# ALL_FUNCTIONS=1 plans all of rustc's functions instead of one crate.
# packages: rustc
. "$(dirname "$0")/../../harness/tap.sh"

# Prints the numbers of distinct rows, refused ones and parts in the output of --dry-run.
count_rows() {
	awk '/^[^ ].*: span/ && !seen[$0]++ { all++; refused += /, refused: /; parts += /\.(warm|cold)/ }
		END { print all + 0, refused + 0, parts + 0 }'
}

run probestat plan -o plan -x "$PROGRAMS/flow-shapes" 'starts_*' main
is 'a plan with a refused probe is written' "$status" 0
like 'plan names a refused probe and the reason' "$err" 'starts_refused is refused: .*kernel refuses'
run probestat plan -o plan -x "$PROGRAMS/flow-shapes" main
is 'plan prints nothing if no probe is refused' "$status $err" '0 '

# A global label without a type may be data, so a glob refuses it.
for number in $(seq 12); do
	printf '.globl label%s\nlabel%s: ret\n' "$number" "$number"
done >labels.s
printf '.globl label0\n.type label0, @function\nlabel0: ret\n.size label0, 1\n' >>labels.s
gcc -shared -nostdlib -o liblabels.so labels.s
run probestat plan -o plan -x ./liblabels.so 'label*'
is 'plan lists at most ten refusals' "$(echo "$err" | grep -c 'is refused')" 10
like 'plan counts the refusals that it does not list' "$err" '12 of 13 probes are refused'
is '--dry-run lists every refusal' \
	"$(probestat plan --dry-run -x ./liblabels.so 'label*' | count_rows)" '13 12 0'

set -- 'rustc_driver_impl::*'
# One plan cannot hold all functions.  The range from ; to = is for <, which would need a >.
[ ! "$ALL_FUNCTIONS" ] || set -- '::r*' '::[;-=]*' '::[!r;-=]*'
for glob; do
	probestat plan --dry-run -x "$(rustc --print sysroot)"/lib/librustc_driver-*.so "$glob"
done | count_rows >counts
read -r all refused parts <counts
note "$refused of $all functions are refused"
check "under 0.2% of rustc's functions are refused" test $((500 * refused)) -lt "$all"
is "no part of a function of rustc has a row" "$parts" 0
finish
