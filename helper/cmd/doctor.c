// SPDX-License-Identifier: GPL-2.0
/*
 * doctor: tests the running kernel for each feature, since a board seldom has its .config, and
 * prints the results of the self-test.
 */
#include <linux/capability.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/doctor.h"
#include "cmd/self_test.h"
#include "cmd/version.h"
#include "lib/columns.h"
#include "runtime/events/pmu.h"
#include "runtime/report/environment.h"
#include "runtime/session/counters.h"

#define DOCTOR_FORMAT 1

enum check_status {
	CHECK_OK,
	CHECK_LIMITED,
	CHECK_FAILED
};

static bool any_check_failed;
/* Its file is NULL without --json. */
static struct json_writer json = { .multiline_depth = 2 };

/* The first line of the formatted text is the finding, and further lines are the remedy. */
static __printf(3, 4) void print_finding(enum check_status status, const char *topic,
					 const char *fmt, ...)
{
	static const char *const labels[] = { "ok", "note", "FAIL" };
	static const char *const json_labels[] = { "ok", "note", "fail" };
	char text[1024], *rest = text;
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	any_check_failed |= status == CHECK_FAILED;
	if (json.file) {
		json_begin_object(&json, NULL);
		json_write_string(&json, "check", topic);
		json_write_string(&json, "status", json_labels[status]);
		json_write_string(&json, "finding", strsep(&rest, "\n"));
		json_write_string(&json, "remedy", rest);
		json_end_object(&json);
		return;
	}
	printf("%-6s%-12s%s\n", labels[status], topic, strsep(&rest, "\n"));
	while (rest)
		printf("%18s%s\n", "", strsep(&rest, "\n"));
}

static bool path_exists(const char *path)
{
	return !access(path, F_OK);
}

static bool is_flag_set(const char *path)
{
	__autofree char *value = read_first_line("%s", path);

	return value && (*value == 'Y' || *value == '1');
}

static void check_kernel(void)
{
	static const struct {
		const char *option;
		const char *path;
		const char *feature; /* what needs the option; NULL if the module does */
	} options[] = {
		{ "CONFIG_PERF_EVENTS", "/proc/sys/kernel/perf_event_paranoid", NULL },
		{ "CONFIG_UPROBE_EVENTS", "/sys/bus/event_source/devices/uprobe", NULL },
		{ "CONFIG_KPROBE_EVENTS", "/sys/bus/event_source/devices/kprobe", "--kernel" },
		{ "CONFIG_KALLSYMS", "/proc/kallsyms", "--kernel" },
		{ "CONFIG_DEBUG_FS", "/sys/kernel/debug", "the live view" },
	};
	struct utsname system;
	bool complete = true;

	uname(&system);
	if (!path_exists("/proc/self") || !path_exists("/sys/kernel")) {
		print_finding(CHECK_FAILED, "kernel",
			      "/proc or /sys is not mounted\n"
			      "run `mount -t proc none /proc; mount -t sysfs none /sys`");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (path_exists(options[i].path))
			continue;
		print_finding(options[i].feature ? CHECK_LIMITED : CHECK_FAILED, "kernel",
			      "%s is off, and %s needs it\nbuild the kernel with %s=y",
			      options[i].option, options[i].feature ?: "the module",
			      options[i].option);
		complete &= !!options[i].feature;
	}
	if (complete)
		print_finding(CHECK_OK, "kernel", "Linux %s on %s has perf events and uprobes",
			      system.release, system.machine);
}

/* Checks the settings that can prevent loading the module. */
static void check_loading(void)
{
	__autofree char *lockdown = read_first_line("/sys/kernel/security/lockdown");
	bool locked = lockdown && !strstr(lockdown, "[none]");

	if (locked && strstr(lockdown, "[confidentiality]"))
		print_finding(CHECK_FAILED, "lockdown",
			      "confidentiality mode forbids tracing\n"
			      "boot with lockdown=integrity or none");
	else if (lockdown)
		print_finding(CHECK_OK, "lockdown",
			      locked ? "integrity mode allows tracing" : "off");

	if (path_exists("/sys/module/probestat"))
		return;
	if (!path_exists("/proc/modules"))
		print_finding(CHECK_FAILED, "loading",
			      "CONFIG_MODULES is off\n"
			      "build the kernel with CONFIG_MODULES=y, or with probestat in it");
	else if (is_flag_set("/proc/sys/kernel/modules_disabled"))
		print_finding(CHECK_FAILED, "loading",
			      "kernel.modules_disabled is set until the next boot\n"
			      "load the module before that is set");
	else if (locked || is_flag_set("/sys/module/module/parameters/sig_enforce"))
		print_finding(CHECK_LIMITED, "signing",
			      "this kernel loads only signed modules\n"
			      "sign probestat.ko with the kernel's scripts/sign-file and a key\n"
			      "that is enrolled with `mokutil --import`; DKMS signs by itself");
	else
		print_finding(CHECK_OK, "signing", "unsigned modules can be loaded");
}

