#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Inlined calls and lines in hoisted, duplicated, unrolled and vectorised code, and in cleanups.
# needs: x86_64 stock once
. "$(dirname "$0")/../../harness/tap.sh"

get_line() {
	echo "counts-cases.cc:$(grep -n "/\\* $1 \\*/" "$PROGRAMS/counts-cases.txt" | cut -d : -f 1)"
}

# check_exact PROBE CALLS
check_exact() {
	json_is "$build: $1 has $2 measured calls and is unmarked" r.json \
		".probes[] | select(.name == \"$1\") | [.hits, .measured, .approximate]" "[$2,$2,false]"
}

# check_exact_or_marked PROBE CALLS
check_exact_or_marked() {
	json_is "$build: $1 has $2 calls or is approximate" r.json \
		".probes[] | select(.name == \"$1\") | .hits == $2 or .approximate" true
}

head=$(get_line head)
body=$(get_line body)
vectorised=$(get_line vectorised)

for build in counts-cases counts-cases-clang; do
	run probestat stat --json -o r.json -e page-faults is_name_char is_name_char%entry is_even \
		store_value store_value%entry store_value%return scale_value '~Guard' \
		"$vectorised" -- "$PROGRAMS/$build"
	is "$build: exit status" "$status" 0
	check_exact '~Guard' 5
	check_exact_or_marked is_even 50
	check_exact_or_marked scale_value 320
	check_exact_or_marked "$vectorised" 320

	# Only GCC marks where each inlined call begins.
	compare=check_exact
	[ $build = counts-cases ] || compare=check_exact_or_marked
	$compare is_name_char 20
	$compare is_name_char%entry 20
	$compare store_value 20
	$compare store_value%entry 20
	$compare store_value%return 20
done

build=counts-cases
run probestat stat --json -o r.json -e page-faults "$head" "$body" -- "$PROGRAMS/$build"
check_exact "$body" 20
check_exact_or_marked "$head" 25
finish
