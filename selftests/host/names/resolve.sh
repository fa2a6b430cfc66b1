#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What names, lines and addresses resolve to, what is said when they do not, and `list`.
# needs: cross
# packages: python3.11-minimal
# shellcheck disable=SC2154
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/names.sh"

# check_names NAMES ARGUMENT...
check_names() {
	local expected="$1"

	shift
	plan_sites -x "$@"
	is "${1##*/} $2" "$status $names" "0 $expected"
}

# check_refused MESSAGE ARGUMENT...
check_refused() {
	local message="$1"

	shift
	refuses "${1##*/} $2" "$message" probestat plan --dry-run -x "$@"
}

copies=$PROGRAMS/copies
symbols=$(nm "$copies")
like 'the compiler split guarded' "$symbols" ' guarded\.part\.0$'
like 'the compiler cloned scaled' "$symbols" ' scaled\.(constprop|isra)'
like 'LTO renamed twin' "$(nm "$copies-lto")" ' twin\.lto_priv'

check_names work "$copies" work
is "a function's entry is at its symbol" "$(get_entries)" "$(get_address "$copies" work)"
check_names 'twin@copies-other.c; twin@copies.c' "$copies" twin
check_names 'mix@copies.h#11' "$copies" 'mix@copies.h#11'
check_refused 'it has mix@copies.h' "$copies" 'mix@copies.h#12'
check_names 'sum; sum_small' "$copies" sum sum_small
check_names 'work; warm_up' "$copies" work 'w[ao]r[km]' 'warm_??'
check_names 'mix; other_file; twin' "$copies" '*@copies.h' '*@copies-other.c'
check_names guarded.part.0 "$copies" guarded.part.0
is 'a clone by its own name resolves to that clone alone' \
	"$(get_entries)" "$(get_address "$copies" guarded.part.0)"
strip -g --keep-file-symbols -o undebugged "$copies"
check_names 'guarded; scaled; twin@copies-other.c; twin@copies.c' ./undebugged guarded scaled twin

strip -g -o fileless "$copies"
second=twin@$(get_address "$copies" twin)
plan_sites -x ./fileless twin
like 'static functions without their files' "$names" '^twin@0x[0-9a-f]+; twin@0x[0-9a-f]+$'
check_names "$second" ./fileless "$second"

check_refused 'did you mean passes\?' "$copies" psases
check_refused 'did you mean warm_up' "$copies" warmup
check_refused 'it has twin@copies-other.c, twin@copies.c' "$copies" twin@third.c
check_refused 'sink is not a function' "$copies" sink
check_refused 'no function zzz\*' "$copies" 'zzz*'
check_refused 'put -x libc.so.6 before it' "$copies" puts
check_refused 'cannot probe _start' "$copies" _start
check_refused "nearest lines with code are $(get_marked_line passed) and $(get_marked_line main)" "$copies" \
	"copies.c:$(($(get_marked_line passed) + 4))"
check_refused 'did you mean copies.c' "$copies" copeis.c:10
check_refused 'has no code in work' "$copies" "work@copies.c:$(get_marked_line pass)"
check_refused 'build it with -g' ./undebugged copies.c:10
check_refused 'past the end of work' "$copies" work+0x1000
check_refused '2 out-of-line copies' "$copies" twin+0
check_refused 'not in the code' "$copies" "$(get_address "$copies" sink)"

sizeless=$PROGRAMS/sizeless
check_refused 'not on an instruction boundary' "$sizeless" sizeless+1
plan_sites -x "$sizeless" sizeless%entry
check_refused 'not on an instruction boundary' "$sizeless-stripped" "$(printf %#x $(($(get_entries) + 1)))"
check_names %sdt_shop:sale "$sizeless" '%sdt_*:s*'
check_refused 'did you mean %sdt_shop:sale' "$sizeless" %sdt_shop:sail
python=/usr/bin/python3.11
plan_sites -x $python '%sdt_*:*'
check "Debian's Python has markers" test -n "$(get_entries)"
# shellcheck disable=SC2046
is "the markers equal readelf's" "$(get_entries)" \
	"$(printf '%#x\n' $(readelf -n $python | sed -n 's/.*Location: \([^,]*\),.*/\1/p') | sort | xargs)"

