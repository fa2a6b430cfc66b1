// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel functions as spans, through the device: their values, contexts, refusals and lifetime.
 * needs: per-arch
 * modules: probestat_test_functions
 */
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>

#include "functions.h"
#include "tap.h"

#define NS_PER_MS 1000000

static int session = -1;

static void reopen_session(struct probestat_config config)
{
	if (session >= 0)
		close(session);
	session = require(open_session(), "open");
	require(configure(session, config), "CONFIGURE");
}

static void add_software_counter(__u64 config, __u32 flags)
{
	require(add_counter(session, PERF_TYPE_SOFTWARE, config, flags), "ADD_COUNTER");
}

static void start_fault_counting(struct probestat_config config, const char *const *names)
{
	reopen_session(config);
	add_software_counter(PERF_COUNT_SW_PAGE_FAULTS, 0);
	require(add_functions(session, 0, names), "ADD_SITES");
	start_on_self(session);
}

static struct totals read_totals(__u32 probe)
{
	struct totals totals;

	require(get_totals(session, probe, &totals), "GET_STATS");
	return totals;
}

/* Takes three page faults in pstest_touch_three(), @count times. */
static long touch_in_kernel(long count)
{
	size_t size = 3 * getpagesize();

	while (count--) {
		char *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		call_function("touch_three", 1, (long)memory);
		munmap(memory, size);
	}
	return 0;
}

static void test_values(void)
{
	const struct probestat_summary *summary;

	start_fault_counting((struct probestat_config){},
			     NAMES(IN_MODULE("touch_three"), IN_MODULE("touch"),
				   IN_MODULE("recurse"), IN_MODULE("increment"),
				   IN_MODULE("forward"), IN_MODULE("inside_kprobe")));
	touch_in_kernel(50);
	summary = get_summary(session, 0);
	check(summary->min == 3 && summary->max == 3 && summary->sum == 150,
	      "each call of a kernel function has its page faults");
	is(summary->self, 50, "self leaves out the nested kernel spans");
	is(get_summary(session, 1)->sum, 100, "a nested kernel span has its own page faults");

	call_function("recurse", 3, 20);
	is(read_totals(2).measured, 63, "each level of a recursive kernel function is measured");
	call_function("forward", 40, 0);
	is(read_totals(4).measured, 40, "a kernel function that ends in a tail call is measured");
	is(read_totals(3).measured, 100, "the callee of a kernel tail call is measured");

	call_function("interrupt", 7, 0);
	is(read_totals(3).unmeasured[PROBESTAT_INTERRUPT], 7,
	   "hits in a hardirq have their reason");
	call_function("softirq", 5, 0);
	is(read_totals(3).unmeasured[PROBESTAT_INTERRUPT], 12,
	   "hits in a softirq have that reason");
	call_function("inside_kprobe", 9, 0);
	is(read_totals(3).unmeasured[PROBESTAT_MISSED], 9, "hits inside another kprobe are missed");
	is(read_totals(5).measured, 9, "a function that has another kprobe is measured");
	is(read_totals(3).measured, 100, "hits outside task context are not measured");
	is(read_totals(3).hits, 121, "hits are the measured and the unmeasured ones");

	call_function("increment", 20000, 0);
	is(read_totals(3).measured, 20100, "a long burst of kernel calls is measured in full");

	is(unload_test_module(), 0, "a module can be unloaded while it is probed");
	check(read_totals(3).flags & PROBESTAT_STATUS_UNLOADED,
	      "the status of a probe says that its module was unloaded");
	load_test_module();
	call_function("increment", 5, 0);
	is(control(session, PROBESTAT_STOP), 0, "a session stops after its module was reloaded");
	is(read_totals(3).measured, 20100,
	   "a row keeps the calls from before its module's unloading");
}

