# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# One notation for the stacks of gdb and of probestat: a line of FUNCTION:LINE words for each.

# Reads gdb's backtraces, which end at main.
format_gdb_stacks() {
	awk '/^#[0-9]/ {
			name = $3 == "in" ? $4 : $2
			sub(/^__GI_/, "", name)
			line = $NF
			sub(/.*:/, "", line)
			printf "%s:%s%s", name, line ~ /^[0-9]+$/ ? line : "?", name == "main" ? "\n" : " "
		}'
}

# A filter for jq that formats a call in that notation.
# shellcheck disable=SC2034
stack_filter='.stack | .[:map(.function) | index("main") + 1] |
	map("\(.function // "??" | ltrimstr("__GI_")):\(.line // "?")") | join(" ")'
