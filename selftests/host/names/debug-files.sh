#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Which file is meant, and where its debug information is found.
# needs: cross
# packages: llvm-22
# shellcheck disable=SC2154
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/elf.sh"
. "$TESTS/harness/names.sh"

unset DEBUGINFOD_URLS
twin=$(get_address "$PROGRAMS/copies-Os" twin)
pass=copies.c:$(get_marked_line pass)

# check_symbols NAME ARGUMENT...: a static function is where the symbols of the unstripped file
# have it.
check_symbols() {
	local name="$1"

	shift
	plan_sites "$@" twin%entry
	like "symbols are found: $name" "$status $(get_entries) " "^0 .*$twin "
}

check_refused() {
	local name="$1" message="$2"

	shift 2
	refuses "$name" "$message" probestat plan --dry-run "$@"
}

cp "$PROGRAMS/copies-linked" prog
debug=$PROGRAMS/copies-linked.debug
id=$(get_build_id prog)
check_refused 'no debug file' 'no function twin.*-dbgsym' -x prog twin
check_refused 'a line without a debug file' 'cannot find source lines.*--sysroot' -x prog "$pass"
check_refused 'the debug file itself' 'only debug information' -x "$debug" twin

objcopy --only-keep-debug "$PROGRAMS/copies-O0" copies-linked.debug
check_refused 'a debug file of another build' "copies-linked.debug is from another build.*$id" -x prog twin
rm copies-linked.debug
mkdir .debug
cp "$debug" .debug
check_symbols debuglink -x prog
rm -r .debug

by_id=root$(get_debug_file prog)
install -D prog root/opt/prog
install -D "$debug" "$by_id"
check_symbols 'build-id under --sysroot' --sysroot root -x /opt/prog
check_symbols 'build-id under --sysroot, for a program outside it' --sysroot root -x ./prog
rm "$by_id"
install -D "$debug" root/usr/lib/debug/opt/copies-linked.debug
check_symbols 'debuglink under --sysroot' --sysroot root -x /opt/prog

install -D "$debug" "server/buildid/$id/debuginfo"
export DEBUGINFOD_URLS="file://$PWD/server" DEBUGINFOD_CACHE_PATH="$PWD/cache"
check_symbols debuginfod -x prog
unset DEBUGINFOD_URLS

objcopy --strip-debug "$debug" mini
xz mini
objcopy --add-section .gnu_debugdata=mini.xz prog with-mini
check_symbols MiniDebugInfo -x with-mini

cp "$PROGRAMS/copies-dwz" .
check_refused 'a missing dwz file' 'copies-dwz.shared, which is missing' -x copies-dwz "$pass"
plan_sites -x copies-dwz work
like 'symbols resolve without the dwz file, with a warning' \
	"$status $err" '^0 .*inlined copies may be missed'
# The same length, so that the string table stays whole.
sed 's/copies-split-copies\.dwo/copies-split-absent.dwo/' "$PROGRAMS/copies-split" >copies-split
check_refused 'a missing .dwo file' 'copies-split-absent.dwo, which is missing' -x copies-split "$pass"
llvm-dwp-22 -o copies-split.dwp "$PROGRAMS"/copies-split-*.dwo
# Either outcome is right, but only for the libdw that is installed.
if [ "$(sed -n 's/^#define _ELFUTILS_VERSION\s//p' /usr/include/elfutils/version.h)" -ge 191 ]; then
	plan_sites -x "$PROGRAMS/copies-split" "$pass"
	unpackaged=$(get_entries)
	plan_sites -x copies-split "$pass"
	is 'lines resolve through a .dwp package' "$status $(get_entries)" "0 $unpackaged"
else
	check_refused 'a .dwp package' 'copies-split.dwp, which .*upgrade elfutils' -x copies-split "$pass"
fi
objcopy --compress-debug-sections=zstd "$PROGRAMS/copies" copies-zstd
if [ "$(sed -n 's/^#define _ELFUTILS_VERSION\s//p' /usr/include/elfutils/version.h)" -ge 189 ]; then
	check 'lines resolve with zstd compression' probestat plan -o plan -x copies-zstd "$pass"
else
	check_refused 'zstd compression' 'zstd, .*--decompress-debug-sections' -x copies-zstd "$pass"
fi

# check_planned_file NAME PATH ARGUMENT...: the plan is for the file at PATH on the target.
check_planned_file() {
	local name="$1" path="$2"

	shift 2
	rm -f plan
	run probestat plan -o plan "$@"
	check "the plan has the right file: $name" grep -qaF "${path:-no path was expected}" plan
}

libc=$(realpath "$(ldd "$PROGRAMS/copies" | awk '/libc.so/ { print $3 }')")
for name in libc libc.so.6 c; do
	check_planned_file "-x $name" "$libc" -x $name puts