mkdir east west
for side in east west; do
	echo "static int get(void) { return 1; } int $side(void) { return get(); }" >$side/same.c
done
gcc -g -shared -o libsides.so east/same.c west/same.c
check_names "get@$PWD/east/same.c; get@$PWD/west/same.c" ./libsides.so get
check_refused 'in both .*east/same.c and .*west/same.c' ./libsides.so same.c:1
plan_sites -x ./libsides.so @west/same.c:1
like 'a longer path selects one of two files with one name' \
	"$(get_entries)" "$(get_address libsides.so west)"
plan_sites -x ./libsides.so east:0
is 'line 0 of a function is its entry' "$(get_entries)" "$(get_address libsides.so east)"

jumps=$PROGRAMS/flow-jumps
like 'the compiler made a .cold part without a frame' "$(nm "$jumps")" ' leaf_with_cold_part\.cold$'
strip -o stripped "$jumps"
# Those without a size are the assembly of the start files.
is 'unwind data shows the functions of a stripped file, and not their parts' \
	"$(probestat list functions -x ./stripped '*' | awk '{ print $1 }' | sort | xargs)" \
	"$(nm -S "$jumps" | sed -nE '/\.cold$| _start$/d; s/^0*(\S+) \S+ [tT] .*/sub_\1/p' | sort | xargs)"
check_names "sub_$(get_address "$jumps" head | cut -c 3-)" ./stripped "sub_$(get_address "$jumps" head | cut -c 3-)"

# e_shoff and e_shnum
cp stripped sectionless
dd if=/dev/zero of=sectionless bs=1 seek=40 count=8 conv=notrunc 2>/dev/null
dd if=/dev/zero of=sectionless bs=1 seek=60 count=4 conv=notrunc 2>/dev/null
check_names "sub_$(get_address "$jumps" tail | cut -c 3-)" ./sectionless "sub_$(get_address "$jumps" tail | cut -c 3-)"

objcopy --strip-all --keep-section='.debug_*' "$jumps" symbolless
plan_sites -x ./symbolless has_cold_part%entry
is 'a function resolves from DWARF without symbols' \
	"$(get_entries)" "$(get_address "$jumps" has_cold_part)"

versions=$PROGRAMS/libversions.so
check_names 'answer; answer@OLD' "$versions" answer
for version in @OLD @@NEW; do
	plan_sites -x "$versions" answer$version
	is "symbol version $version resolves" \
		"$(get_entries)" "$(get_address "$versions" answer$version -D)"
done

overloads=$PROGRAMS/overloads
check_names 'ns::Box::put(double); ns::Box::put(int)' "$overloads" put
check_names 'Box::~Box(void)' "$overloads" 'Box::~Box(void)'
check_names 'twice<int>; twice<long>' "$overloads" twice
check_names 'ns::Box::~Box(); ns::Box::~Box()[deleting]' "$overloads" '~Box'
plan_sites -x "$overloads" '~Box()%entry'
is '~Box() resolves to the non-deleting destructor alone' \
	"$(get_entries)" "$(get_address "$overloads" _ZN2ns3BoxD2Ev)"
check_names 'ns::Box::get; ns::Box::operator<<' "$overloads" 'ns::Box::[go]*'
check_names 'operator<<(int)%return' "$overloads" 'operator<<(int)%return'
check_names '(anonymous namespace)::hidden' "$overloads" '(anonymous namespace)::hidden'
check_refused 'it has ns::Box::put\(double\), ns::Box::put\(int\)' "$overloads" 'put(char)'
check_refused 'no function ::put' "$overloads" ::put

