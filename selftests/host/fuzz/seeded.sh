#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A short seeded run of each fuzzer. selftests/fuzz/run --seconds N makes a long one.
. "$(dirname "$0")/../../harness/tap.sh"

for file in "$SOURCE"/selftests/fuzz/*.c; do
	name=$(basename "$file" .c)
	run "$SOURCE/selftests/fuzz/run" "$name"
	like "$name" "$out" "^$name: [1-9][0-9]{3,} inputs .* no fault" || note "$err"
done
finish
