// SPDX-License-Identifier: GPL-2.0
/*
 * PROBESTAT_SET_WINDOWS, with calls that cross a window's edges.  Each call takes a known number of
 * page faults.
 * needs: per-arch
 */
#include <err.h>
#include <errno.h>
#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

static int session = -1;
static jmp_buf unwind_target;

static int try_window(struct probestat_window *window, __u32 flags)
{
	struct probestat_windows windows = {
		.size = sizeof(windows),
		.flags = flags,
		.windows = { (uintptr_t)window, 1, sizeof(*window) },
	};

	return request(session, PROBESTAT_SET_WINDOWS, &windows);
}

static struct probestat_window set_window(struct probestat_window window, __u32 flags)
{
	int result = try_window(&window, flags);

	if (result)
		errx(1, "cannot set a window: %s", strerror(-result));
	return window;
}

#define ENABLE(index, ...) \
	set_window((struct probestat_window){ index, PROBESTAT_WINDOW_ENABLE, __VA_ARGS__ }, 0)
#define DISABLE(index, ...) \
	set_window((struct probestat_window){ index, PROBESTAT_WINDOW_DISABLE, __VA_ARGS__ }, 0)
#define QUERY(index) set_window((struct probestat_window){ .probe = index }, 0)

static void sweep_sites(void)
{
	set_window((struct probestat_window){}, PROBESTAT_WINDOWS_SWEEP);
}

/* Replaces the session with one that has not started. */
static void prepare_session(struct probestat_config config)
{
	close(session);
	session = open_session();
	if (configure(session, config) ||
	    add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0) ||
	    add_test_probes(session) || add_target(session, PROBESTAT_TARGET_PROCESS, 0))
		errx(1, "cannot set up a session");
}

static void start_session(void)
{
	prepare_session((struct probestat_config){ .flags = PROBESTAT_CONFIG_WINDOWS });
	control(session, PROBESTAT_START);
}

static void check_totals(__u32 probe, __u64 measured, __u64 sum, __u64 disarmed, const char *name)
{
	struct totals totals;

	get_totals(session, probe, &totals);
	if (!check(totals.measured == measured && totals.sum == sum &&
			   totals.unmeasured[PROBESTAT_DISARMED] == disarmed &&
			   totals.hits == totals.measured + totals.all_unmeasured,
		   "%s", name))
		note("%llu hits, %llu measured, %llu disarmed, %llu unmeasured, sum %llu",
		     totals.hits, totals.measured, totals.unmeasured[PROBESTAT_DISARMED],
		     totals.all_unmeasured, totals.sum);
}

/* Not inlined, and not a tail call, so that all tail calls return to one address. */
[[gnu::noipa]] static long call_jumper(long (*work)(long), long argument)
{
	return jumper(work, argument) + 1;
}

static long disable_and_touch(long probe)
{
	DISABLE(probe);
	sweep_sites();
	return touch(3);
}

static long enable_and_touch(long probe)
{
	ENABLE(probe);
	return touch(3);
}

static void test_static_set(void)
{
	struct probestat_window window = { CALLER, PROBESTAT_WINDOW_ENABLE, .max_hits = 1 };

	prepare_session((struct probestat_config){});
	is(try_window(&window, 0), -EINVAL, "a limit needs PROBESTAT_CONFIG_WINDOWS");
	window = (struct probestat_window){ .probe = NR_TEST_PROBES };
	is(try_window(&window, 0), -EINVAL, "a window of an unknown probe is EINVAL");
	DISABLE(CALLER);
	DISABLE(JUMPER);
	control(session, PROBESTAT_START);
	check(is_test_code_unmodified(), "probes that are disabled before START get no breakpoint");
	window = (struct probestat_window){ CALLER, PROBESTAT_WINDOW_ENABLE };
	is(try_window(&window, 0), -EBUSY, "a change after START needs PROBESTAT_CONFIG_WINDOWS");
}