static void test_clock(__u32 flag, const char *name)
{
	struct timespec start, end;
	struct totals totals;
	__u64 elapsed;

	reopen_session((struct probestat_config){});
	add_software_counter(PERF_COUNT_SW_TASK_CLOCK, flag);
	require(add_functions(session, 0, NAMES(IN_MODULE("sleep"))), "ADD_SITES");
	start_on_self(session);
	clock_gettime(CLOCK_MONOTONIC_RAW, &start);
	call_function("sleep", 1, 50);
	clock_gettime(CLOCK_MONOTONIC_RAW, &end);
	elapsed = (end.tv_sec - start.tv_sec) * 1000LL * NS_PER_MS + end.tv_nsec - start.tv_nsec;
	totals = read_totals(0);
	/* The host can stop a virtual CPU before the thread has left it, which is not off-CPU. */
	check(totals.measured == 1 && totals.sum <= elapsed &&
		      totals.sum >= (flag == PROBESTAT_COUNTER_WALL_CLOCK ? 40 * NS_PER_MS : 1),
	      "the %s time of a kernel function includes its sleep", name);
}

static void test_migration(__u32 flags)
{
	cpu_set_t cpus;
	struct totals totals;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	move_to_cpu(0);
	reopen_session((struct probestat_config){});
	add_software_counter(PERF_COUNT_SW_CPU_MIGRATIONS, flags);
	require(add_functions(session, 0, NAMES(IN_MODULE("migrate"))), "ADD_SITES");
	start_on_self(session);
	call_function("migrate", 2, 1);
	totals = read_totals(0);
	if (flags)
		check(totals.measured == 1 && totals.unmeasured[PROBESTAT_MIGRATED] == 1,
		      "a kernel call that migrates under a per-CPU counter is unmeasured");
	else
		check(totals.measured == 2 && totals.sum == 1,
		      "a kernel call that migrates is measured with its thread's counter");
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

/* Returns the id of the node of @probe under @parent_id if it has @hit_count hits, else 0. */
static __u64 find_node(__u32 probe, __u64 parent_id, __u64 hit_count)
{
	const struct probestat_row *row;
	const void *end;

	for (row = get_items(session, PROBESTAT_ROWS_NODES, 0, &end); row != end;
	     row = get_next_item(row))
		if (row->probe == probe && row->keys[0] == parent_id && row->measured == hit_count)
			return row->keys[1];
	return 0;
}

static long return_argument(long argument)
{
	return argument;
}

static void test_user_parent(void)
{
	enum {
		OUTER = NR_TEST_PROBES,
		INNER,
		READ_VALUE,
		UP_READ
	};
	__u64 node, hit_count;

	reopen_session((struct probestat_config){ .flags = PROBESTAT_CONFIG_TREE });
	add_software_counter(PERF_COUNT_SW_PAGE_FAULTS, 0);
	require(add_test_probes(session), "ADD_SITES");
	require(add_functions(session, OUTER,
			      NAMES(IN_MODULE("touch_three"), IN_MODULE("touch"),
				    "perf_event_read_value", "up_read")),
		"ADD_SITES");
	start_on_self(session);
	for (int i = 0; i < 10; i++)
		caller(touch_in_kernel, 2);
	touch_in_kernel(1);
	hit_count = read_totals(UP_READ).hits;
	for (int i = 0; i < 200; i++)
		caller(return_argument, 0);
	/* GET_STATS and its page faults can have a few hits. */
	check(read_totals(UP_READ).hits - hit_count < 200,
	      "what a uprobe's trap calls is not a hit");
	is(read_totals(READ_VALUE).hits, 0, "what a uprobe's handler calls is not a hit");

	node = find_node(CALLER, PROBESTAT_TREE_TOP, 210);
	node = node ? find_node(OUTER, node, 20) : 0;
	check(node && find_node(INNER, node, 40),
	      "kernel spans nest under the user span in a tree");
	check(find_node(OUTER, PROBESTAT_TREE_TOP, 1),
	      "a kernel span outside user spans is a root");
	node = get_summary(session, CALLER)->sum;
	is(node - get_summary(session, CALLER)->self, 60,
	   "the self of a user span leaves out its kernel spans");
}

/*
 * Probes what the function tracer shows between user space and uprobe_notify_resume(), on any
 * kernel.  A kprobe on those spinlock functions would hang a 32-bit Arm kernel.
 */
static void test_trap_path(void)
{
	const char *const *names =
		NAMES("__rcu_read_lock", "__rcu_read_unlock", "rcu_read_unlock_strict",
		      "notifier_call_chain", "hw_breakpoint_exceptions_notify",
		      "exit_to_user_mode_prepare", "fpregs_assert_state_consistent",
		      "do_debug_exception", "brk_handler", "call_break_hook", "do_notify_resume",
		      "do_undefinstr", "_raw_spin_lock_irqsave", "_raw_spin_unlock_irqrestore",
		      "do_work_pending");
	const __u64 call_count = 500;
	char counted_names[512] = "";

	reopen_session((struct probestat_config){});
	require(add_test_probes(session), "ADD_SITES");
	require(add_functions(session, NR_TEST_PROBES, names), "ADD_SITES");
	start_on_self(session);
	for (__u64 i = 0; i < call_count; i++)
		caller(return_argument, 0);
	require(control(session, PROBESTAT_STOP), "STOP");
	/* A call has two traps.  The ioctls and preemption make some true calls. */
	for (__u32 i = 0; names[i]; i++)
		if (read_totals(NR_TEST_PROBES + i).measured >= 2 * call_count)
			sprintf(counted_names + strlen(counted_names), "%s ", names[i]);
	is_str(counted_names, "", "no function counts the way into or out of a uprobe's trap");
}

/* The variables are the argument, the result, and the int that the argument points to. */
static void start_with_variables(struct probestat_config config)
{
	const struct probestat_fetch fetch[] = {
		{ PROBESTAT_FETCH_REG, RESULT_REG },
		{ PROBESTAT_FETCH_STORE, 1 },
		/* The filter rejects an argument of 3. */
		{ PROBESTAT_FETCH_VAR, 0 },
		{ PROBESTAT_FETCH_CONST, .imm = 3 },
		{ PROBESTAT_FETCH_XOR },
		{ PROBESTAT_FETCH_KEEP },
		{ PROBESTAT_FETCH_REG, ARGUMENT_REG },
		{ PROBESTAT_FETCH_STORE, 0 },
		{ PROBESTAT_FETCH_REG, ARGUMENT_REG },
		{ PROBESTAT_FETCH_LOAD, 4 },
		{ PROBESTAT_FETCH_STORE, 2 },
	};
	const struct probestat_array programs = { (uintptr_t)fetch, 11, sizeof(*fetch) };
	struct probestat_probe probe = { .nr_vars = 3, .retval = { 0, 2 }, .filter = { 2, 4 } };
	struct probestat_probes batch = {
		.size = sizeof(batch),
		.probes = { (uintptr_t)&probe, 1, sizeof(probe) },
		.fetch = programs,
	};
	struct probestat_site site = { .symbol = (uintptr_t)IN_MODULE("increment"),
				       .nr_actions = 1 };
	struct probestat_action action = { PROBESTAT_ACTION_ENTER, .fetch = { 6, 5 } };

	reopen_session(config);
	add_software_counter(PERF_COUNT_SW_PAGE_FAULTS, 0);
	require(request(session, PROBESTAT_ADD_PROBES, &batch), "ADD_PROBES");
	require(add_function_sites(session, &site, &action, 1, programs), "ADD_SITES");
	start_on_self(session);
	for (int i = 1; i <= 4; i++)
		call_function("increment", i, i);
}

static void test_keys(void)
{
	const struct probestat_row *row;
	char text[80] = "";
	const void *end;

	start_with_variables(
		(struct probestat_config){ .keys = { PROBESTAT_KEY_VAR, PROBESTAT_KEY_VAR } });
	is(read_totals(0).hits, 7, "a variable at an unmapped address adds no hit");
	for (row = get_items(session, PROBESTAT_ROWS_GROUPS, 0, &end); row != end;
	     row = get_next_item(row))
		sprintf(text + strlen(text), "%llu>%llu:%llu ", row->keys[0], row->keys[1],
			row->measured);
	is_str(text, "1>2:1 2>3:2 4>5:4 ",
	       "kernel calls are filtered, and grouped by argument and result");
}

#define NULL_CALLER 1

/* Returns the caller key of one call of pstest_increment() by pstest_@name(), or NULL_CALLER. */
static __u64 measure_caller(const char *name, const char *const *other_probes)
{
	int other_session = require(open_session(), "open");
	const struct probestat_row *row;
	const void *end;

	start_fault_counting((struct probestat_config){ .keys = { PROBESTAT_KEY_CALLER } },
			     NAMES(IN_MODULE("increment")));
	/* The kernel runs the newest probe of a function first. */
	if (other_probes) {
		require(add_functions(other_session, 0, other_probes), "ADD_SITES");
		start_on_self(other_session);
	}
	call_function(name, 1, 0);
	close(other_session);
	read_totals(0);
	row = get_items(session, PROBESTAT_ROWS_GROUPS, 0, &end);
	if (row == end)
		errx(1, "pstest_increment() has no group");
	return row->flags & PROBESTAT_ROW_NULL(0) ? NULL_CALLER : row->keys[0];
}

static void test_callers(void)
{
	__u64 caller = measure_caller("forward", nullptr), expected = caller;
	struct utsname system_name;

	check(caller != NULL_CALLER, "a kernel call has a caller");
	/* That kernel does not show modules the address that a return probe has replaced. */
	uname(&system_name);
	if (!strncmp(system_name.release, "5.10.", 5))
		expected = NULL_CALLER;
	is(measure_caller("forward", NAMES(IN_MODULE("forward"), IN_MODULE("increment"))), expected,
	   "the caller of a function with other return probes is not their trampoline");
}

static void test_records(void)
{
	const struct probestat_hit *hit;
	__u64 buffer[512], last_time = 0;
	bool is_ordered = true;
	int user_value = 12345;
	char text[80] = "";
	const void *end;
	ssize_t length;

	start_with_variables((struct probestat_config){
		.flags = PROBESTAT_CONFIG_TRACE, .ring_size = 1 << 16, .slowest = 2 });
	read_totals(0);
	length = read(session, buffer, sizeof(buffer));
	for (hit = (void *)buffer; (char *)hit < (char *)buffer + length;
	     hit = get_next_item(hit)) {
		sprintf(text + strlen(text), "%llu>%llu ", hit->data[1], hit->data[2]);
		is_ordered &= hit->time - hit->duration >= last_time && hit->tid == (__u32)getpid();
		last_time = hit->time;
	}
	is_str(text, "1>2 2>3 2>3 4>5 4>5 4>5 4>5 ", "each kernel call has a trace record");
	check(is_ordered, "the records of successive kernel calls do not overlap in time");
	hit = get_items(session, PROBESTAT_ROWS_SLOWEST, 0, &end);
	check(hit != end && hit->data[1] == 1 && hit->data[2] == 2,
	      "the slowest kernel calls have their variables");

	call_function("increment", 1, (long)&user_value);
	require(control(session, PROBESTAT_STOP), "STOP");
	hit = (void *)buffer;
	check(read(session, buffer, sizeof(buffer)) > 0 && hit->data[3] == (__u64)user_value,
	      "a variable of a kernel function can be in user memory");
}

static void set_window(enum probestat_window_op op)
{
	struct probestat_window window = { .op = op };
	struct probestat_windows windows = {
		.size = sizeof(windows),
		.flags = PROBESTAT_WINDOWS_SWEEP,
		.windows = { (uintptr_t)&window, 1, sizeof(window) },
	};

	require(request(session, PROBESTAT_SET_WINDOWS, &windows), "SET_WINDOWS");
}

static void test_windows(void)
{
	struct totals totals;

	start_fault_counting((struct probestat_config){ .flags = PROBESTAT_CONFIG_WINDOWS,
							.max_calls = 25 },
			     NAMES(IN_MODULE("increment")));
	call_function("increment", 10, 0);
	set_window(PROBESTAT_WINDOW_DISABLE);
	call_function("increment", 100, 0);
	set_window(PROBESTAT_WINDOW_ENABLE);
	call_function("increment", 10, 0);
	is(read_totals(0).hits, 20, "a kernel function has hits only in its windows");
	call_function("increment", 100, 0);
	totals = read_totals(0);
	check(totals.hits == 25 && totals.measured == 25 && totals.flags & PROBESTAT_STATUS_DONE,
	      "a kernel function stops at max_calls");
}

/* Returns a child that has stopped itself, and then sleeps in pstest_sleep(). */
static pid_t fork_sleeper(void)
{
	pid_t child = fork();

	if (!child) {
		raise(SIGSTOP);
		call_function("sleep", 1, 1000000);
		_exit(0);
	}
	waitpid(child, nullptr, WUNTRACED);
	return child;
}

static void test_open_calls(void)
{
	pid_t children[2] = { fork_sleeper() };

	reopen_session((struct probestat_config){});
	add_software_counter(PERF_COUNT_SW_PAGE_FAULTS, 0);
	require(add_functions(session, 0, NAMES(IN_MODULE("sleep"), "do_group_exit")), "ADD_SITES");
	require(add_target(session, PROBESTAT_TARGET_ALL, 0), "ADD_TARGET");
	require(control(session, PROBESTAT_START), "START");
	children[1] = fork_sleeper();
	/* This also waits until the new child has its counters. */
	is(read_totals(0).hits, 0, "a kernel function that was not called has no hits");

	kill(children[1], SIGCONT);
	while (!read_totals(0).hits)
		usleep(1000);
	kill(children[1], SIGKILL);
	waitpid(children[1], nullptr, 0);
	is(read_totals(0).measured, 1,
	   "a system-wide session measures a new process in the kernel");
	check(read_totals(1).unmeasured[PROBESTAT_UNFINISHED] && !read_totals(1).measured,
	      "a kernel call that never returns is unfinished");

	kill(children[0], SIGCONT);
	while (read_totals(0).hits < 2)
		usleep(1000);
	require(control(session, PROBESTAT_STOP), "STOP");
	is(read_totals(0).unmeasured[PROBESTAT_UNFINISHED], 1,
	   "a kernel call that is open at STOP is unfinished");
	reopen_session((struct probestat_config){});
	kill(children[0], SIGKILL);
	is(waitpid(children[0], nullptr, 0), children[0],
	   "a kernel call returns after its session was closed");
}

static void test_refusals(void)
{
	static const struct {
		const char *name;
		int error;
	} cases[] = {
		{ IN_MODULE("increment"), 0 },		 { IN_MODULE("increment"), EEXIST },
		{ IN_MODULE("absent"), ENOENT },	 { IN_MODULE("blacklisted"), EINVAL },
		{ "uprobe_notify_resume", EDEADLK },	 { "probestat:ps_ftrace_leaf", EDEADLK },
		{ "copy_from_kernel_nofault", EDEADLK },
	};
	const size_t count = sizeof(cases) / sizeof(*cases);
	const char *names[sizeof(cases) / sizeof(*cases) + 1] = {};

	for (size_t i = 0; i < count; i++)
		names[i] = cases[i].name;
	reopen_session((struct probestat_config){});
	add_software_counter(PERF_COUNT_SW_TASK_CLOCK, 0);
	require(add_functions(session, 0, names), "ADD_SITES");
	start_on_self(session);
	for (size_t i = 0; i < count; i++)
		is(read_totals(i).error, cases[i].error, "the kernel function %s has the status %s",
		   cases[i].name, strerrorname_np(cases[i].error));
	call_function("increment", 3, 0);
	is(read_totals(0).measured, 3, "a refused kernel function does not affect the others");

	reopen_session((struct probestat_config){});
	add_software_counter(PERF_COUNT_SW_TASK_CLOCK, 0);
	require(add_functions(session, 0, NAMES("task_clock_event_read")), "ADD_SITES");
	start_on_self(session);
	/* Linux 5.10 compiles it as notrace, which is another error. */
	check(read_totals(0).error, "the function that reads a session's counter is refused");

	reopen_session((struct probestat_config){});
	require(add_target(session, PROBESTAT_TARGET_PROCESS, 0), "ADD_TARGET");
	is(add_functions(session, 0, NAMES("vfs_read")), -EBUSY,
	   "kernel functions cannot be added after a target");
}

int main(void)
{
	load_test_module();
	test_values();
	test_clock(PROBESTAT_COUNTER_WALL_CLOCK, "wall-clock");
	test_clock(PROBESTAT_COUNTER_OFF_CPU, "off-CPU");
	test_migration(0);
	test_migration(PROBESTAT_COUNTER_PER_CPU);
	test_user_parent();
	test_trap_path();
	test_keys();
	test_callers();
	test_records();
	test_windows();
	test_open_calls();
	test_refusals();
	close(session);
	require(unload_test_module(), "rmmod");
	return finish();
}
