# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Gathers all that a benchmark runs into the directory $stage, which the target sees as $at. The
# peers and the measured libraries come from Debian sid, with its C library.

PEER_PACKAGES=(bpftrace libbpf-dev linux-perf systemtap-runtime libavahi-client3)
REAL_LIBRARIES=(libsqlite3.so.0 libxml2.so.16 libexpat.so.1 libdw.so.1 libelf.so.1 libzstd.so.1
	liblzma.so.5 libjson-c.so.5 libnghttp2.so.14 libpcre2-8.so.0)

fetch_peers() {
	local root=$CACHE/peers/$1

	[[ -e $root/complete ]] && return
	# SystemTap's translator runs here, and needs none of the services that it depends on.
	# shellcheck disable=SC2046
	unpack_packages sid "$1" "$root" $(with_dependencies sid "$1" "${PEER_PACKAGES[@]}") \
		systemtap systemtap-common
	touch "$root/complete"
}

is_selected() {
	[[ " $tools ${parts[*]} " == *" $1 "* ]]
}

stage_library() {
	local file

	[[ -e $stage/lib/$1 ]] && return
	file=$(find "$peers/usr/lib/$triplet" -name "$1" -print -quit)
	cp -lL "$file" "$stage/lib/$1"
	stage_needs "$file"
}

stage_needs() {
	local library

	for library in $(patchelf --print-needed "$1"); do
		stage_library "$library"
	done
}

