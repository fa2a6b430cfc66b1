#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A probed instruction that raises a signal is one hit, however its handler ends.
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

run_stat 'faulting instructions' 0 -e page-faults 'load_*' 'load_*%entry' set_protection \
	load_restarted%entry..load_restarted%return -- "$PROGRAMS/flow-restarts"
# Each SIGSEGV is a page fault, and the handler that ends it touches a page.
check_row load_restarted '10, 2..2'
check_row load_inlined '10, 2..2'
check_row load_restarted%entry..load_restarted%return '10, 2..2'
check_row load_restarted_twice '10, 3..3'
check_row load_nested '20, 2..4'
check_row load_before_signal '10, 2..2'
check_row load_abandoned '0 +10 unwound'
check_row load_redirected '0 +10 unwound'
check_row load_nested%entry 20
for name in restarted inlined restarted_twice before_signal abandoned redirected; do
	check_row load_$name%entry 10
done

are_own_kprobes_disabled() {
	! grep -E 'restore_altstack|force_sig_fault' /sys/kernel/debug/kprobes/list | grep -qv DISABLED
}
check "the module's own kprobes are disabled without a session" wait_until are_own_kprobes_disabled
finish
