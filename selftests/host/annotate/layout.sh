#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Layouts equal pahole's, for the C library's structs.  STRUCTS says how many to compare.
# packages: pahole libc6-dbg
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/elf.sh"

libc=$(get_host_libc)
id=$(get_build_id "$libc")
printf '%s\n' 'probestat-samples 1' 'event 0 0 0 0 none' "file 0 $id $libc" 'end 0' >samples

# A file for each struct: the name, first bit and bits of each member, then the size.
mkdir pahole
pahole "$(get_debug_file "$libc")" 2>/dev/null | awk '
	/^struct .* {$/ { name = $2; depth = nr = 0; seen[name]++; next }
	!name { next }
	/^\t\/\* size: / { size = $3 + 0 }
	/^}/ {
		for (i = 0; i < nr; i++)
			print rows[i] >"pahole/" name
		print size >"pahole/" name
		close("pahole/" name)
		name = ""
	}
	/{$/ { starts[depth++] = nr }
	match($0, /;[ \t]*\/\* +[0-9]+(: *[0-9]+)? +[0-9]+ \*\/$/) {
		count = split(substr($0, RSTART), numbers, /[^0-9]+/)
		text = substr($0, 1, RSTART - 1)
		gsub(/ *__attribute__\(\(.*\)\)|\[[0-9]*\]/, "", text)
		if (text ~ /^\t*}/) {
			depth--
			if (text ~ /}$/)
				next
			nr = starts[depth]
		}
		if (match(text, /\(\*+[A-Za-z_0-9]+\)/))
			text = substr(text, RSTART, RLENGTH - 1)
		sub(/.*[ *]/, "", text)
		if (count == 5 && split(text, parts, ":") == 2)
			rows[nr++] = parts[1] " " 8 * numbers[2] + numbers[3] " " parts[2]
		else
			rows[nr++] = text " " 8 * numbers[2] " " 8 * numbers[3]
	}
	END {
		for (name in seen)
			if (seen[name] == 1)
				print name
	}' | LC_ALL=C sort >names

expected=${STRUCTS:-20} equal=0
awk -v every=$(($(wc -l <names) / expected)) 'NR % every == 0' names | head -n "$expected" >chosen
while read -r name; do
	probestat annotate -i samples --json "struct $name" | jq -r '.types[0] | (.members[] |
		"\(.name) \(8 * .offset + (.bit_offset // 0)) \(.bit_size // 8 * .size)"), .size' >ours
	if diff "pahole/$name" ours >difference; then
		equal=$((equal + 1))
	else
		note "struct $name:" "$(cat difference)"
	fi
done <chosen
is "$expected layouts equal pahole's" $equal "$expected"
finish