static bool check_privilege(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	if (sets[0].effective & CAP_TO_MASK(CAP_SYS_ADMIN)) {
		print_finding(CHECK_OK, "privilege", "this process has CAP_SYS_ADMIN");
		return true;
	}
	print_finding(CHECK_FAILED, "privilege", "this process lacks CAP_SYS_ADMIN\nrun as root");
	return false;
}

static bool check_module(bool privileged)
{
	__autofree char *error_message = NULL;
	int fd;

	if (!privileged && path_exists(PROBESTAT_DEVICE)) {
		print_finding(CHECK_OK, "module", "loaded");
		return false;
	}
	fd = device_try_open(&error_message);
	if (fd < 0) {
		print_finding(CHECK_FAILED, "module", "%s", error_message);
		return false;
	}
	close(fd);
	print_finding(CHECK_OK, "module", "loaded, with ABI %d", PROBESTAT_ABI);
	if (path_exists("/sys/kernel/debug") && !path_exists("/sys/kernel/debug/probestat"))
		print_finding(CHECK_LIMITED, "debugfs",
			      "not mounted, so there is no live view\n"
			      "run `mount -t debugfs none /sys/kernel/debug`");
	return true;
}

static void check_pmu(bool usable)
{
	static struct counters defaults;
	__autofree char *names = NULL;
	size_t length;
	FILE *list;

	if (!count_core_pmus()) {
		print_finding(
			CHECK_LIMITED, "PMU",
			"none, so only software events and tracepoints count\n"
			"in a virtual machine, pass the PMU through (QEMU: -cpu host); on a board,\n"
			"enable CONFIG_HW_PERF_EVENTS and the device tree's pmu node");
		return;
	}
	if (usable)
		counters_choose_defaults(&defaults, false);
	if (usable && !event_is_hardware(&defaults.defs[0].events[0])) {
		print_finding(CHECK_LIMITED, "PMU",
			      "it counts none of the usual events in user mode\n"
			      "`probestat stat -e cycles ...` tells why");
		return;
	}
	list = open_memory_stream(&names, &length);
	vec_for_each(pmu, get_pmus())
		if (pmu->core)
			fprintf(list, " %s", pmu->name);
	for (size_t i = 0; i < defaults.nr; i++)
		fprintf(list, "%s %s", i ? "," : " counts", defaults.names[i]);
	fclose(list);
	print_finding(CHECK_OK, "PMU", "%s", names + 1);
}

/* Formats @value of @event, which may be negative.  @plus precedes a positive one. */
static struct number_text format_signed(const struct event_result *event, double value,
					const char *plus)
{
	struct number_text number;
	double magnitude = fabs(value) < 0.005 ? 0 : fabs(value);
	const char *sign = value < 0 ? "-" : plus;

	snprintf(number.text, sizeof(number.text), "%s%.*s", magnitude > 0 ? sign : "",
		 NUMBER_SIZE - 2, format_amount(magnitude, event->nanoseconds).text);
	return number;
}

static void print_event_failure(const struct event_result *event)
{
	const struct routine_result *routine = event->routines;
	__autofree char *problem = NULL;

	while (is_within_bound(routine))
		routine++;
	if (isnan(routine->value))
		problem = xstrdup("is not measured");
	else
		problem = xasprintf("is %s, not %s%s%s%s,",
				    format_signed(event, routine->value, "").text,
				    event->exact ? "exactly " : "",
				    format_signed(event, routine->expected, "").text,
				    event->exact ? "" : " ±",
				    event->exact ? "" :
						   format_signed(event, routine->bound, "").text);
	print_finding(CHECK_FAILED, "accuracy",
		      "%s%s%s %s in the routine '%s'\n"
		      "if this repeats on an idle machine, distrust that event, and report it\n"
		      "with the output of `probestat doctor --json`",
		      event->name, *event->core_type ? " on " : "", event->core_type, problem,
		      routine_names[routine - event->routines]);
}

static void print_event_table(const struct self_test *test)
{
	static const char *const headings[] = { "core type", "event", "per hit", "noise" };
	bool is_hybrid = count_core_pmus() > 1;
	struct columns columns = { .align = "llrrrrr" };

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		columns_add(&columns, i || is_hybrid ? headings[i] : "");
	for (int id = 0; id < ROUTINE_FAULTS; id++)
		columns_addf(&columns, "error, %s", routine_names[id]);
	for (size_t i = 0; i < test->event_count; i++) {
		const struct event_result *event = &test->events[i];

		columns_add(&columns, is_hybrid ? event->core_type : "");
		columns_add(&columns, event->name);
		columns_add(&columns, format_signed(event, event->hit_cost, "").text);
		columns_add(&columns,
			    format_signed(event, event->routines[ROUTINE_ALONE].noise, "").text);
		for (int id = 0; id < ROUTINE_FAULTS; id++) {
			const struct routine_result *routine = &event->routines[id];

			columns_addf(
				&columns, event->exact ? "%s (exact)" : "%s (±%s)",
				format_signed(event, routine->value - routine->expected, "+").text,
				format_signed(event, routine->bound, "").text);
		}
	}
	puts("\nWhat a hit costs, and how far one call is from the truth (with its bound):");
	columns_print(&columns, stdout);
}