done
caller=$PROGRAMS/copies-caller
check_planned_file RUNPATH "$(realpath "$PROGRAMS")/libcopies.so" -x "$caller" main -x libcopies work
install -D "$PROGRAMS/libcopies.so" first/libcopies.so
LD_LIBRARY_PATH=$PWD/first probestat plan -o plan -x "$caller" main -x libcopies work
check 'LD_LIBRARY_PATH comes before RUNPATH' grep -qaF /first/libcopies.so plan
# Only the RPATH of a library between the program and libcopies leads to it.
mkdir chain
link='gcc -Wl,--no-as-needed,--disable-new-dtags,-rpath-link=chain:first -Lchain -Lfirst'
$link -shared -o chain/libinner.so -lcopies
$link -shared -o chain/libouter.so -linner -Wl,-rpath="$PWD/chain:$PWD/first"
echo 'int main(void) { return 0; }' | $link -x c - -o chained -louter -Wl,-rpath="$PWD/chain"
check_planned_file 'an inherited RPATH' "$(realpath "$(ldd chained | awk '/libcopies/ { print $3 }')")" \
	-x chained main -x libcopies work

for level in 2 3 4; do
	install -D "$PROGRAMS/libcopies.so" first/glibc-hwcaps/x86-64-v$level/libcopies.so
done
export LD_LIBRARY_PATH="$PWD/first"
for masked in '' -AVX512F -AVX2 -SSE4_2; do
	export GLIBC_TUNABLES=glibc.cpu.hwcaps=$masked
	check_planned_file "glibc-hwcaps$masked, as ldd has it" \
		"$(realpath "$(ldd "$caller" | awk '/libcopies/ { print $3 }')")" \
		-x "$caller" main -x libcopies work
done
unset LD_LIBRARY_PATH GLIBC_TUNABLES

mkdir -p cached/etc cached/opt
cp "$PROGRAMS/libcopies.so" cached/opt
/sbin/ldconfig -r cached /opt
check_planned_file ld.so.cache /opt/libcopies.so --sysroot cached -x libcopies work
cp -r first/glibc-hwcaps cached/opt
/sbin/ldconfig -r cached /opt
check_refused 'glibc-hwcaps for a CPU that is not known' "x86-64-v4/libcopies.so depends on the target's CPU" \
	--sysroot cached -x libcopies work
check_refused 'no such library' 'no library, program or file called libnone' -x libnone work

# With -p, each name leads to the library that is mapped.
mkdir app
cp "$caller" "$PROGRAMS/libcopies.so" app
ln -s app/libcopies.so link.so
mkfifo go
app/copies-caller "$PWD/started" <go >/dev/null &
exec 3>go
wait_until test -e started
work=$(get_address app/libcopies.so work)
for name in ./app/libcopies.so ./link.so libcopies; do
	run probestat stat --dry-run -x $name work%entry -p $!
	is "-p and -x $name" "$(get_entries)" "$work"
done
run probestat stat --dry-run 'before_library..copies_run' -p $!
like 'a range into a library of the process' "$out$err" '^  end .* libcopies.so\+'
echo >&3
wait

# The link is absolute, and a library for another machine comes earlier in the search.
install -D "$PROGRAMS_arm64/copies-caller" board/usr/bin/caller
install -D "$PROGRAMS_arm64/libcopies.so" board/opt/libcopies.so.1.2
install -D "$PROGRAMS/libcopies.so" board/lib/libcopies.so
mkdir board/usr/lib
ln -s /opt/libcopies.so.1.2 board/usr/lib/libcopies.so
check_planned_file 'a library under --sysroot' /opt/libcopies.so.1.2 --sysroot board -x caller main \
	-x libcopies work
check 'the plan has no path of the host' sh -c '! grep -qa /board/ plan'

printf '#!/bin/sh\n' >script
: >empty
mkfifo fifo
head -c 2000 prog >truncated
echo 'int f(void) { return 0; }' | gcc -c -x c -o object.o -
# patch_copy NAME OFFSET BYTE: a copy of prog.
patch_copy() {
	cp prog "$1"
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
}
patch_copy riscv 18 '\0363'
patch_copy headless 56 '\0'
check_refused 'another architecture' 'is not for x86-64, arm64 or 32-bit Arm' -x riscv main
check_refused 'no segments' 'no program headers' -x headless main
check_refused script 'is a script' -x script main
check_refused 'empty file' 'not an ELF file' -x empty main
check_refused FIFO 'not a regular file' -x fifo main
check_refused directory 'not a regular file' -x ./board main
check_refused 'truncated file' 'is truncated' -x truncated main
check_refused 'object file' 'is not linked' -x object.o f
check_refused 'missing file' 'cannot open ./none' -x ./none main
check_refused 'missing sysroot' 'cannot use --sysroot' --sysroot none -x prog main
check_refused 'no file at all' '-x FILE' main
check_refused 'not a kernel' 'not a vmlinux' -k prog main
finish