stage_program() {
	local file=$stage/${1##*/} loader

	[[ $1 == "$file" ]] || cp "$1" "$file"
	loader=$(basename "$(patchelf --print-interpreter "$file")")
	stage_library "$loader"
	stage_needs "$file"
	patchelf --set-interpreter "$at/lib/$loader" "$file"
	patchelf --force-rpath --set-rpath "$at/lib" "$file"
}

compile() {
	"$triplet-gcc" -O2 -g -Wall -D_GNU_SOURCE "$@"
}

# link_program NAME ARG...: one that starts with sid's C library.
link_program() {
	local loader

	loader=$(basename "$peers/usr/lib/$triplet"/ld-linux*)
	stage_library "$loader"
	compile -o "$stage/$1" "${@:2}" -Wl,--dynamic-linker="$at/lib/$loader" \
		-Wl,--disable-new-dtags,-rpath="$at/lib",--allow-shlib-undefined
	stage_needs "$stage/$1"
}

stage_calls() {
	local plain=-fcf-protection=none guarded=-fcf-protection=full library

	[[ $arch == x86_64 ]] || plain=-mbranch-protection=none guarded=-mbranch-protection=standard
	compile -c -o "$scratch/plain.o" "$BENCH/shapes.c" -DSUFFIX= $plain
	compile -c -o "$scratch/guarded.o" "$BENCH/shapes.c" -DSUFFIX=_cf $guarded
	compile -g0 -shared -o "$stage/lib/libmany.so" -Wl,-soname=libmany.so "$BENCH/many.S"
	link_program calls "$BENCH/calls.c" "$scratch"/{plain,guarded}.o -rdynamic -pthread
	link_program stopwatch "$BENCH/stopwatch.c"
	printf "$at/calls:%s\n" {leaf,push,frame}{,_cf} >"$stage/shapes"
	echo "$at/calls:push" >"$stage/one"
	for library in "${REAL_LIBRARIES[@]}"; do
		stage_library "$library"
		echo "$at/lib/$library"
	done >"$stage/libraries"
}

# The order is random but repeats. The target keeps the first 50 that it can call blindly.
stage_real() {
	local library

	for library in "${REAL_LIBRARIES[@]}"; do
		readelf --dyn-syms -W "$stage/lib/$library" | awk -v file="$library" '
			$4 == "FUNC" && $(NF - 1) ~ /^[0-9]+$/ { sub(/@.*/, "", $NF); print file ":" $NF }'
	done | sort | uniq -u | sort -R --random-source=<(yes) |
		sed "s|^|$at/lib/|" >"$stage/candidates"
	remember real on_target --bare -- sh -c './calls pick 50 <candidates | sort'
	cp "$kept/real" "$stage"
}

# remember NAME COMMAND...: keep the output of COMMAND as $kept/NAME.
remember() {
	[[ -s $kept/$1 ]] || { "${@:2}" >"$scratch/$1" && mv "$scratch/$1" "$kept"; }
}

stage_libbpf() {
	local include=$peers/usr/include counters

	ln -sfn "$include/bpf" "$scratch/bpf"
	for counters in 1 4; do
		clang-22 -target bpf -O2 -g -I"$include" -I"$include/$triplet" -DNR_COUNTERS=$counters \
			-c -o "$stage/peer-$counters.bpf.o" "$BENCH/peer.bpf.c"
	done
	ln -sfn "$include/linux" "$scratch/linux"
	link_program peer -I"$scratch" "$BENCH/peer.c" "$peers/usr/lib/$triplet/libbpf.so.1"
}

stap_script() {
	awk -F: -v program="$at/calls" '
		BEGIN {
			print "global start, cost"
			print "probe perf.sw.task_clock.process(\"" program "\").counter(\"c\") {}"
		}
		{
			point = "probe process(\"" $1 "\").function(\"" $2 "\")"
			print point " { start[tid()] = @perf(\"c\") }"
			print point ".return { cost[" NR "] <<< @perf(\"c\") - start[tid()] }"
		}
		END { print "probe end { foreach (n in cost) println(@avg(cost[n])) }" }' "$1"
}

# Prints the module.
compile_stap() {
	local root=$CACHE/peers/$host_arch sysroot=$scratch/sysroot libraries release

	libraries=$root/usr/lib/$(gcc -print-multiarch)
	release=$(cut -d'"' -f2 "$kernel/build/include/generated/utsrelease.h")
	install -D "$stage/calls" "$sysroot$at/calls"
	# Debian's System.map is a stub, and SystemTap then refuses return probes.
	mkdir "$sysroot/boot"
	on_target --bare -- cat /proc/kallsyms >"$sysroot/boot/System.map-$release"
	stap_script "$stage/shapes" >"$scratch/shapes.stp"
	say "compiling SystemTap's module"
	(cd "$scratch" && SYSTEMTAP_DIR=$scratch logged "$kept/stap.log" \
		"$libraries"/ld-linux* --library-path "$libraries" "$root/usr/bin/stap" \
		-p4 -m shapes -r "$(realpath "$kernel/build")" --sysroot="$sysroot/" \
		-a "$arch" -B CROSS_COMPILE="$triplet-" -R "$root/usr/share/systemtap/runtime" \
		-I "$root/usr/share/systemtap/tapset" shapes.stp) && cat "$scratch/shapes.ko"
}

# If SystemTap does not know the kernel, the other tools still run.
stage_stap() {
	local module

	stage_program "$peers/usr/bin/staprun"
	stage_program "$peers/usr/lib/systemtap/stapio"
	module=stap-$(cat "$stage/calls" "$kernel/build/Module.symvers" | cksum | cut -d' ' -f1)
	! remember "$module" compile_stap || cp "$kept/$module" "$stage/shapes.ko"
}

stage_python() {
	local python

	python=$(realpath "$peers/usr/bin/python3")
	stage_program "$python"
	mv "$stage/${python##*/}" "$stage/python"
	mkdir "$stage/lib/${python##*/}"
	cp -r "$peers/usr/lib/${python##*/}"/{encodings,linecache.py} "$stage/lib/${python##*/}"
}

build_decoder() {
	mkdir -p "$scratch"/empty/linux
	touch "$scratch"/empty/linux/{bitops,cpufeature,ptrace}.h
	gcc -O2 -I"$scratch/empty" -I"$TOP"/{module,uapi,helper} -o "$scratch/traps" \
		-DDECODER="\"arch/${arch%_64}/decode.c\"" "$BENCH/traps.c"
}

stage_everything() {
	host_arch=$(dpkg --print-architecture)
	peers=$CACHE/peers/$deb_arch kept=$OUT/bench-${name//\//_}
	need "${toolchain[@]}" clang-22 patchelf
	locked peers fetch_peers "$deb_arch"
	locked peers fetch_peers "$host_arch"

	stage=$kept/bench scratch=$kept/scratch at=/work/bench
	[[ $native ]] && at=$stage
	rm -rf "$stage" "$scratch"
	mkdir -p "$stage/lib" "$scratch"
	cp "$BENCH/measure" "$stage"
	stage_calls
	! is_selected real || stage_real
	! is_selected stap || stage_stap
	! is_selected libbpf || stage_libbpf
	! is_selected python || stage_python
	! is_selected perf || stage_program "$peers/usr/bin/perf"
	! is_selected bpftrace || stage_program "$peers/usr/bin/bpftrace"
}