static void print_event_json(const struct event_result *event)
{
	json_begin_object(&json, NULL);
	json_write_string(&json, "core_type", *event->core_type ? event->core_type : NULL);
	json_write_string(&json, "event", event->name);
	json_write_string(&json, "unit", event->nanoseconds ? "ns" : "count");
	json_write_bool(&json, "exact", event->exact);
	json_write_bool(&json, "passed", event->passed);
	json_write_u64(&json, "attempts", event->attempts);
	json_write_double(&json, "hit_cost", event->hit_cost);
	json_begin_object(&json, "routines");
	for (int id = 0; id < NR_ROUTINES; id++) {
		const struct routine_result *routine = &event->routines[id];

		if (isnan(routine->expected))
			continue;
		json_begin_object(&json, routine_names[id]);
		json_write_double(&json, "expected", routine->expected);
		json_write_double(&json, "value", routine->value);
		json_write_double(&json, "bound", routine->bound);
		json_write_double(&json, "noise", routine->noise);
		json_end_object(&json);
	}
	json_end_object(&json);
	json_end_object(&json);
}

/* Returns false if the self-test failed.  It runs in a child, since a faulty probe can kill it. */
static bool fork_self_test(struct self_test *test)
{
	int status;
	pid_t child;

	fflush(stdout);
	/* An inherited SIG_IGN would discard the child's status. */
	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (!child) {
		if (!try_call(run_self_test, test))
			snprintf(test->error, sizeof(test->error), "%.*s",
				 (int)sizeof(test->error) - 1, die_message);
		_exit(0);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		die_errno("cannot run the self-test");
	if (status && !*test->error)
		snprintf(test->error, sizeof(test->error), "its wait status is %#x", status);
	return !*test->error;
}

static void check_probing(struct self_test *test)
{
	bool is_accurate = true;

	if (!fork_self_test(test)) {
		print_finding(CHECK_FAILED, "self-test",
			      "probing a routine of probestat's own failed\n%s\n"
			      "see dmesg; build the module for this very kernel",
			      test->error);
		test->event_count = 0;
		return;
	}
	print_finding(CHECK_OK, "self-test",
		      "every call of a probed routine was measured; a hit takes %.0f ns",
		      test->hit_ns);
	if (!test->can_emulate)
		print_finding(
			CHECK_LIMITED, "speed",
			"most probed instructions take two traps rather than one\n"
			"on x86-64 and arm64, a recent stable kernel from 6.1 on avoids that");
	for (size_t i = 0; i < test->event_count; i++) {
		if (!test->events[i].passed)
			print_event_failure(&test->events[i]);
		is_accurate &= test->events[i].passed;
	}
	if (is_accurate)
		print_finding(CHECK_OK, "accuracy", "each event is exact or within its bound");
}

static void begin_json(void)
{
	struct report_environment environment = {};

	json.file = stdout;
	json_begin_object(&json, NULL);
	json_write_u64(&json, "format", DOCTOR_FORMAT);
	json_write_string(&json, "version", VERSION);
	json_write_u64(&json, "abi", PROBESTAT_ABI);
	environment_read(&environment, &(struct plan){});
	print_json_environment(&json, &environment);
	environment_free(&environment);
	json_begin_array(&json, "checks");
}

static void end_json(const struct self_test *test)
{
	json_end_array(&json);
	json_write_double(&json, "hit_ns", test->hit_ns ?: NAN);
	json_begin_array(&json, "measurements");
	for (size_t i = 0; i < test->event_count; i++)
		print_event_json(&test->events[i]);
	json_end_array(&json);
	json_write_bool(&json, "passed", !any_check_failed);
	json_end_object(&json);
}

int cmd_doctor(const struct options *options)
{
	struct self_test *test = mmap(NULL, sizeof(*test), PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	bool usable;

	if (options->operands.nr)
		die("doctor takes no arguments");
	if (test == MAP_FAILED)
		die_errno("cannot run the self-test");
	if (options->format == FORMAT_JSON)
		begin_json();
	check_kernel();
	check_loading();
	usable = check_module(check_privilege());
	check_pmu(usable);
	if (usable)
		check_probing(test);
	if (json.file)
		end_json(test);
	else if (test->event_count)
		print_event_table(test);
	return any_check_failed;
}
