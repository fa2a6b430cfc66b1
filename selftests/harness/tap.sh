# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034
# TAP for tests in shell. A test starts in an empty directory of its own, and ends with `finish`.

TESTS=$(cd "$(dirname "$0")/../.." && pwd)
PROGRAMS=${PROGRAMS:-$TESTS/programs}

tap_count=0
tap_failures=0
tap_dir=$(mktemp -d)
trap 'rm -rf "$tap_dir"' EXIT
mkdir "$tap_dir/work"
: >"$tap_dir/timeouts"
cd "$tap_dir/work" || exit
echo 'TAP version 13'

# note TEXT...
note() {
	printf '%s\n' "$@" | sed 's/^/# /'
}

# pass NAME
pass() {
	tap_count=$((tap_count + 1))
	printf 'ok %d %s\n' $tap_count "$1"
}

# fail NAME [DETAIL]...
fail() {
	tap_count=$((tap_count + 1))
	tap_failures=$((tap_failures + 1))
	printf 'not ok %d %s\n' $tap_count "$1"
	shift
	[ $# = 0 ] || note "$@"
	[ -s "$tap_dir/err" ] && note 'stderr of the last run:' "$(head -n 20 "$tap_dir/err")"
	return 1
}

# run COMMAND...: sets $status, $out and $err.
run() {
	"$@" >"$tap_dir/out" 2>"$tap_dir/err"
	status=$?
	out=$(cat "$tap_dir/out")
	err=$(cat "$tap_dir/err")
}

# check NAME COMMAND...: COMMAND succeeds.
check() {
	local name="$1"

	shift
	if "$@" >"$tap_dir/check" 2>&1; then
		pass "$name"
	else
		fail "$name" "failed: $*" "$(head -n 20 "$tap_dir/check")"
	fi
}

# is NAME GOT EXPECTED
is() {
	if [ "$2" = "$3" ]; then
		pass "$1"
	else
		fail "$1" "     got: $2" "expected: $3"
	fi
}

# like NAME TEXT REGEX: a line of TEXT matches the extended regular expression.
like() {
	if printf '%s\n' "$2" | grep -Eq -- "$3"; then
		pass "$1"
	else
		fail "$1" "     got: $2" "expected: /$3/"
	fi
}

# json_is NAME FILE FILTER EXPECTED: what `jq -cr FILTER` prints.
json_is() {
	is "$1" "$(jq -cr "$3" "$2" 2>&1)" "$4" || note "filter: $3" "$(head -c 2000 "$2")"
}

# refuses NAME REGEX COMMAND...: probestat's own failure, with a message that matches.
refuses() {
	local name="$1" message="$2"

	shift 2
	run "$@"
	like "refused: $name" "status $status: $(printf %s "$err" | tr '\n' ' ')" \
		"^status 125: .*($message)"
}

# wait_until COMMAND...: polls until COMMAND succeeds, for at least WAIT_SECONDS. A timeout is
# recorded in a file, so `finish` fails the test even if the caller is a subshell or ignores it.
wait_until() {
	local attempt_count=$((10 * ${WAIT_SECONDS:-60}))

	until "$@" >/dev/null 2>&1; do
		attempt_count=$((attempt_count - 1))
		if [ $attempt_count -le 0 ]; then
			printf '%s\n' "$(printf %s "$*" | tr '\n' ' ')" >>"$tap_dir/timeouts"
			note "timeout: $*" >&2
			return 1
		fi
		sleep 0.1
	done
}

# load_module MODULE: the guest's copy, or else the one that is installed.
load_module() {
	if [ "${GUEST-}" ]; then
		insmod "$GUEST/$1.ko"
	else
		modprobe "$1"
	fi
}

finish() {
	local command

	while read -r command; do
		fail "wait_until ends before its timeout: $command"
	done <"$tap_dir/timeouts"
	echo "1..$tap_count"
	exit $((tap_failures > 0))
}
