# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Find the shared libraries of a guest's programs without running them: they may be foreign.

# elf_needs FILE...: lines of FILE, ELF class, search path and one name that FILE needs.
elf_needs() {
	# With two files or more, readelf names each one.
	{ LC_ALL=C readelf -hldW /dev/null "$@" 2>/dev/null || true; } | awk -v OFS='\t' '
		function flush(i) { for (i = 0; i < n; i++) print file, class, path, need[i] }
		function value() { sub(/^[^[]*\[(Requesting[^:]*: )?/, ""); sub(/]$/, ""); return $0 }
		/^File: / { flush(); file = substr($0, 7); path = ":"; n = 0 }
		/^  Class:/ { class = $2 }
		/\(R(UN)?PATH\)/ { path = value() }
		/\(NEEDED\)|program interpreter/ { need[n++] = value() }
		END { flush() }'
}

# library_candidates GUEST_FILE HOST_FILE CLASS SEARCH_PATH NAME: fills $from and $to with the
# places on the host where the library may be, and where each would go in the guest.
library_candidates() {
	local name=$5 lib=/lib/$triplet dirs dir

	from=() to=()
	IFS=: read -ra dirs <<<"${4//\$\{ORIGIN\}/\$ORIGIN}"
	for dir in "${dirs[@]}"; do
		[[ $dir == [/$]* ]] || continue
		from+=("${dir/\$ORIGIN/${2%/*}}/$name")
		to+=("${dir/\$ORIGIN/${1%/*}}/$name")
	done
	if [[ $arch != x86_64 ]]; then
		dirs=("$runtime_libraries" "$sysroot"{,/usr}"$lib")
	elif [[ $3 == ELF32 ]]; then
		lib=/lib32 dirs=(/usr/lib32 /usr/lib/i386-linux-gnu)
	else
		dirs=("$runtime_libraries" {,/usr,"$sysroot"{,/usr}}"$lib" /usr/local/lib /usr/lib)
	fi
	for dir in "${dirs[@]}" "${2%/*}"; do
		from+=("$dir/${name##*/}")
		[[ $name == /* ]] && to+=("$name") || to+=("$lib/$name")
	done
}

# add_libraries ROOT: give ROOT the libraries of every ELF file in it. $origin maps a path in the
# guest to the host's file or directory that was copied there.
add_libraries() {
	local root=$1 files file class path name host copy i from to

	mapfile -t files < <(find "$root" -type f \( -executable -o -name '*.so*' \))
	while ((${#files[@]})); do
		local needs=$root.needs
		elf_needs "${files[@]}" >"$needs"
		files=()
		while IFS=$'\t' read -r file class path name; do
			file=${file#"$root"} host=$root$file
			for copy in "${!origin[@]}"; do
				[[ $file/ == "$copy"/* ]] && host=${origin[$copy]}${file#"$copy"}
			done
			library_candidates "$file" "$host" "$class" "$path" "$name"
			for i in "${!from[@]}"; do
				[[ -e $root${to[i]} ]] && break
				[[ -e ${from[i]} ]] || continue
				copy=$(realpath -ms "${to[i]}")
				install -D "${from[i]}" "$root$copy"
				[[ $path == : ]] || origin["$copy"]=${from[i]}
				files+=("$root$copy")
				break
			done
		done <"$needs"
	done
}
