# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What the tests of annotate share.

# list_sampled_members FILE [FILTER]: a line "TYPE MEMBER SAMPLES" for each member that has samples.
list_sampled_members() {
	jq -r "${2:-empty}"', (.types[] | .name as $type | .members[] | select(.samples > 0) |
		"\($type) \(.name) \(.samples)")' "$1" | LC_ALL=C sort
}

# sample_faults FILE ARG...: samples every page fault.
sample_faults() {
	run probestat annotate -e page-faults -c 1 --json -o "$@"
}

# The counts are those of the loops in members.c.
check_members() {
	local own='node|leaf|branch|root|shape|point|reply|message|settings|slot|frame|header|object'
	local sums='"all: \([.reasons.outside >= 11, .reasons.varies >= 13, .imprecise, .lost,
		.samples - .unresolved - ([.types[].samples] | add), .unresolved - ([.reasons[]] | add),
		(.types[] | select(.name == "struct node") | .loads, .stores)])"'

	sample_faults "$1.json" -- "$PROGRAMS/$1"
	is "$1: faults by member, and the rest by reason" \
		"$(list_sampled_members "$1.json" "$sums" | grep -E "^(all:|struct ($own)|variant_t) ")" \
		"$(cat <<-EOF
			all: [true,true,0,0,0,0,40,31]
			struct frame depth 1
			struct leaf value 5
			struct message words 9
			struct node flags 40
			struct node key 20
			struct node score 7
			struct node tag 4
			struct reply length 6
			struct settings level 1
			struct settings limit 1
			struct shape centre.y 2
			struct shape corners[].x 3
			struct shape name 4
			struct slot owner 3
			struct slot uses 10
			variant_t as.small 2
			variant_t count|mask 3
			variant_t ready|colour 4
		EOF
		)"
}

check_classes() {
	sample_faults "$1.json" Animal -- "$PROGRAMS/$1"
	json_is "$1: faults in base classes" "$1.json" \
		'[.types[] | .name, (.members[] | [.name, .offset, .samples])]' \
		'["class zoo::Animal",["id",0,0],["name",8,3],["count",16,5],["legs",24,2]]'
}

check_every_build() {
	local build

	for build in '' -gcc-O0 -gcc-O2 -clang-O0 -clang-O2; do
		check_members "members$build"
		check_classes "classes$build"
	done
	sample_faults point.json 'struct point' -- "$PROGRAMS/members"
	is 'a struct that is asked for has its samples inside others' \
		"$(list_sampled_members point.json | xargs)" \
		'struct point x 3 struct point y 2'
}
