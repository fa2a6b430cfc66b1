# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# Compares arguments with gdb's, at the first call of functions that are picked at random.

# A program has the same addresses in two runs only if they start in the same way.
# gdb turns randomisation off by itself.
same_start='env -i PYTHONHASHSEED=0'
same_files='</dev/null >/dev/null 2>&1'

# pick_functions COUNT: of those in ./symbols whose name is a single function's.
pick_functions() {
	awk '$2 ~ /^[tT]$/ && $3 !~ /\.cold/ { sub(/\..*/, " clone", $3); print $3 }' symbols | sort |
		awk '{ copies[$1] += NF } END { for (name in copies) if (copies[name] == 1) print name }' |
		sort | awk -v seed="${SEED:-1}" 'BEGIN { srand(seed) } { print rand(), $0 }' |
		sort -n | awk -v count="$1" 'NR <= count { print $2 }'
}

# Appends the address in ./symbols to each name on stdin, since gdb may take a name for a
# variable's.
append_addresses() {
	awk 'NR == FNR { if ($2 ~ /^[tT]$/) at[$3] = $1; next }
		{ print $1, "(char *)main - 0x" at["main"], "+ 0x" at[$1] }' symbols -
}

# get_gdb_arguments COMMAND...: for the located functions on stdin, prints "FUNCTION ARGUMENT
# VALUE" lines.
get_gdb_arguments() {
	{
		echo "set exec-wrapper $same_start"
		echo 'set breakpoint always-inserted on'
		echo 'set print frame-arguments none'
		echo "starti $(shift && echo "$@") $same_files"
		while read -r name address; do
			printf '%s\n' "tbreak *$address" commands silent "echo @$name\\n" \
				'frame apply 4 -s info args' continue end
		done
		echo continue
	} >script
	gdb -q -nx -batch -iex 'set auto-load off' -x script --args "$@" 2>gdb.err </dev/null |
		awk '/^@/ { expected = substr($0, 2) }
			/^#/ {
				# The first instruction can be that of an inlined function.
				name = ($3 == "in" ? $4 : $2) == expected ? expected : ""
				if (name)
					expected = ""
			}
			name && $2 == "=" && $3 ~ /^([-0-9]|[A-Za-z_][A-Za-z0-9_]*$)/ {
				print name, $1, $3
			}'
}

# compare_with_gdb SYMBOLS CANDIDATES ENTRIES COMMAND...
compare_with_gdb() {
	local symbol_file="$1" candidates="$2" entries="$3" command

	shift 3
	command=$*
	nm "$symbol_file" >symbols
	pick_functions "$candidates" | append_addresses | get_gdb_arguments "$@" >truth

	# +0 leaves out inlined copies, which could run first and which gdb has not stopped in.
	awk '{ words[$1] = words[$1] " " $2 } END { for (f in words) print f "+0" words[f] }' truth >probes
	set --
	while read -r probe; do
		set -- "$@" "$probe"
	done <probes
	run probestat trace --json -o t.json -e context-switches --max-calls 1 -x "${command%% *}" "$@" \
		-- sh -c "exec setarch -R $same_start $command $same_files"
	is 'trace succeeds' "$status" 0

	# jq would round numbers of more than 53 bits.
	sed -E 's/:(-?[0-9]+)([,}])/:"\1"\2/g' t.json | jq -r '(.probe | rtrimstr("+0")) as $name |
		.vars | to_entries[] | "\($name) \(.key) \(.value)"' >fetched
	awk 'NR == FNR { if (!(($1, $2) in got)) got[$1, $2] = $3; next }
		!seen[$1]++ { entries++ }
		{ values++; actual = got[$1, $2] }
		actual "" == $3 "" { same++; next }
		actual != "" && actual != "null" { wrong++; print "#", $0, "but", actual >"wrong" }
		END { print entries + 0, values + 0, same + 0, wrong + 0 }' fetched truth >counts
	read -r reached values same wrong <counts

	note "$reached entries, $values values from gdb: $same equal, $wrong wrong"
	check "gdb stops at $entries entries or more" test "$reached" -ge "$entries"
	is "no value differs from gdb's" "$wrong" 0 || cat wrong
	check "at least 90% of gdb's values are fetched" test $((10 * same)) -ge $((9 * values))
}
