// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: interpret lua|sqlite LIBRARY
 *
 * Runs a script in that library with all memory already mapped, so that the kernel does no work for
 * it.  Prints the nanoseconds of the one call that runs the script.
 */
#include <dlfcn.h>
#include <err.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define HEAP_SIZE (8 << 20)
#define STACK_SIZE (256 << 10)

#define CALL(result, name, parameters) ((result(*) parameters)find_function(name))

static const char lua_script[] =
	"local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end "
	"local words, counts = {}, setmetatable({}, { __index = function() return 0 end }) "
	"for i = 1, 100 do words[i] = string.format('%d-%s', i * 7919 % 101, ('ab'):rep(i % 4)) end "
	"table.sort(words) "
	"for word in table.concat(words, ' '):upper():gmatch('%a+') do "
	"  counts[word] = counts[word] + 1 "
	"end "
	"local sum = 0 "
	"for value in coroutine.wrap(function() "
	"  for key, count in pairs(counts) do coroutine.yield(#key * math.floor(count / 2)) end "
	"end) do sum = sum + value end "
	"assert(fib(12) == 144 and sum > 0 and not pcall(error, 'expected')) "
	"collectgarbage()";

static const char sql_script[] =
	"create table item(id integer primary key, name text, weight real);"
	"create index by_name on item(name);"
	"with recursive n(i) as (values(1) union all select i + 1 from n where i < 60) "
	"insert into item select i, printf('item %d', i * 37 % 23), i / 3.0 from n;"
	"select name, count(*), avg(weight) from item group by name order by 3 desc limit 5;"
	"select count(*) from item a join item b using (name) where a.name like '%1%';"
	"update item set weight = weight * 2 where id % 5 = 0;"
	"delete from item where weight > 15;";

static void *library;

static void *find_function(const char *name)
{
	void *function = dlsym(library, name);

	if (!function)
		errx(1, "%s", dlerror());
	return function;
}

static long long get_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static __attribute__((noinline)) void map_all_memory(void)
{
	char stack[STACK_SIZE];
	void *volatile heap;

	explicit_bzero(stack, sizeof(stack));
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, 4 * HEAP_SIZE);
	heap = malloc(HEAP_SIZE);
	if (mlockall(MCL_CURRENT))
		err(1, "mlockall");
	free(heap);
	get_time_ns();
}

static long long run_lua(void)
{
	int (*call)(void *, int, int, int, long, void *) = find_function("lua_pcallk");
	void *state = CALL(void *, "luaL_newstate", (void))();
	long long start, end;

	CALL(void, "luaL_openlibs", (void *))(state);
	if (CALL(int, "luaL_loadstring", (void *, const char *))(state, lua_script))
		errx(1, "the Lua script does not compile");
	start = get_time_ns();
	if (call(state, 0, 0, 0, 0, NULL))
		errx(1, "the Lua script failed");
	end = get_time_ns();
	CALL(void, "lua_close", (void *))(state);
	return end - start;
}

static long long run_sqlite(void)
{
	int (*execute)(void *, const char *, void *, void *,
		       void *) = find_function("sqlite3_exec");
	long long start, end;
	void *database;

	if (CALL(int, "sqlite3_open", (const char *, void **))(":memory:", &database))
		errx(1, "sqlite3_open() failed");
	start = get_time_ns();
	if (execute(database, sql_script, NULL, NULL, NULL))
		errx(1, "the SQL script failed");
	end = get_time_ns();
	CALL(int, "sqlite3_close", (void *))(database);
	return end - start;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: interpret lua|sqlite LIBRARY");
	library = dlopen(argv[2], RTLD_NOW);
	if (!library)
		errx(1, "%s", dlerror());
	map_all_memory();
	printf("%lld\n", strcmp(argv[1], "lua") ? run_sqlite() : run_lua());
	return 0;
}
