#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# No command overwrites one of its inputs, whatever name the output has.
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"

# check_input_protected NAME FILE COMMAND...: COMMAND is refused, and FILE stays as it is.
check_input_protected() {
	local name="$1" file="$2" before

	shift 2
	before=$(cksum <"$file")
	refuses "$name" 'would overwrite' "$@"
	is "$name: the input is intact" "$(cksum <"$file")" "$before"
}

cp "$SOURCE/selftests/fixtures/format-1.json" old.json
cp old.json new.json
ln old.json hard-link
ln -s new.json symbolic-link
check_input_protected 'report onto its input' old.json probestat report --html -o old.json old.json
check_input_protected 'report onto a hard link to its input' old.json probestat report -o hard-link old.json
check_input_protected 'report onto its standard input' old.json sh -c 'probestat report -o old.json - <old.json'
check_input_protected 'report appended to its input' old.json sh -c 'probestat report old.json >>old.json'
check_input_protected 'diff onto a symbolic link to NEW' new.json probestat diff -o symbolic-link old.json new.json

printf 'int main(void)\n{\n\treturn 0;\n}\n' >program.c
gcc -g -o program program.c
check_input_protected 'plan onto its program' program probestat plan -o program -x ./program main
check_input_protected 'list onto its program' program probestat list functions -o program -x ./program
check_input_protected 'list onto a source file' program.c probestat list lines -o program.c -x ./program main
check_input_protected 'a dry run onto its program' program probestat stat -n -o program main -- ./program

objcopy --only-keep-debug program program.debug
objcopy --strip-all --add-gnu-debuglink=program.debug program stripped
check_input_protected 'plan onto a debug file' program.debug probestat plan -o program.debug -x ./stripped main

printf '#!/bin/sh\n' >script
chmod +x script
check_input_protected 'record onto a script that it launches from the PATH' script \
	env PATH="$PWD:$PATH" probestat record -o script -- script
cp "$(command -v sleep)" sleeper
./sleeper 1000 &
check_input_protected 'record onto the executable of -p' sleeper probestat record -o sleeper -p $!
kill $!

cp "$SOURCE"/selftests/fixtures/board.samples saved.samples
check_input_protected 'annotate onto its samples' saved.samples probestat annotate -i saved.samples -o saved.samples
finish
