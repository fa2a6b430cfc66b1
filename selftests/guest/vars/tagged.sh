#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Variables behind pointers that have a tag, as with TBI, MTE and HWASan.
# needs: arm64 once
. "$(dirname "$0")/../../harness/tap.sh"

run probestat trace --json -o t.json -e context-switches \
	'read_tagged *number text:string *untouched' -- "$PROGRAMS/tagged"
is 'the program with tagged pointers succeeds' "$status" 0
json_is 'values are read through tagged pointers' t.json '[.vars[]]' '[42,"tagged",0]'
finish
