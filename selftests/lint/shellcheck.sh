#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every shell script passes shellcheck.
# packages: shellcheck

. "$(dirname "$0")/../harness/lint.bash"

scripts() {
	sources . | xargs -r grep -lE -m 1 '^#!.*[/ ](ba)?sh$|^# shellcheck .*shell='
}

libraries=(selftests/harness/*sh selftests/guest/*/lib/* selftests/vm/lib/*)
each_file shellcheck ".shellcheckrc ${libraries[*]}" shellcheck -f gcc < <(scripts)
finish
