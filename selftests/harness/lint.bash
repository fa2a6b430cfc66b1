# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the linters in lint/. FILES limits them to some paths; FIX=1 lets clang-format rewrite.

# shellcheck source=selftests/vm/lib/all.sh
. "$(dirname "${BASH_SOURCE[0]}")/../vm/lib/all.sh"
set +e
# shellcheck source=selftests/harness/tap.sh
. "$TOP/selftests/harness/tap.sh"
cd "$TOP" || exit

# sources REGEX: the files of the project whose paths match.
sources() {
	# shellcheck disable=SC2086
	find ${FILES:-.} -name .git -prune -o -name build -prune -o -type f ! -name '*.mod.c' -print |
		sed 's|^\./||' | grep -E "$1" | sort
}

# print_source FILE: the text on which a linter's result for FILE depends. A linter may redefine it.
print_source() {
	cat "$1"
}

# each_file NAME INPUTS COMMAND...: one check, that `COMMAND FILE` passes for each file on stdin.
# A pass is remembered until the file's source, the linter or one of the files INPUTS changes.
each_file() {
	local passed=$CACHE/lint/${1%% *} inputs sum file problems='' output

	# shellcheck disable=SC2086
	inputs=$({ echo "${*:3}" && cat "selftests/lint/${0##*/}" $2; } | md5sum)
	mkdir -p "$passed"
	while read -r file; do
		sum=$({ echo "$inputs $file" && print_source "$file"; } | md5sum)
		sum=$passed/${sum%% *}
		[[ -e $sum ]] && continue
		if output=$("${@:3}" "$file" 2>&1 </dev/null); then
			: >"$sum"
		else
			problems+=$output$'\n'
		fi
	done
	if [[ $problems ]]; then
		fail "$1" "$problems"
	else
		pass "$1"
	fi
}

# check_build NAME INPUTS COMMAND...: `check`, with a pass remembered as by each_file.
check_build() {
	local sum

	# shellcheck disable=SC2086
	sum=$({ echo "$1" && md5sum "selftests/lint/${0##*/}" $2; } | md5sum)
	sum=$CACHE/lint/builds/${sum%% *}
	[[ -e $sum ]] && pass "$1" && return
	check "$1" "${@:3}" && install -D /dev/null "$sum"
}
