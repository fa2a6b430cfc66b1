# SPDX-License-Identifier: GPL-2.0
#
# Judges the sites of each probe against gdb's breakpoints. The input has these lines:
#
#   symbol ADDRESS NAME		by rising address
#   row FILE:LINE ADDRESS	of the line table, as objdump has it
#   probe TEXT			then its `gdb ADDRESS`, `ours ADDRESS`, `heading` and `refused` lines
#
# It prints a verdict and the probe. Verdicts that start with "wrong" are not explained.

function number(hex,    value, i) {
	sub(/^0x/, "", hex)
	for (i = 1; i <= length(hex); i++)
		value = value * 16 + index("0123456789abcdef", substr(hex, i, 1)) - 1
	return value
}

# The start of the function around an address; for a .cold part, of its parent.
function host(address,    low, high, middle, name) {
	low = 1
	high = symbols
	while (low < high) {
		middle = int((low + high + 1) / 2)
		if (start[middle] <= address)
			low = middle
		else
			high = middle - 1
	}
	name = called[low]
	return sub(/\.cold$/, "", name) ? starts[name] : start[low]
}

# A substitute site is at most four instructions away.
function near_row(address,    distance) {
	for (distance = -32; distance <= 32; distance++)
		if ((probe, address + distance) in rows)
			return 1
	return 0
}

# How the sites in the function at `function_start` differ.
function explain_difference(function_start,    address, only_gdb, only_ours, at_entry, substitutes) {
	for (address in gdb)
		only_gdb += gdb[address] == function_start && !(address in ours)
	for (address in ours) {
		if (ours[address] != function_start || address in gdb)
			continue
		only_ours++
		at_entry += address + 0 == function_start
		if (is_line && !near_row(address))
			return "wrong-line"
		substitutes += is_line && !((probe, address) in rows)
	}
	if (!only_gdb && !only_ours)
		return "same"
	if (only_ours == 1 && only_gdb == 1 && at_entry)
		return "prologue"
	if (substitutes)
		return "substitute"
	if (is_line && slipped && only_gdb == unreachable[function_start] + 0)
		return "next-line"
	if (!(function_start in our_hosts))
		return probe ~ /^_ZT[hv]|^_Z.*[CD][0-2][EI]/ ? "sibling" : "wrong-missed"
	if (!(function_start in gdb_hosts))
		return is_line ? "inlined" : headings > 1 ? "namesake" : "wrong-extra"
	return only_ours == only_gdb ? "moved" : only_ours > only_gdb ? "duplicated" : "resumed"
}

function get_severity(verdict) {
	return verdict ~ /^wrong/ ? 4 : verdict == "prologue" ? 2 : verdict == "same" ? 1 : 3
}

function print_verdict(    function_start, verdict, reason) {
	for (function_start in hosts) {
		reason = explain_difference(function_start + 0)
		if (verdict == "" || get_severity(reason) > get_severity(verdict))
			verdict = reason
	}
	if (probe != "")
		print refused ? "refused" : length(our_hosts) ? verdict : "wrong-nothing", probe
	split("", gdb); split("", ours); split("", hosts); split("", gdb_hosts); split("", our_hosts)
	split("", unreachable)
	headings = refused = slipped = 0
}

$1 == "symbol" {
	start[++symbols] = starts[$3] = number($2)
	called[symbols] = $3
	}
$1 == "row" { rows[$2, number($3)] }
$1 == "probe" { print_verdict(); probe = $2; is_line = probe ~ /:[0-9]+$/ }
$1 == "heading" { headings++ }
$1 == "refused" { refused = 1 }
$1 == "ours" { at = number($2); ours[at] = host(at); hosts[ours[at]]; our_hosts[ours[at]] }
$1 == "gdb" {
	at = number($2); gdb[at] = host(at); hosts[gdb[at]]; gdb_hosts[gdb[at]]
	if (is_line && !((probe, at) in rows))
		slipped = ++unreachable[gdb[at]]
}
END { print_verdict() }
