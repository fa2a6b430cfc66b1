#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The guest runner gives a true verdict: every other test relies on it.

. "$(dirname "$0")/../../harness/tap.sh"

vm=$SOURCE/selftests/vm/run

# shellcheck disable=SC2016
run "$vm" --bare --copy /usr/bin/make -- \
	sh -c './make --version | head -c 4; printf "%s|" "$@"; echo err >&2; exit 7' sh "it's" 'a  b'
is 'stdout is clean, and a copied program has its libraries' "$out" "GNU it's|a  b|"
is 'stderr is clean' "$(printf '%s\n' "$err" | tail -n 1)" err
is "the status is the command's" "$status" 7

refuses 'a kernel warning fails the run' 'the kernel warned' \
	"$vm" --bare -- sh -c 'echo "WARNING: on purpose" >/dev/kmsg'
run "$vm" --bare --timeout 1 -- sleep 100
is 'a guest that hangs is stopped' "$status" 124
refuses 'an unknown kernel' 'no kernel.*x86_64-6.12' "$vm" --kernel x86_64-1.0 -- true
finish
