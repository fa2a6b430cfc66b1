// SPDX-License-Identifier: GPL-2.0
/*
 * PROBESTAT_RESTRICT: spans that begin inside or outside the CPUs or the cgroup, and that cross the
 * boundary.  A kernel without cgroups must refuse the latter.
 * needs: x86_64|arm64
 */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define PAGES 7

static int session;
/* Moves this thread inside the restriction if its argument is 1, and outside if it is 0. */
static long (*move)(long is_inside);

static long move_to_cgroup(long is_inside)
{
	return write_file(is_inside ? "cgroup/inside/cgroup.procs" : "cgroup/cgroup.procs", "0");
}

static long leave_and_return(long)
{
	return move(0) + move(1);
}

static long move_to_child_cgroup(long)
{
	return write_file("cgroup/inside/child/cgroup.procs", "0");
}

static struct probestat_restriction make_restriction(int cgroup_fd, const __u32 *cpus, __u32 count)
{
	return (struct probestat_restriction){
		.size = sizeof(struct probestat_restriction),
		.cgroup_fd = cgroup_fd,
		.cpus = { (uintptr_t)cpus, count, sizeof(*cpus) },
	};
}

static void start_session(struct probestat_restriction restriction, __u32 counter_flags)
{
	close(session);
	session = open_session();
	is(request(session, PROBESTAT_RESTRICT, &restriction), 0, "RESTRICT succeeds");
	add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, counter_flags);
	add_test_probes(session);
	add_target(session, PROBESTAT_TARGET_THREAD, 0);
	control(session, PROBESTAT_START);
}

static __u32 get_valid_mask(enum probestat_scope scope, int id)
{
	struct probestat_reading reading = { .size = sizeof(reading), .scope = scope, .id = id };

	request(session, PROBESTAT_READ_COUNTERS, &reading);
	return reading.out_valid;
}

static void test_boundary(const char *kind, struct probestat_restriction restriction)
{
	struct totals totals;

	move(1);
	start_session(restriction, 0);
	caller(touch, PAGES);
	is(get_valid_mask(PROBESTAT_SCOPE_TOTAL, 0), 1,
	   "%s: a thread that stays inside has a total", kind);

	move(0);
	caller(touch, 100);
	jumper(touch, 100);
	caller(move, 1);
	get_totals(session, CALLER, &totals);
	is(totals.hits, 1, "%s: calls that begin outside are not hits", kind);
	is(get_valid_mask(PROBESTAT_SCOPE_TOTAL, 0), 0,
	   "%s: a thread that was outside has no total", kind);

	caller(touch, PAGES);
	caller(leave_and_return, 0);
	caller(touch, PAGES);
	caller(move, 0);
	move(1);
	caller(touch, PAGES);
	get_totals(session, CALLER, &totals);
	is(totals.measured, 4, "%s: calls that stay inside are measured", kind);
	is(totals.sum, 4 * PAGES, "%s: the measured calls have their own page faults", kind);
	is(totals.unmeasured[PROBESTAT_MIGRATED], 2,
	   "%s: calls that go outside are unmeasured, even if they return inside", kind);
	is(totals.hits, 6, "%s: hits are the measured and the unmeasured calls", kind);

	jumper(touch, PAGES);
	jumper(move, 0);
	get_totals(session, JUMPER, &totals);
	check(totals.hits == 2 && totals.sum == PAGES && totals.unmeasured[PROBESTAT_MIGRATED] == 1,
	      "%s: tail calls are counted as other calls are", kind);
}

static void test_cpus(void)
{
	static const __u32 cpus[] = { 1, 0 };
	struct totals totals;

	move = move_to_cpu;
	test_boundary("CPUs", make_restriction(-1, cpus, 1));

	move(1);
	start_session(make_restriction(-1, cpus, 2), 0);
	caller(leave_and_return, 0);
	get_totals(session, CALLER, &totals);
	is(totals.measured, 1, "a call that migrates between the listed CPUs is measured");

	start_session(make_restriction(-1, cpus, 1), PROBESTAT_COUNTER_PER_CPU);
	caller(move, 0);
	caller(touch, PAGES);
	move(1);
	caller(touch, PAGES);
	get_totals(session, CALLER, &totals);
	check(totals.hits == 2 && totals.measured == 1 &&
		      totals.unmeasured[PROBESTAT_MIGRATED] == 1,
	      "a per-CPU counter measures the calls that stay on a listed CPU");
}

static void test_cgroup(void)
{
	struct probestat_restriction restriction = make_restriction(0, nullptr, 0);
	struct totals totals;

	mkdir("cgroup", 0755);
	if (mount("none", "cgroup", "cgroup2", 0, nullptr)) {
		is(errno, ENODEV, "mounting cgroup2 fails only on a kernel without cgroups");
		close(session);
		session = open_session();
		is(request(session, PROBESTAT_RESTRICT, &restriction), -EOPNOTSUPP,
		   "a kernel without cgroups refuses cgroup_fd");
		return;
	}
	mkdir("cgroup/inside", 0755);
	mkdir("cgroup/inside/child", 0755);
	restriction.cgroup_fd = open("cgroup/inside", O_RDONLY);
	move = move_to_cgroup;
	test_boundary("cgroup", restriction);

	move(1);
	start_session(restriction, 0);
	close(restriction.cgroup_fd);
	caller(move_to_child_cgroup, 0);
	caller(touch, PAGES);
	get_totals(session, CALLER, &totals);
	is(totals.measured, 2, "a descendant of the cgroup is inside it");

	move(0);
	check(!rmdir("cgroup/inside/child") && !rmdir("cgroup/inside") && !umount("cgroup"),
	      "a cgroup can be removed while a session is restricted to it");
	caller(touch, PAGES);
	get_totals(session, CALLER, &totals);
	is(totals.hits, 2, "no call is inside a removed cgroup");

	close(session);
	session = open_session();
	restriction.cgroup_fd = open("/", O_RDONLY);
	is(request(session, PROBESTAT_RESTRICT, &restriction), -EBADF,
	   "a cgroup_fd that is another directory is EBADF");
	rmdir("cgroup");
}

static void test_errors(void)
{
	static const __u32 cpus[] = { 0, 1 << 20 };
	struct probestat_restriction valid = make_restriction(-1, cpus, 1), request_copy;

	session = open_session();
	request_copy = make_restriction(-1, cpus, 2);
	is(request(session, PROBESTAT_RESTRICT, &request_copy), -ENODEV,
	   "RESTRICT to a CPU that cannot exist is ENODEV");
	request_copy = make_restriction(-1, nullptr, 1);
	is(request(session, PROBESTAT_RESTRICT, &request_copy), -EFAULT,
	   "RESTRICT with a bad address in cpus is EFAULT");
	is(request(session, PROBESTAT_RESTRICT, &valid), 0, "RESTRICT succeeds after failures");
	is(request(session, PROBESTAT_RESTRICT, &valid), -EBUSY, "a second RESTRICT is EBUSY");
	close(session);

	session = open_session();
	add_test_probes(session);
	is(request(session, PROBESTAT_RESTRICT, &valid), -EBUSY,
	   "RESTRICT after ADD_PROBES is EBUSY");
}

int main(void)
{
	touch(1);
	test_errors();
	test_cpus();
	test_cgroup();
	return finish();
}
