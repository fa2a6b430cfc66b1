#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Kernel functions under lockdown.  It cannot be lifted, so this test has a guest of its own.
# needs: long

. "$(dirname "$0")/../../vm/lib/all.sh"
set +e
. "$(dirname "$0")/../../harness/tap.sh"

cat >in-guest <<'END'
lockdown=/sys/kernel/security/lockdown
[ -e $lockdown ] || mount -t securityfs none /sys/kernel/security
measure() {
	name=$1
	shift
	probestat stat --raw --csv -e page-faults --kernel do_mkdirat -- "$@" >output 2>&1
	echo "$name: status $? $(tr '\n' ' ' <output)"
}
echo integrity >$lockdown
measure integrity mkdir first second
measure during sh -c "echo confidentiality >$lockdown"
measure after touch launched
echo "files:" *
END
run "$VM/run" --copy in-guest -- sh in-guest
is 'the module unloads under lockdown, and the kernel does not warn' "$status" 0
like 'a kernel function is measured under lockdown for integrity' "$out" \
	'^integrity: status 0 .*do_mkdirat,[^ ]*,2,2,'
like 'a session fails if lockdown for confidentiality begins during it' "$out" \
	'^during: status 125 .*lockdown'
like 'lockdown for confidentiality refuses a kernel function' "$out" '^after: status 125 .*lockdown'
like 'lockdown refuses the probes before the command runs' "$out" \
	'^files: first in-guest output second$'
finish
