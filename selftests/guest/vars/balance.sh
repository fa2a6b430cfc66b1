#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# --balance names the one object among 3000 that is taken more often than it is dropped.
# needs: once

. "$(dirname "$0")/../../harness/tap.sh"

for program in refcount refcount-O0; do
	run probestat stat --json -o all.json --balance 'thread__get thread' 'thread__put thread' -- \
		"$PROGRAMS/$program"
	# The groups take jq seconds to read under emulation.
	sed 's/, "groups": .*[^,]/}/' all.json >r.json
	json_is "$program: every call is counted" r.json '[.probes[].hits]' '[3001,3000]'
	json_is "$program: only the leaked object is unbalanced" \
		r.json '.unbalanced | map([.value, .hits])' \
		"[[\"$out\",[2,1]]]"
	json_is "$program: the leaked object's callers are named" r.json \
		'.unbalanced[0].callers | map(.probe + " " + (.caller | split(" ")[0])) | sort' \
		'["thread__get forget","thread__get visit","thread__put visit"]'
done
finish
