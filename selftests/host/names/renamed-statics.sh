#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A static function that ThinLTO renamed is no clone of another static function with its name.
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/names.sh"

for symbol in twin twin.llvm.11 twin.llvm.22; do
	printf '.type %s, @function\n%s: ret\n.size %s, 1\n' $symbol $symbol $symbol
done >twins.s
gcc -shared -nostdlib -o libtwins.so twins.s
strip -g libtwins.so
for symbol in twin twin.llvm.11 twin.llvm.22; do
	address=$(get_address libtwins.so $symbol)
	check "$symbol has a row of its own" \
		sh -c "probestat list functions -x ./libtwins.so '*' | grep -q '^twin@$address '"
	plan_sites -x ./libtwins.so "twin@$address"
	is "the name of that row resolves to $symbol alone" "$(get_entries)" "$address"
done
finish
