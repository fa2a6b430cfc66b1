#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Listing variables, and the errors in asking for them.
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"

# check_refused PROBE REGEX [OPTION]...
check_refused() {
	local probe="$1" message="$2"

	shift 2
	refuses "$probe $*" \
		"$message" probestat plan -n -e task-clock "$@" -x "$PROGRAMS/values" "$probe"
}

run probestat list vars -x "$PROGRAMS/folded" scale
like 'list vars shows the type of a parameter' "$out" 'struct cfg \*'
like 'list vars marks an instance that lacks the parameter' "$out" 'optimised out'
run probestat list vars -x "$PROGRAMS/values-O0" large_frame
like 'list vars marks a local that is not set before the prologue' \
	"$out" 'char\[70000\].*not set yet'
run probestat list vars -x "$PROGRAMS/marked" %sdt_marked:plain
like "list vars shows a marker's arguments" "$out" '\$arg5'
refuses 'an argument that the marker lacks' \
	'no argument 6' probestat plan -n -x "$PROGRAMS/marked" '%sdt_marked:plain $arg6'
run probestat list vars -x "$PROGRAMS/locations" kinds
like 'list vars shows qualifiers' "$out" '(volatile _Atomic|_Atomic volatile) int \*restrict'
like 'list vars shows a pointer to a function' "$out" 'int \(\*\)\(const char \*, \.\.\.\)'
like 'list vars marks a value that is too wide' "$out" 'long double.*wider than 64 bits'

check_refused 'entry aa' "no variable 'aa'.*did you mean a"
check_refused 'entry p->nxet' "struct outer has no member 'nxet'; did you mean next"
check_refused 'entry *p' 'name a member'
check_refused 'entry p->b.c' 'is an array'
check_refused 'entry a->x' 'has no members'
check_refused 'entry a[1]' 'neither a pointer nor an array'
check_refused 'entry p->low:string' 'not the address of a string'
check_refused 'entry p->ratio:log2' 'not an integer'
check_refused 'entry p->b.c[p]' 'cannot be an index'
check_refused 'entry p->b.c[1' "expected '\\]'"
check_refused 'entry a,p' 'a space between'
check_refused 'pointer_result $retval[n]' 'a constant index'
check_refused '%end a' 'has no variables'
check_refused 'entry a:int' 'expected string'
check_refused 'entry $retval' 'returns no value'
check_refused 'changes%entry $retval' 'only a call has a result'
check_refused 'entry $arg3' 'no parameter 3'
check_refused 'entry %xmm0' 'not a general register'
check_refused 'entry n=a n=p' "both called 'n'"
check_refused "entry $(seq -f 'p->b.c[%g]' -s ' ' 17)" 'the limit is 16'
check_refused entry "no variable 'length'" --by length
check_refused entry 'must also be in -e' --if 'cycles > 3'
check_refused entry 'spelt as it is in -e' --if 'page-faults > 3'
check_refused entry 'expected one of ==' --if 'a = 3'
check_refused entry 'floating-point' --if 'p->ratio > 1'
check_refused entry 'a string can only be' --if 'p->name == "x"'
check_refused entry 'at most 64 bits' --if 'a > 1.5'
check_refused entry 'one character' --if "a == 'ab'"
check_refused entry 'a closing quote' --if 'p->name:string == "x'
check_refused entry 'a quote after' --if 'p->name:string == "\x"'
check_refused entry 'a number after &' --if 'a & p'
check_refused entry "an operator or '\\)'" --if '(a > 1'
refuses 'too many comparisons' 'too complex' \
	probestat plan -n --if "$(seq -f 'a == %g ||' -s ' ' 250) a" -x "$PROGRAMS/values" entry
check_refused entry 'expected a comma' --by 'a p'
check_refused entry BLEU --if 'p->colour == BLEU'

check 'a variable that only one probe has is a valid key' \
	probestat plan -n --by n -x "$PROGRAMS/values" changes entry

cp "$PROGRAMS/values" bare
strip -g bare
refuses 'no debug information' 'no debug information' probestat plan -n -x bare 'entry a'
refuses 'an argument on the stack' 'only the first 6' probestat plan -n -x bare 'many $arg7'
check 'registers and symbols need no debug information' \
	probestat plan -n -x bare 'changes $arg1 %si global:s32 $retval:s32'
finish
