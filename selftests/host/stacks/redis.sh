#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a running Redis, --slowest finds three slow commands among 100,000, with gdb's stack.
# It builds Debian's source of Redis once, for its DWARF.
# needs: long
# packages: gdb redis-tools
# shellcheck disable=SC2016,SC2153,SC2154
. "$(dirname "$0")/../../harness/tap.sh"
. "$SOURCE/selftests/guest/stacks/lib/gdb.sh"

# Prints the path of redis-server.
build_redis() (
	. "$SOURCE/selftests/vm/lib/all.sh"
	directory=$CACHE/redis

	if [[ ! -e $directory/redis-server ]]; then
		rm -rf "$directory"
		mkdir -p "$directory/lists/partial"
		cd "$directory" || exit
		apt_sources "$(host_suite)" | sed -n '1s/^deb /deb-src /p' >sources.list
		options=(-o "Dir::Etc::sourcelist=$PWD/sources.list" -o "Dir::State::lists=$PWD/lists"
			-o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
		logged log private_apt "$(host_suite)" amd64 apt-get "${options[@]}" update
		logged log private_apt "$(host_suite)" amd64 apt-get "${options[@]}" \
			source --download-only redis
		tar -xf redis_*.orig.tar.gz --strip-components=1
		logged log make -C src -j"$JOBS" redis-server MALLOC=libc USE_SYSTEMD=no
		mv src/redis-server .
	fi
	echo "$directory/redis-server"
)

server=$(build_redis)
mkdir share
cat >in-guest <<'END'
send() {
	./redis-cli -s /tmp/socket "$@"
}
./redis-server --port 0 --unixsocket /tmp/socket --save '' --enable-debug-command yes >/dev/null &
server=$!
until send ping 2>/dev/null; do sleep 1; done

probestat stat -e duration_time,off-cpu --slowest 3 -g --json -o "$GUEST/share/r.json" \
	'call name=c->cmd->declared_name:string' -p $server &
until grep -qs ' call on [1-9]' /sys/kernel/debug/probestat/*/probes; do
	send ping
	sleep 1
done
for seconds in 4 2 3; do
	./redis-benchmark -s /tmp/socket -q -c 1 -P 200 -n 33400 -t get >/dev/null
	send debug sleep $seconds
done
kill -INT $!
wait $!
kill $server
END
check 'the guest runs Redis' "$SOURCE/selftests/vm/run" --cpus 1 --share share --copy "$server" \
	--copy /usr/bin/redis-cli --copy /usr/bin/redis-benchmark --copy in-guest -- sh in-guest ||
	finish

# gdb needs no module, so it runs the same program here.
{ wait_until test -S socket && redis-cli -s socket debug sleep 0; } >/dev/null 2>&1 &
gdb -q -nx -batch -iex 'set auto-load off' -iex 'set print frame-arguments none' \
	-ex 'break *call' -ex run -ex backtrace \
	--args "$server" --port 0 --unixsocket socket --save '' --enable-debug-command yes \
	</dev/null 2>/dev/null | format_gdb_stacks >expected
wait

json_is 'over 100,000 commands are measured' share/r.json '.probes[0].measured > 100000' true
json_is 'the slowest calls are the slow commands' share/r.json '[.probes[0].slowest[].vars.name]' \
	'["debug","debug","debug"]'
json_is 'each slow command has its sleep as wall-clock and off-CPU seconds' share/r.json \
	'[.probes[0].slowest[].events[] / 1e9 | round]' '[4,4,3,3,2,2]'
json_is "the stack of each slow command equals gdb's" share/r.json \
	"[.probes[0].slowest[] | $stack_filter] | unique[]" "$(cat expected)"
finish
