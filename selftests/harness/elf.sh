# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# For tests that read the machine's own binaries.

get_host_libc() {
	realpath "$(gcc -print-file-name=libc.so.6)"
}

# get_build_id FILE
get_build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# get_debug_file FILE: where a distribution installs its debug information.
get_debug_file() {
	get_build_id "$1" | sed -E 's|(..)(.*)|/usr/lib/debug/.build-id/\1/\2.debug|'
}
