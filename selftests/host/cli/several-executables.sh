#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Targets that run different executables need -x, since a probe is resolved in one file.
. "$(dirname "$0")/../../harness/tap.sh"

# The targets are two helpers that wait for input, and this shell.  Opening a FIFO for writing
# returns once its reader has opened it, and so after that reader's exec.
mkfifo first.fifo second.fifo
probestat report first.fifo 2>/dev/null &
first=$!
probestat report second.fifo 2>/dev/null &
second=$!
exec 7>first.fifo 8>second.fifo

message="$first and $$ run different executables.*-x /proc/$$/exe"
refuses '-p with different executables and no -x is refused' "$message" \
	probestat stat -n cmd_report -p "$first,$second,$$"
refuses '-t with different executables and no -x is refused' "$message" \
	probestat trace -n cmd_report -t "$first,$$"
refuses '-p and -t with different executables and no -x are refused' "$message" \
	probestat stat -n cmd_report -p "$first" -t $$
check '-p with one executable needs no -x' probestat stat -n cmd_report -p "$first,$second"
check '-p with different executables is accepted with -x /proc/PID/exe' \
	probestat stat -n -x "/proc/$first/exe" cmd_report -p "$$,$first"
check '-p with different executables is accepted with a probe in a named library' \
	probestat stat -n getpid@libc.so.6 -p "$first,$$"

mkdir copy
mkfifo third.fifo
cp "$(gcc -print-file-name=libc.so.6)" copy
LD_LIBRARY_PATH=$PWD/copy cat third.fifo &
third=$!
exec 9>third.fifo
refuses '-p with different files for one library name is refused' \
	"$third maps another libc.so.6 than $first.*-x /proc/$third/root$PWD/copy/libc.so.6" \
	probestat stat -n -x libc getpid -p "$first,$third"
refuses '-p with different files for one library name is refused beside the path of another file' \
	"$third maps another libc.so.6 than $first" \
	probestat stat -n -x "/proc/$first/exe" cmd_report -x libc getpid -p "$first,$third"
check '-p with different files for one library is accepted with their paths' \
	probestat stat -n -x libc getpid -x "$PWD/copy/libc.so.6" getpid -p "$first,$third"

exec 7>&- 8>&- 9>&-
wait
finish
