# SPDX-License-Identifier: GPL-2.0
# Compares probestat's rows with the counts of the source. It reads three tab-separated files:
#
#   expected   calls, calls not removed, line, entry addresses, name (see expect.c)
#   functions  name, line, address, inlined copies
#   rows       name, hits, approximate, calls that were not measured
#
# It prints a line for each fault, starting with its kind, and last "totals" and the totals.

# The variants of a constructor or destructor are one function, even if they cannot be demangled.
function drop_variant(name) {
	if (name ~ /^_Z/)
		gsub(/[CD][0-4]/, "", name)
	return name
}

# A row's name is the demangled one without the return type, and often without the parameters.
function find_function(name, line, address,    count, candidates, i, id, at, rest, found) {
	sub(/@[^>)]*$/, "", name)
	name = drop_variant(name)
	if (address in by_address)
		return by_address[address]
	count = split(by_line[line + 0], candidates, " ")
	for (i = 1; i <= count; i++) {
		id = candidates[i]
		at = index(" " names[id], " " name)
		rest = substr(names[id], at + length(name))
		if (at && rest == "")
			return id
		if (at && rest ~ /^(\(|\[abi:)/)
			found = found && !calls[id] ? found : id
	}
	return found
}

BEGIN { FS = "\t" }

FNR == 1 { file++ }

file == 1 {
	calls[FNR] = $1
	kept_calls[FNR] = $2
	names[FNR] = drop_variant($5)
	by_line[$3] = by_line[$3] " " FNR
	for (i = split($4, entries, ","); i > 0; i--)
		if (entries[i])
			by_address[entries[i]] = FNR
}

file == 2 {
	id = function_of[$1] = find_function($1, $2, $3)
	inlined[id] += $4
	if (!id && $4)
		print "unknown " $1
}

file == 3 && (id = function_of[$1]) {
	hits[id] += $2
	if ($3 == "true")
		marked[id] = 1
	if ($3 == "refused" || $4)
		print "unmeasured " $1 ": " ($4 ? $4 " calls" : $3)
}

END {
	for (id in hits) {
		if (!marked[id] && (hits[id] > calls[id] || hits[id] < kept_calls[id]))
			print "wrong " hits[id] " for " calls[id] ", of which " kept_calls[id] \
				" are not removed: " names[id]
		if (!calls[id])
			continue
		if (inlined[id] && !marked[id] && !hits[id])
			print "idle " names[id]
		ran++
		inlined_ran += inlined[id] > 0
		inlined_unmarked += inlined[id] && !marked[id]
		unmarked += !marked[id]
		equal += !marked[id] && hits[id] == calls[id]
	}
	print "totals", ran, unmarked, equal, inlined_ran, inlined_unmarked
}
