#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Calls in Debian's python3.11d and stripped libsqlite3 are as many as gdb's breakpoints count.
# packages: gdb python3-dbg sqlite3
# shellcheck disable=SC2016,SC2086

. "$(dirname "$0")/../../harness/tap.sh"

python='PyDict_SetItem PyList_Append PyLong_FromString PyErr_SetObject PyFloat_FromDouble'
python=$python' PyImport_ImportModuleLevelObject _PyEval_EvalFrameDefault builtin_sorted list_sort_impl'
python=$python' long_to_decimal_string gen_iternext _PyPegen_run_parser'
python=$python' PyList_Sort long_mul PyDict_Update set_add_key compiler_visit_expr'
sqlite='sqlite3_prepare_v2 sqlite3_step sqlite3_finalize sqlite3_column_text sqlite3_exec'
sqlite=$sqlite' sqlite3_malloc64 sqlite3_free sqlite3_stricmp sqlite3_mprintf sqlite3_value_int64'
sqlite=$sqlite' sqlite3BtreeInsert sqlite3RunParser'

cat >work.py <<'END'
def inverses(limit):
    for number in range(limit):
        try:
            yield 1 / (number % 7)
        except ZeroDivisionError:
            yield -1

print(sorted({str(n): int("%d" % n) for n in inverses(50)}), {n * n for n in range(9)})
END
cat >work.sql <<'END'
create table t as select value n, hex(value) word from generate_series(1, 50);
create index by_word on t (word);
select word, abs(n) from t where n % 7 = 0 order by word desc;
END
run_python='env -i PYTHONHASHSEED=0 /usr/bin/python3-dbg -S -B -P work.py'
run_sqlite='env -i HOME=/ /usr/bin/sqlite3 -init work.sql :memory: .quit'

# get_gdb_counts FUNCTIONS COMMAND...: a line of "function count" for each.
get_gdb_counts() {
	local functions="$1"

	shift
	{
		echo 'set breakpoint pending on'
		printf 'break -qualified %s\nignore $bpnum 1000000\n' $functions
		echo run
		echo 'info breakpoints'
	} >script
	gdb -q -nx -batch -iex 'set auto-load off' -iex 'set debuginfod enabled off' -x script \
		--args "$@" 2>&1 </dev/null |
		awk -v names="$functions" 'BEGIN { split(names, name) }
			$2 == "breakpoint" && $1 ~ /^[0-9]+$/ { number = $1 }
			/already hit/ { print name[number], $4 }' | sort
}

# compare_counts NAME FUNCTIONS COMMAND...
compare_counts() {
	local name="$1"

	shift
	get_gdb_counts "$@" >expected
	note "$(xargs <expected)"
	is "$name: gdb sees each function" "$(wc -l <expected)" "$(echo $1 | wc -w)"
	is "$name: the counts agree" \
		"$(jq -r '.probes[] | "\(.name) \(.hits)"' "share/$name.json" | sort)" "$(cat expected)"
	json_is "$name: each call was measured" \
		"share/$name.json" '.probes | all(.hits == .measured)' true
}

mkdir share
stat='probestat stat -e page-faults --json -o $GUEST/share'
check 'Python and SQLite are measured in a guest' \
	"$SOURCE/selftests/vm/run" --host-root --share share -- sh -c "
	$stat/python.json -x python3.11d $python -- $run_python &&
	$stat/sqlite.json -x libsqlite3 $sqlite -- $run_sqlite"
compare_counts python "$python" $run_python
compare_counts sqlite "$sqlite" $run_sqlite
finish
