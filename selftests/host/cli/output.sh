#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# -o: every failed write is an error, and only a whole result replaces a file.
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"

saved=$SOURCE/selftests/fixtures/format-1.json
expected=$(probestat report "$saved")

echo previous >old
chmod 640 old
refuses 'a run that fails' 'No such file' probestat report -o old absent.json
# The limit cuts gcov's files short too, so those go elsewhere.
refuses 'a write that fails half way' 'cannot write old: File too large' env GCOV_PREFIX=../cut \
	sh -c 'ulimit -f 1; exec probestat report --html -o old "$1"' - "$saved"
is 'failed runs leave the output file unchanged, and no temporary file' \
	"$(cat old) $(ls -A)" 'previous old'
probestat report -o old "$saved"
is 'a result replaces the file, and keeps its mode' "$(stat -c %a old)$(cat old)" "640$expected"
(umask 027 && probestat report -o new "$saved")
is 'a new file obeys the umask' "$(stat -c %a new)" 640

mkdir dir
ln -s ../target dir/link
for state in absent present; do
	probestat report -o dir/link "$saved"
	is "-o writes through a link to a file that is $state" \
		"$(readlink dir/link)$(cat target)" "../target$expected"
	echo stale >target
done

mkfifo fifo
cat fifo >piped &
probestat report -o fifo "$saved"
wait
is '-o writes into a FIFO' "$(stat -c %F fifo)$(cat piped)" "fifo$expected"
run probestat report -o /dev/null "$saved"
is '-o does not replace /dev/null' "$status $(stat -c %F /dev/null)" '0 character special file'
echo first >log
probestat report -o /dev/stdout "$saved" >>log
is '/dev/stdout appends where the shell does' "$(cat log)" "first
$expected"

refuses 'a full disk' 'cannot write /dev/full: No space left' probestat report -o /dev/full "$saved"
refuses 'a full standard output' 'standard output: No space left' \
	sh -c 'probestat diff "$1" "$1" >/dev/full' - "$saved"
refuses 'a closed pipe' 'Broken pipe' \
	sh -c 'exec 3<>fifo >fifo 3<&-; exec probestat report "$1"' - "$saved"
refuses 'a missing directory' \
	'cannot write absent/x.*No such file' probestat report -o absent/x "$saved"
refuses 'a directory' 'cannot write dir: Is a directory' probestat report -o dir "$saved"
finish
