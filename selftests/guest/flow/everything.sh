#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Debian's own programs with every function probed: Python, C++ that throws (qpdf), and Go (gofmt).
# needs: host-root stock once
# packages: python3-dbg qpdf golang-go
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

# probe_everything NAME STATUS PROBE... -- COMMAND...
probe_everything() {
	local name="$1" expected="$2"

	shift 2
	check_same_output "$name" "$expected" -e page-faults "$@"
	note "$(jq -r '.probes | "\(length) functions, \(map(.hits) | add) calls",
		(map(.unmeasured | to_entries[]) | group_by(.key)[] |
			"\(map(.value) | add) \(.[0].key)"),
		(map(select(.status == "refused") | .reason | gsub("0x[0-9a-f]+"; "...")) |
			group_by(.)[] | "\(length) refused: \(.[0])")' r.json)"
	json_is "$name: under 1% of the functions are refused" r.json \
		'.probes | (map(select(.status == "refused")) | length) * 100 < length' true
	json_is "$name: over 10,000 calls are measured" \
		r.json '[.probes[].measured] | add > 10000' true
}

cat >work.py <<'END'
import sys

def numbers(limit):
    for number in range(limit):
        try:
            yield 100 // (number % 7)
        except ZeroDivisionError:
            yield -1

print(sorted({str(n): n for n in numbers(200)}.items()))
sys.exit(3)
END
probe_everything python 3 '*' -- python3-dbg -S -I work.py

# qpdf throws at each fault that it finds, and recovers. The unwinder is probed too.
cat >damaged.pdf <<'END'
%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 9 9] /Contents 4 0 R >> endobj
4 0 obj << /Length 999 >> stream
BT ET
endstream endobj
trailer << /Root 1 0 R /Size 5 >>
END
probe_everything qpdf 3 -x qpdf '*' -x libqpdf '*' -x libstdc++ '*' -x libgcc_s '*' \
	-- qpdf --check damaged.pdf
json_is 'qpdf: __cxa_throw is hit and never returns' r.json \
	'.probes[] | select(.name == "__cxa_throw") | .hits > 0 and .measured == 0' true

go=$(go env GOROOT)
probe_everything gofmt 0 '*' -- "$go/bin/gofmt" "$go/src/container/list/list.go"
finish
