#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The kernel checks the type of each indirect call, so the other tests check the module's callbacks.
# needs: cfi
. "$(dirname "$0")/../../harness/tap.sh"

# The only warning that the run may have is this one, so it is kept off the console and the log.
console_level=$(cut -f 1 /proc/sys/kernel/printk)
is 'the kernel has reported no CFI failure so far' "$(dmesg | grep -c 'CFI failure')" 0
dmesg -n 1
echo CFI_FORWARD_PROTO >/sys/kernel/debug/provoke-crash/DIRECT
like 'a call with the wrong prototype is a CFI failure' "$(dmesg -c)" \
	'CFI failure at lkdtm_.*target: lkdtm_increment_int'
dmesg -n "$console_level"
like "the module's uprobe handler has a CFI type" "$(cat /proc/kallsyms)" \
	'__cfi_ps_handle_uprobe.*\[probestat\]'
finish
