#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# in-debian.sh packages|source: what a user does on a clean Debian system.

# shellcheck source=selftests/harness/tap.sh
. /mnt/tap.sh

export DEBIAN_FRONTEND=noninteractive

install_packages() {
	prefix=/usr
	check 'apt installs the packages' apt-get install -y --no-install-recommends \
		/mnt/probestat_*.deb /mnt/probestat-dkms_*.deb
	like 'DKMS has built the module' "$(dkms status probestat)" "$(uname -r).*: installed"
}

install_source() {
	prefix=/usr/local
	check 'make install succeeds' make -C /root/probestat install
	like 'the helper was built by GCC 16 or later' \
		"$(readelf -p .comment "$prefix/bin/probestat")" 'GCC: .* (1[6-9]|[2-9][0-9])\.'
}

"install_$1"
for file in include/probestat.h share/man/man1/probestat.1 share/bash-completion/completions/probestat; do
	check "$file is installed" ls "$prefix/$file"*
done
check 'modprobe finds the module' modprobe probestat

# With these options dd calls read() once for each byte.
run probestat stat --json -o - -e page-faults -x libc read -- \
	dd if=/dev/zero of=/dev/null bs=1 count=100 status=none
is 'probestat counts calls in libc' "$(echo "$out" | tr -d ' \n' | grep -o '"measured":[0-9]*')" '"measured":100'
check 'rmmod unloads the module' rmmod probestat

if [ "$1" = packages ]; then
	check 'apt removes the packages' apt-get purge -y probestat probestat-dkms
	is 'purging the packages removes the module' "$(find /lib/modules -name 'probestat*')" ''
fi
finish
