#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The sites that are chosen, where running them takes a CPU that guests lack or would do harm.
# needs: cross
# packages: libc6-dbg
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/elf.sh"

# list_sites FILE PROBE: each action and its location.
list_sites() {
	probestat plan -n -x "$1" "$2" 2>&1 | awk 'NR > 1 { print $1, $4 }' | xargs
}

x86=$PROGRAMS/flow-shapes
# shellcheck disable=SC2154
arm64=$PROGRAMS_arm64/flow-shapes arm=$PROGRAMS_arm/flow-shapes

is 'retaa gets a substitute site' "$(list_sites "$arm64" authenticates)" \
	'enter authenticates+0x4 return authenticates+0xc'
is 'an entry moves past what would be stepped' "$(list_sites "$arm64" multiplies_4)" \
	'enter multiplies_4+0x8 return multiplies_4+0xc'
is 'a literal pool has no site' "$(list_sites "$arm64" literal_3)" \
	'enter literal_3+0x4 return literal_3+0x8'
refuses 'inside an exclusive sequence' 'would change the effect' \
	probestat plan -n -x "$arm64" exclusive_6+8
refuses 'a constant among the code' 'padding, data' probestat plan -n -x "$arm64" literal_3+16

new=$PROGRAMS_arm64/new-branches
is 'paciasppc and retaasppc get substitute sites' "$(list_sites "$new" signs_with_pc)" \
	'enter signs_with_pc+0x4 return signs_with_pc+0x8'
is 'paciasp after pacm gets a substitute site' "$(list_sites "$new" signs_with_prefix)" \
	'enter signs_with_prefix+0x8 return signs_with_prefix+0x10'
is 'autibsppc gets a substitute site' "$(list_sites "$new" authenticates_with_pc+4)" \
	'point authenticates_with_pc+0x8'
is 'the returns behind compare-and-branch instructions are found' \
	"$(list_sites "$new" compares_and_branches | grep -o 'return [^ ]*' | cut -d + -f 2 | xargs)" \
	'0x8 0x10 0x18'
is 'a return site may precede the write of a result that is not read' \
	"$(list_sites "$new" computes_last)" 'enter computes_last+0x4 return computes_last+0x8'
# shellcheck disable=SC2016
refuses 'a return site may not precede the write of $retval' 'drop \$retval' \
	probestat plan -n -x "$new" 'computes_last $retval'
refuses 'an unknown branch' 'instruction that is not known' \
	probestat plan -n -x "$new" has_unknown_branch

is 'a vector store gets a substitute site' \
	"$(list_sites "$x86" stores_vector_0+7)" 'point stores_vector_0+0x4'
is 'a 5-byte NOP at an entry gets a substitute site' "$(list_sites "$x86" starts_with_nop5_0)" \
	'enter starts_with_nop5_0+0x5 return starts_with_nop5_0+0x1c'
is 'a 5-byte jump to the next instruction gets a substitute site' \
	"$(list_sites "$x86" starts_with_nop5_0+13)" \
	'point starts_with_nop5_0+0xa'
is 'a 5-byte lea that changes nothing gets a substitute site' \
	"$(list_sites "$x86" starts_with_nop5_0+23)" \
	'point starts_with_nop5_0+0x1c'
refuses 'a retpoline is not a span' 'it is a retpoline' probestat plan -n -x "$x86" retpoline
is 'a notrack jump has no site' "$(list_sites "$x86" notrack_table_4)" \
	'return faults+0x7 enter notrack_table_4+0 return notrack_table_4+0x15 tail notrack_table_4+0x1b'
is 'a wrapper takes two traps' "$(list_sites "$x86" wraps_3)" \
	'return faults+0x7 enter wraps_3+0 tail wraps_3+0'
is 'a wrapper of a wrapper has its tail site at its entry' "$(list_sites "$x86" wraps_twice_2)" \
	'return faults+0x7 enter wraps_twice_2+0 tail wraps_twice_2+0 return wraps_twice_2+0xa'
is 'a wrapper that jumps through memory has its tail site at its entry' \
	"$(list_sites "$x86" wraps_pointer_4)" \
	'enter wraps_pointer_4+0 tail wraps_pointer_4+0'
is 'a wrapper that could be unwound first has its tail site at the jump' \
	"$(list_sites "$x86" loads_first_1)" \
	'return faults+0x7 enter loads_first_1+0 tail loads_first_1+0x6'
refuses 'inside a restartable sequence' 'would change the effect' \
	probestat plan -n -x "$x86" restartable+6
is 'the instruction after a restartable sequence is a site' \
	"$(list_sites "$x86" restartable+9)" 'point restartable+0x9'
refuses 'inside an instruction' 'not on an instruction boundary' \
	probestat plan -n -x "$x86" stores_vector_0+1
refuses 'two readings of the same bytes' 'middle of an instruction' \
	probestat plan -n -x "$x86" overlaps
refuses 'what may be a table or a case' 'code or data' probestat plan -n -x "$x86" hides_data
refuses 'the start of the program' 'nothing calls it' probestat plan -n -x "$x86" _start

is 'a call can be a site' "$(list_sites "$x86" through_return_thunk_2+8)" \
	'point through_return_thunk_2+0x8'
is 'a call gets a substitute site in a file that is marked for shadow stacks' \
	"$(list_sites "$x86-shstk" through_return_thunk_2+8)" \
	'point through_return_thunk_2+0x1'

is 'A32: a conditional instruction gets a substitute site' "$(list_sites "$arm" returns_late_3+4)" \
	'point returns_late_3+0'
refuses 'A32: Thumb' '-marm' probestat plan -n -x "$arm" is_thumb

libc=$(get_host_libc)
objdump -d --insn-width=15 "$libc" >disassembly
sed -n 's/^ *\([0-9a-f]*\):\t.*/0x\1/p' disassembly >instructions
sed -n 's/^ *\([0-9a-f]*\):\t0f 1f 44 00 00 .*/0x\1/p' disassembly >long-nops
lines=$(probestat list lines --json -x "$libc" _int_malloc _int_realloc |
	jq -r '.[] | select(.code) | "\(.file):\(.line)"')
check 'libc: there are lines to probe' test -n "$lines"
# shellcheck disable=SC2086
probestat plan -n -x "$libc" '*%entry' '[a-f]*' '[a-f]*%return' $lines >everything
is "libc: every site is one of objdump's instructions" \
	"$(awk 'NR == FNR { known[$1]; next } /^ / && !($2 in known)' instructions everything)" ''
check 'libc: there are 5-byte NOPs' test -s long-nops
is 'libc: no site is on a 5-byte NOP' \
	"$(awk 'NR == FNR { nops[$1]; next } /^ / && $2 in nops' long-nops everything)" ''
is 'libc: under 0.25% of entries are refused' \
	"$(awk '/%entry: / { all++; refused += /refused: / } END { print (400 * refused < all) }' everything)" 1

# Damaged code is refused or placed, but never crashes the helper.
survived=0
offset=$(objdump -h "$x86" | awk '$2 == ".text" { print "0x" $6 }')
for seed in 1 2 3 4 5 6; do
	cp "$x86" damaged
	LC_ALL=C awk -v seed=$seed 'BEGIN { srand(seed); while (n++ < 1200) printf "%c", 1 + rand() * 255 }' |
		dd of=damaged bs=1 seek=$((offset)) conv=notrunc 2>/dev/null
	run probestat plan -n -x damaged '*'
	[ "$status" != 0 ] || survived=$((survived + 1))
done
is 'random bytes for code do not make plan fail' $survived 6
finish
