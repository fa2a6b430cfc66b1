# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Packages of any Debian suite and architecture, unpacked into the cache. The apt state is private
# but the mirror and the keyring are the machine's, which is left unchanged.

# The suite that guests take their programs and libraries from.
host_suite() {
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# mirror LABEL: where this machine gets the archive "Debian" or "Debian-Security" from.
mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | head -n 1
}

apt_sources() {
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]' suite=$1 security

	[[ $(mirror Debian) ]] || locked packages install_packages debian-archive-keyring
	[[ $(mirror Debian) ]] || die "apt knows no Debian mirror on this machine"
	echo "deb $key $(mirror Debian) ${suite%-backports} main"
	security=$(mirror Debian-Security)
	if [[ $suite == *-backports ]]; then
		echo "deb $key $(mirror Debian) $suite main"
	elif [[ $security && $suite == bookworm ]]; then
		echo "deb $key $security $suite-security main"
	fi
}

# Point releases vanish from the mirror, so lists older than a day are fetched again.
apt_refresh() {
	local suite=$1 deb_arch=$2 state=$3

	[[ $(find "$state/updated" -mtime -1 2>/dev/null) ]] && return
	say "reading Debian's package lists ($suite, $deb_arch)"
	mkdir -p "$state"/{lists/partial,cache/archives/partial,empty}
	: >"$state/status"
	apt_sources "$suite" >"$state/sources.list"
	cat >"$state/apt.conf" <<-EOF
		Dir::State "$state";
		Dir::State::status "$state/status";
		Dir::Cache "$state/cache";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Etc::sourcelist "$state/sources.list";
		Dir::Etc::sourceparts "$state/empty";
		Dir::Etc::preferencesparts "$state/empty";
		#clear APT::Architectures;
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
		APT::Architecture "$deb_arch";
		APT::Architectures { "$deb_arch"; };
		APT::Default-Release "$([[ $suite == *-backports ]] && echo "$suite")";
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
	EOF
	logged "$state/update.log" apt-get -c "$state/apt.conf" update --error-on=any
	touch "$state/updated"
}

# private_apt SUITE ARCH apt-get|apt-cache ARG...
private_apt() {
	local state=$CACHE/apt/$1-$2

	locked "apt-$1-$2" apt_refresh "$1" "$2" "$state"
	"$3" -c "$state/apt.conf" "${@:4}"
}

# newest_package SUITE ARCH REGEX
newest_package() {
	private_apt "$1" "$2" apt-cache pkgnames | grep -Ex "$3" | sort -V | tail -n 1 | grep . ||
		die "Debian $1 ($2) has no package that matches $3"
}

# with_dependencies SUITE ARCH PACKAGE...: all that installing them on an empty system would take.
with_dependencies() {
	private_apt "$1" "$2" apt-get install --simulate "${@:3}" | awk '$1 == "Inst" { print $2 }'
}

# unpack_packages SUITE ARCH DIR PACKAGE...
unpack_packages() {
	local dir=$3 debs deb

	say "fetching from $1 ($2): ${*:4}"
	mkdir -p "$dir"
	debs=$(mktemp -d "$dir/debs.XXXXXX")
	(cd "$debs" && private_apt "$1" "$2" apt-get download -qq "${@:4}" >&2) ||
		die "cannot download ${*:4}"
	for deb in "$debs"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$dir"
	done
	rm -r "$debs"
}

# Programs of another suite need that suite's C library: point them at the unpacked one.
relocate_programs() {
	local root=$1 libs=$1/usr/lib/x86_64-linux-gnu:$1/lib/x86_64-linux-gnu file loader

	need patchelf
	loader=$(find "$root" -type f \( -name 'ld-linux-x86-64.so.2' -o -name 'ld-2.*.so' \))
	while read -r file; do
		patchelf --print-interpreter "$file" &>/dev/null || continue
		patchelf --force-rpath --set-rpath "$libs" "$file"
		patchelf --set-interpreter "$loader" "$file"
	done < <(find "$root/usr" -type f -executable \
		-regex "$root/usr/\(bin\|lib[a-z]*/gcc[^/]*\|lib/linux-kbuild-[^/]*\)/.*")
}
