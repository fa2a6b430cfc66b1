#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Debian's stripped jq: profile leads to libjq, and agrees with perf on the hottest functions.
# needs: x86_64 icount once long
# packages: linux-perf
. "$(dirname "$0")/../../harness/tap.sh"

# shellcheck disable=SC2016
set -- jq -n 'reduce range(100000) as $i (0; . + ($i % 7))'
run probestat profile -e cpu-clock -c 100003 --json -o p.json -- "$@"
is 'profile succeeds' "$status" 0
json_is 'libjq is the hottest file' p.json '.files[0].file | test("/libjq")' true
run perf record -q -e cpu-clock -c 100003 -o perf.data -- "$@"
is 'perf record succeeds' "$status" 0

# perf has a row for each address that has no symbol, so only named functions can be compared.
perf report -i perf.data --stdio -q --sort dso,symbol -t '|' 2>/dev/null |
	awk -F '|' '$2 ~ /libjq/ && $3 !~ /0x/ { split($3, words, " "); print words[2], $1 + 0 }' >perf.txt
jq -r '.samples as $total | .functions[] | select(.file | test("/libjq")) |
	select(.name | test("^sub_") | not) | "\(.name) \(100 * .samples / $total)"' p.json >own.txt
comparison=$(awk 'NR == FNR { share[$1] = $2; next }
	FNR <= 5 { print $1, $2, share[$1], ($2 - share[$1] < 2 && share[$1] - $2 < 2) ? "agrees" : "differs" }' own.txt perf.txt)
note 'function, percent in perf, percent in profile' "$comparison"
is 'both tools find the same hottest function' "$(sed 's/ .*//;q' own.txt)" "$(sed 's/ .*//;q' perf.txt)"
is "the shares of perf's five hottest functions agree within 2 points" \
	"$(echo "$comparison" | grep -c agrees)" 5

finish
