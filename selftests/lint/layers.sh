#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A source file includes headers only from its own directory and from those in lower layers.

. "$(dirname "$0")/../harness/lint.bash"

# find_violations ROOT ORDER: prints each directory that ORDER lacks, and each include against it.
find_violations() {
	local root=$1 order=${2//$'\n'/ } index layers directory file header target
	local -A depths

	IFS='>' read -ra layers <<<"$order"
	for index in "${!layers[@]}"; do
		for directory in ${layers[index]}; do
			depths[$directory]=$index
		done
	done
	while read -r file; do
		directory=$(dirname "${file#"$root"/}")
		if [[ ! ${depths[$directory]-} ]]; then
			echo "$file: directory $directory is missing from the order in $0"
			continue
		fi
		while read -r header; do
			# The compiler looks beside the file first.  Headers outside ROOT have no layer.
			target=${file%/*}/$header
			[[ -e $target ]] || target=$root/$header
			[[ -e $target ]] || continue
			[[ $target != *..* ]] || target=$(realpath --relative-to=. "$target")
			[[ $target == "$root"/* ]] || continue
			target=./${target#"$root"/}
			target=${target%/*}
			target=${target#./}
			[[ $target == "$directory" ]] ||
				((${depths[$target]:--1} > ${depths[$directory]})) ||
				echo "$file: includes $header, but $target is not below $directory"
		done < <(sed -n 's/^#[[:space:]]*include "\([^"]*\)".*/\1/p' "$file")
	done < <(FILES=$root sources '\.[ch]$')
}

# check_layers ROOT ORDER: ORDER lists the directories of ROOT from the top layer down, with ">"
# between layers.  Directories in one layer must not include each other.  "." is ROOT itself.
check_layers() {
	local name="includes in $1/ follow the order of its layers" violations

	violations=$(find_violations "$@" 2>&1)
	if [[ $violations ]]; then
		fail "$name" "$violations"
	else
		pass "$name"
	fi
}

check_layers helper '. > cmd/host > cmd >
	host/annotate host/report_reader > host/resolve > host/placement host/variables >
	host/cfg > host/dwarf > host/elf host/arch host/events >
	runtime/report runtime/sampling > runtime/stack > runtime/session >
	runtime/events runtime/kernel >
	runtime/expression > runtime/plan > runtime/arch > lib'
check_layers module '. tests > interface > session > handler > uprobe > counter > task > types >
	lib > compat > arch > arch/x86 arch/arm64 arch/arm > arch/generic'

is 'only runtime/arch/native.h tests which CPU the helper runs on' \
	"$(grep -rlE '__(x86_64|i386|aarch64|arm)__' --include='*.[ch]' helper)" \
	helper/runtime/arch/native.h
finish