generated=$PROGRAMS/generated-names
check_names 'get_tagged[abi:cxx11]' "$generated" 'get_tagged[abi:cxx11]'
check_names std::swap "$generated" std::swap
probestat list functions --json -o lambdas.json -x "$generated" 'main::{lambda(int)#1}::operator()'
json_is 'a lambda has its line' lambdas.json '.[0].line' \
	"$(grep -n 'auto add = ' "$generated.txt" | cut -d : -f 1)"

strip -o go-names "$PROGRAMS/go-names"
plan_sites -x ./go-names main.Box.Put%entry
is 'a method resolves in a stripped Go program' \
	"$(get_entries)" "$(get_address "$PROGRAMS/go-names" 'main.(*Box).Put')"

# check_among_many FILE FILLER PROBE...: after many other names, these are found as they are at
# first.
check_among_many() {
	local file="$1" filler="$2" alone

	shift 2
	plan_sites -x "$file" "$filler" "$@"
	alone="0 $out"
	# shellcheck disable=SC2046
	plan_sites -x "$file" $(yes "$filler" | head -n 20) "$@"
	is "${file##*/}: names among many" "$status $out" "$alone"
}

check_among_many "$copies" main mix twin work_alias guarded guarded.part.0 scaled sum
check_among_many "$copies-lto" main mix twin guarded scaled
check_among_many "$overloads" main put 'twice<long>' '~Box' hidden _ZN2ns3Box3putEi 'operator<<'
check_among_many "$PROGRAMS/rust_names" main rust_names::store::Buffer::put Buffer::get_length
check_among_many "$PROGRAMS/go-names" main.main 'main.(*Box).Put' main.Box.Put main.Twice

plan_sites -x "$PROGRAMS_arm64/copies" work%entry
is 'an entry resolves on arm64' "$(get_entries)" "$(get_address "$PROGRAMS_arm64/copies" work)"
plan_sites -x "$PROGRAMS_arm/copies" work%entry
is 'an entry resolves on 32-bit Arm' "$(get_entries)" "$(get_address "$PROGRAMS_arm/copies" work)"
for probe in work work+2 mix "copies.c:$(get_marked_line pass)" '*@copies.c'; do
	check_refused 'Thumb.*-marm' "$PROGRAMS_arm/copies-thumb" "$probe"
done
arm-linux-gnueabihf-strip -o thumb "$PROGRAMS_arm/copies-thumb"
check_refused 'whether .* is Thumb code' ./thumb "$(get_address "$PROGRAMS_arm/copies-thumb" work)"
check_refused 'different architectures' "$copies" work -x "$PROGRAMS_arm64/copies" work

probestat list functions --json -o functions.json -x "$copies"
json_is 'list functions --json has inlined instances, line and file' functions.json \
	'.[] | select(.name == "mix") | [.inlined, .line, (.file | endswith("/copies.h"))]' '[2,11,true]'
run probestat list functions -x "$copies" 'wor*'
like 'list functions prints name, address and line' \
	"$out" "^work +$(get_address "$copies" work) +copies.c:[0-9]+$"
run probestat list lines -x "$copies" passes
like 'list lines marks a line with code' "$out" "^\\* +$(get_marked_line pass) +touch\\(2\\);"
like 'list lines does not mark a line without code' "$out" '^  +[0-9]+ +#pragma'
probestat list lines --json -o lines.json -x "$copies" main guarded mix
# shellcheck disable=SC2046
check 'each marked line is a probe' probestat plan -o plan -x "$copies" \
	$(jq -r '.[] | select(.code) | "\(.file):\(.line)"' lines.json)
run probestat list markers -x "$sizeless"
like 'list markers shows the semaphore and the arguments' \
	"$out" '^%sdt_shop:sale +0x[0-9a-f]+ +semaphore +-4@'
run probestat list vars -x "$copies" guarded
like 'list vars shows a parameter' "$out" '^  n +int +parameter'
refuses 'list lines of nothing' 'needs a function' probestat list lines -x "$copies"
finish
