// SPDX-License-Identifier: GPL-2.0
/* Adding counters on mock PMUs, which refuse what the drivers in Linux 6.12 refuse. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "parsers.h"
#include "runtime/session/counters.h"

#define MODES                                                                \
	(PROBESTAT_COUNTER_EXCLUDE_USER | PROBESTAT_COUNTER_EXCLUDE_KERNEL | \
	 PROBESTAT_COUNTER_EXCLUDE_HV)
#define DOMAINS (PROBESTAT_COUNTER_HOST | PROBESTAT_COUNTER_GUEST)

static const char mock_machine[] = "mkdir -p bus/event_source/devices/cpu/events && "
				   "cd bus/event_source/devices/cpu && echo 4 >type && "
				   "echo config=0x400 >events/slots && "
				   "echo config=0x8000 >events/topdown-retiring";

/* Returns the errno for a counter, or 0. */
static int (*mock_pmu)(const struct probestat_counter *def);
static struct session session;

int ioctl(int, unsigned long, ...)
{
	va_list arguments;

	va_start(arguments);
	errno = mock_pmu(va_arg(arguments, struct probestat_counter *));
	va_end(arguments);
	return errno ? -1 : 0;
}

/* m1_pmu_set_event_filter() */
static int add_on_apple_m1(const struct probestat_counter *def)
{
	return (def->flags & DOMAINS) == PROBESTAT_COUNTER_HOST ? 0 : EOPNOTSUPP;
}

/* PERF_PMU_CAP_NO_EXCLUDE in perf_try_init_event(), which Cortex-A9 and AMD's IBS have. */
static int add_without_filters(const struct probestat_counter *def)
{
	return def->flags & (MODES | DOMAINS | PROBESTAT_COUNTER_EXCLUDE_IDLE) ? EINVAL : 0;
}

/* intel_pmu_hw_config() and x86_pmu_hw_config() */
static int add_on_intel(const struct probestat_counter *def)
{
	if (def->events[0].config == 0x8000)
		return EINVAL;
	if (def->precise > 2)
		return EOPNOTSUPP;
	return def->events[0].config == PERF_COUNT_HW_BUS_CYCLES ? ENOENT : 0;
}

/* perf_invalid_context in perf_event_alloc() */
static int add_per_cpu_only(const struct probestat_counter *def)
{
	return def->flags & PROBESTAT_COUNTER_PER_CPU ? 0 : EINVAL;
}

static void add_events(void *list)
{
	session = (struct session){};
	events_parse(&session.counters, list, false);
	session_add_counters(&session);
}

static void check_added(const char *event, u32 expected_domains, const char *name)
{
	check(survives(add_events, (void *)event) &&
		      (session.counters.defs[0].flags & DOMAINS) == expected_domains,
	      "%s", name);
}

static void check_refused(const char *event, const char *expected, const char *machine)
{
	if (!check(!survives(add_events, (void *)event) && strstr(die_message, expected),
		   "%s %s gets the advice '%s'", event, machine, expected))
		note("%s", die_message);
}

int main(void)
{
	char top[] = "/tmp/probestat-sysfs-XXXXXX";

	if (!mkdtemp(top) || chdir(top) || system(mock_machine))
		return 1;
	sysfs_root = top;

	mock_pmu = add_on_apple_m1;
	check_added("cycles", PROBESTAT_COUNTER_HOST, "cycles excludes guests, as Apple M1 needs");

	mock_pmu = add_without_filters;
	check_added("cycles:ukh", 0, "cycles includes guests on a PMU that cannot exclude them");
	check_refused("cycles", ":ukh", "on Cortex-A9");
	check_refused("cycles:ukhH", "drop the modifiers G and H", "on Cortex-A9");
	check_refused("cycles:ukhI", "drop the modifier I", "on Cortex-A9");

	mock_pmu = add_on_intel;
	check_added("cycles:GH", DOMAINS, "cycles:GH counts both in guests and in the host");
	check_added("page-faults", 0, "a software event has no guest filter");
	check_refused("topdown-retiring", "needs a perf event group", "on Intel");
	check_refused("cycles:ppp", "use the modifier P", "on Intel");
	check_refused("bus-cycles:p", "does not have it", "on Intel");

	mock_pmu = add_per_cpu_only;
	check_refused("type=20/config=1", "--cpu-event", "on a PMU without task contexts");
	return system(xasprintf("rm -r %s", top)) || finish();
}