static void test_enable_and_disable(void)
{
	prepare_session((struct probestat_config){ .flags = PROBESTAT_CONFIG_WINDOWS });
	DISABLE(CALLER);
	DISABLE(JUMPER);
	control(session, PROBESTAT_START);
	/* START checks the instructions by inserting breakpoints into its caller. */
	sweep_sites();
	caller(touch, 1);
	ENABLE(CALLER);
	caller(touch, 2);
	DISABLE(CALLER);
	caller(touch, 4);
	check(is_test_code_unmodified(), "a hit removes the breakpoint of a disabled probe");
	ENABLE(CALLER);
	caller(touch, 8);
	check_totals(CALLER, 2, 10, 0, "only the calls in windows are measured");
	DISABLE(CALLER);
	sweep_sites();
	check(is_test_code_unmodified(), "a sweep removes the breakpoints of a disabled probe");
	control(session, PROBESTAT_STOP);
	check(QUERY(JUMPER).out_disabled_ns > QUERY(CALLER).out_disabled_ns,
	      "a probe that was never enabled has more disabled time than one that was");
}

static void test_edges(void)
{
	start_session();
	caller(disable_and_touch, CALLER);
	check_totals(CALLER, 1, 3, 0, "a call that outlasts its window is measured to its end");
	is(QUERY(CALLER).out_flags, 0, "a probe ceases to drain when its last call ends");
	caller(enable_and_touch, CALLER);
	check_totals(CALLER, 1, 3, 0, "a call that began before its window is not counted");

	is(QUERY(JUMPER).out_disabled_ns, 0, "a probe that stays enabled has no disabled time");
	call_jumper(disable_and_touch, JUMPER);
	check_totals(JUMPER, 1, 3, 0, "a tail call that outlasts its window is measured");
	call_jumper(enable_and_touch, JUMPER);
	call_jumper(touch, 5);
	check_totals(JUMPER, 2, 8, 0, "a tail call that began before its window is not counted");
}

static long unwind_call(long unused)
{
	longjmp(unwind_target, 1);
}

/* Every call of caller() from here has the same frame. */
[[gnu::noipa]] static void call_and_catch(long (*work)(long))
{
	if (!setjmp(unwind_target))
		caller(work, 1);
}

static void test_unwound_call(void)
{
	start_session();
	call_and_catch(unwind_call);
	DISABLE(CALLER);
	call_and_catch(touch);
	check_totals(CALLER, 0, 0, 0, "a return after the window does not end an unwound call");
}

static long recurse_after_disable(long max_drain_hits)
{
	DISABLE(CALLER, .max_drain_hits = max_drain_hits);
	for (int i = 0; i < 5; i++)
		caller(touch, 1);
	return 0;
}

static long reenable_after_drain(long unused)
{
	recurse_after_disable(4);
	check(!QUERY(CALLER).out_flags, "max_drain_hits ends the drain of a recursive call");
	ENABLE(CALLER);
	return caller(touch, 2);
}

static void test_recursion(void)
{
	start_session();
	caller(recurse_after_disable, 0);
	check_totals(CALLER, 1, 5, 0, "a draining call includes the calls that it makes of itself");
	ENABLE(CALLER);
	caller(reenable_after_drain, 0);
	check_totals(CALLER, 2, 7, 1, "a call that outlasts max_drain_hits counts as disarmed");
}

static void test_limits(void)
{
	start_session();
	DISABLE(JUMPER);
	sweep_sites();
	ENABLE(CALLER, .max_hits = 19);
	for (int i = 0; i < 100; i++)
		caller(touch, 1);
	check_totals(CALLER, 10, 10, 0, "max_hits closes a window, and its last call is measured");
	check(is_test_code_unmodified(), "max_hits removes the breakpoints without the owner");

	ENABLE(CALLER, .duration = 1000);
	usleep(1000);
	caller(touch, 1);
	check_totals(CALLER, 10, 10, 0, "a call after a window's deadline is not counted");
	check(is_test_code_unmodified(), "a deadline removes the breakpoints without the owner");
}

static void test_max_calls(void)
{
	prepare_session(
		(struct probestat_config){ .flags = PROBESTAT_CONFIG_WINDOWS, .max_calls = 2 });
	control(session, PROBESTAT_START);
	for (int i = 0; i < 3; i++)
		caller(touch, 1);
	is(ENABLE(CALLER).out_flags, PROBESTAT_WINDOW_IS_FINAL, "max_calls disables for good");
	caller(touch, 1);
	check_totals(CALLER, 2, 2, 0, "max_calls holds across windows");
}

int main(void)
{
	/* So that a call's only faults are those of touch(). */
	if (mlockall(MCL_CURRENT))
		err(1, "mlockall");
	touch(1);

	test_static_set();
	test_enable_and_disable();
	test_edges();
	test_unwound_call();
	test_recursion();
	test_limits();
	test_max_calls();
	return finish();
}
