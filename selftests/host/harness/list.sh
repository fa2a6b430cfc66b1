#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# selftests/run --list prints each selected test and where it would run.

. "$(dirname "$0")/../../harness/tap.sh"

list_tests() {
	"$SOURCE/selftests/run" --list "$@"
}

run list_tests --matrix --long
is '--list succeeds' "$status" 0
is '--list --matrix --long names every test' "$(echo "$out" | cut -f1 | uniq)" \
	"$(cd "$SOURCE/selftests" &&
		printf '%s\n' lint/*.sh unit/*.c host/*/*.sh guest/*/*.sh guest/*/*.c | LC_ALL=C sort)"
is 'no test is outside a feature directory' \
	"$(find "$SOURCE/selftests/host" "$SOURCE/selftests/guest" -maxdepth 1 -type f)" ''

tab=$(printf '\t')
is 'a host test runs on the host' "$(list_tests host/harness/list.sh)" \
	"host/harness/list.sh${tab}host"
is 'a named guest test runs in one guest' "$(list_tests guest/module/load.sh)" \
	"guest/module/load.sh${tab}x86_64-6.12"
is 'a guest test runs on each kernel of -k' \
	"$(list_tests -k arm-6.1 -k x86_64-5.10 guest/module/load.sh | cut -f2 | xargs)" \
	'arm-6.1 x86_64-5.10'
is 'a test that needs a PMU runs on arm64 with icount' \
	"$(list_tests guest/cli/stat-pmu.sh | cut -f2)" 'arm64-6.1 icount'
is 'a directory selects the tests of one feature' "$(list_tests guest/annotate | cut -f1)" \
	"$(cd "$SOURCE/selftests" && printf '%s\n' guest/annotate/*.sh | LC_ALL=C sort)"
is 'a long test is left out without --long' "$(list_tests host/sites | grep -c long.sh)" 0
is 'CI runs a per-arch test on one kernel of each architecture' \
	"$(list_tests | grep ^guest/vars/values.sh | cut -f2 | xargs)" 'arm-6.1 arm64-6.1 x86_64-6.12'
is '--matrix runs a per-arch test on every stock kernel' \
	"$(list_tests --matrix | grep -c ^guest/vars/values.sh)" 7
refuses 'a directory of programs is refused' 'not a test' list_tests guest/flow/programs
finish
