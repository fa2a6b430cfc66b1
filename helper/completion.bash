# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for probestat. The words come from its own help and lists.

# _probestat_offer WORDS: completes the last item of the comma-separated list at the cursor.
_probestat_offer() {
	local item=${current##*,} shown=${COMP_WORDS[COMP_CWORD]} word

	# The shell takes a colon for the end of a word, and replaces only what follows it.
	[[ $shown = : ]] && shown=
	# Not compgen -W, which would expand names that come from a binary.
	while read -r word _; do
		[[ $word = "$item"* ]] || continue
		word=${current%"$item"}$word
		COMPREPLY+=("${word:${#current}-${#shown}}")
	done <<<"$1"
}

_probestat_words() {
	_probestat_offer "$(printf '%s\n' "$@")"
}

_probestat() {
	local words current previous probestat command code=() i

	read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
	[[ ${COMP_LINE:COMP_POINT-1:1} = ' ' ]] && words+=('')
	probestat=${words[0]} command=${words[1]} current=${words[-1]} previous=${words[-2]}
	COMPREPLY=()

	if ((${#words[@]} == 2)); then
		_probestat_offer "$("$probestat" --help | sed -n '/^COMMAND/,/^$/s/^  //p')"
		return
	fi
	for ((i = 2; i < ${#words[@]} - 1; i++)); do
		case ${words[i]} in
		-x | --exec | -k | --vmlinux) code=("${words[@]:i:2}") ;;
		--kernel) code=(--kernel) ;;
		--)
			[[ $previous = -- ]] && mapfile -t COMPREPLY < <(compgen -c -- "$current")
			return
			;;
		esac
	done

	# Where nothing is offered, the shell completes file names.
	case $previous:$command:$current in
	-e:* | --event:* | --cpu-event:*) _probestat_offer "$("$probestat" list events)" ;;
	--by:*) _probestat_words tid pid cpu caller ;;
	-D:* | --delay:*) _probestat_words 10 100 1000 10000 ;;
	-r:* | --repeat:* | --warmup:*) _probestat_words 1 3 10 30 ;;
	-G:* | --cgroup:*) _probestat_offer "$(sed -n 's/^0:://p' /proc/[0-9]*/cgroup | sort -u)" ;;
	-C:* | --cpu:*) _probestat_offer "$(sed -n 's/^cpu\([0-9]\)/\1/p' /proc/stat)" ;;
	--slowest:*) _probestat_words 1 5 10 100 ;;
	--stack-size:*) _probestat_words 8K 64K 1M ;;
	--percent-limit:*) _probestat_words 0 0.1 1 5 ;;
	--timeout:*) _probestat_words 100 1000 10000 ;;
	--compare:*) _probestat_words mean total self p50 p99 max calls ;;
	-M:* | --metric:*) _probestat_words ipc branch-misses_percent cache-misses_percent ;;
	--debug:*) _probestat_words perf-event-open ;;
	--user:*) _probestat_offer "$(compgen -u)" ;;
	-p:* | --pid:* | -t:* | --tid:*) _probestat_offer "$(cd /proc && compgen -G '[0-9]*')" ;;
	-[xkoi]:* | --exec:* | --vmlinux:* | --output:* | --input:* | --plan:* | --sysroot:*) ;;
	*:"$command":-*)
		_probestat_offer "$("$probestat" "$command" --help | grep -oE -- '--[a-z][a-z-]+')"
		;;
	list:list:*) _probestat_words functions lines vars markers events sessions ;;
	*:stop:*) _probestat_offer "$("$probestat" list sessions | tail -n +2)" ;;
	*:stat:* | *:trace:* | *:start:* | *:plan:* | *:list:*)
		((${#code[@]})) && _probestat_offer "$("$probestat" list functions "${code[@]}" "$current*")"
		;;
	esac 2>/dev/null
}

complete -o default -F _probestat probestat
