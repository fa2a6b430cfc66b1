// SPDX-License-Identifier: GPL-2.0
/* The event parser, against made-up machines in a sysfs of the test's own. */
#include <linux/perf_event.h>
#include <unistd.h>

#include "parsers.h"
#include "runtime/events/events.h"

#define USER_ONLY (PROBESTAT_COUNTER_EXCLUDE_KERNEL | PROBESTAT_COUNTER_EXCLUDE_HV)
#define INSTRUCTIONS (USER_ONLY | PROBESTAT_COUNTER_INSTRUCTIONS)
#define BRANCHES (USER_ONLY | PROBESTAT_COUNTER_BRANCHES)

static const char machines[] =
	"put() { mkdir -p $(dirname $1) && echo $2 >$1; }\n"
	"pmu() { dir=$top/$1/bus/event_source/devices/$2; put $dir/type $3; cd $dir; }\n"
	"top=$PWD\n"
	"put x86/kernel/tracing/events/sched/sched_switch/id 321\n"
	"pmu x86 msr 9; put format/event config:0-63; put events/tsc event=0x00\n"
	"pmu x86 cpu 4; put format/event config:0-7,32-35; put format/umask config:8-15\n"
	"put format/inv config:23; put format/ldlat config1:0-15; put format/far config3:0-7\n"
	"put events/instructions event=0xc0; put events/branch-instructions event=0xc4\n"
	"put events/mem-loads event=0xcd,umask=0x1,ldlat=3; put events/mem-loads.unit x\n"
	"pmu hybrid cpu_core 4; put cpus 0-3; pmu hybrid cpu_atom 10; put cpus 4-7\n"
	"for n in 7 8; do\n"
	"	pmu arm armv8_$n $n; put cpus $n; put format/event config:0-15\n"
	"	put events/inst_retired event=0x0008; put events/br_retired event=0x0021\n"
	"done\n";

static struct counters counters;

static void parse_text(void *list)
{
	events_parse(&counters, list, false);
}

static bool parse(const char *list)
{
	while (counters.nr)
		free(counters.names[--counters.nr]);
	return survives(parse_text, (void *)list);
}

/* "name flags type:config:config1 ...", or the error. */
static const char *describe(const char *event)
{
	const struct probestat_counter *def = &counters.defs[0];
	static char text[256];
	char *end = text;

	if (!parse(event))
		return die_message;
	end += sprintf(end, "%s %#x", counters.names[0], def->flags);
	for (u32 i = 0; i < def->nr_events; i++)
		end += sprintf(end, " %u:%llx:%llx", def->events[i].type, def->events[i].config,
			       def->events[i].config1);
	return text;
}

static void means(const char *event, const char *name, u32 flags, const char *events)
{
	__autofree char *expected = xasprintf("%s %#x %s", name ?: event, flags, events);

	is_str(describe(event), expected, "%s: %s", sysfs_root, event);
}

static void is_error(const char *list, const char *message)
{
	if (!check(!parse(list) && strstr(die_message, message), "'%s' is refused", list))
		note("%s", die_message);
}

static void test_spellings(void)
{
	sysfs_root = "x86";
	means("cycles", NULL, USER_ONLY, "0:0:0");
	means("instructions:u", NULL, INSTRUCTIONS, "0:1:0");
	means("instructions:k", NULL, PROBESTAT_COUNTER_EXCLUDE_USER | PROBESTAT_COUNTER_EXCLUDE_HV,
	      "0:1:0");
	means("branch-instructions:ukh", NULL, PROBESTAT_COUNTER_BRANCHES, "0:4:0");
	means("cs", NULL, 0, "1:3:0");
	means("page-faults:u", NULL, USER_ONLY, "1:2:0");
	means("L1-dcache-load-misses", NULL, USER_ONLY, "3:10000:0");
	means("dtlb-stores", NULL, USER_ONLY, "3:103:0");
	means("r01c2", NULL, USER_ONLY, "4:1c2:0");
	means("rc0", NULL, INSTRUCTIONS, "4:c0:0");
	means("cpu/event=0xc4/", NULL, BRANCHES, "4:c4:0");
	means("cpu/event=0x1c2,umask=3,inv,name=z/uk", "z", PROBESTAT_COUNTER_EXCLUDE_HV,
	      "4:1008003c2:0");
	means("cpu/mem-loads,ldlat=30/", NULL, USER_ONLY, "4:1cd:1e");
	means("mem-loads", NULL, USER_ONLY, "4:1cd:3");
	means("cpu/cache-misses/", NULL, USER_ONLY, "0:3:0");
	means("cycles/name=c/u", "c", USER_ONLY, "0:0:0");
	means("tsc", NULL, 0, "9:0:0");
	means("sched:sched_switch", NULL, 0, "2:141:0");
	means("sched:sched_switch:u", NULL, USER_ONLY, "2:141:0");
	means("type=0/config=1/name=z", "z", INSTRUCTIONS, "0:1:0");
	means("type=1/config=2/name=z:u", "z", USER_ONLY, "1:2:0");

	check(parse("cycles:ppp") && counters.defs[0].precise == 3, "p is for precision");
	check(parse("task-clock,cs") && counters.units[0] && !counters.units[1],
	      "clocks have a unit");
	parse("type=1/config=2,cpu/event=1,name=a/,cs");
	is(counters.nr, 3, "commas inside slashes do not divide a list");
	events_parse(&counters, "cs", true);
	is_str(counters.names[3], "cs@cpu", "an event that is counted both ways has two names");

	sysfs_root = "hybrid";
	means("instructions", NULL, INSTRUCTIONS, "0:a00000001:0 0:400000001:0");
	means("r3c", NULL, USER_ONLY, "10:3c:0 4:3c:0");
	means("cpu_atom/cycles/", NULL, USER_ONLY, "0:a00000000:0");
	means("page-faults", NULL, 0, "1:2:0");
	sysfs_root = "arm";
	means("instructions", NULL, INSTRUCTIONS, "7:8:0 8:8:0");
	means("br_retired", NULL, BRANCHES, "7:21:0 8:21:0");
	means("LLC-loads", NULL, USER_ONLY, "3:700000002:0 3:800000002:0");
	is_error("sched:sched_switch", "mount -t tracefs");
}

static void test_mistakes(void)
{
	sysfs_root = "x86";
	is_error("", "missing");
	is_error("cycles,", "missing");
	is_error("cylces:u", "did you mean cycles");
	is_error("sched:sched_swich", "did you mean sched:sched_switch");
	is_error("cycles:x", "unknown modifier");
	is_error("cycles:pppp", "unknown modifier");
	is_error("cpu/event=1", "closing");
	is_error("cpu/umsak=1/", "did you mean umask");
	is_error("cpu/umask=256/", "too big");
	is_error("cpu/umask=-1/", "must be a number");
	is_error("cpu/far=1/", "cannot set");
	is_error("cpu/name=/", "empty");
	is_error("cpy/event=1/", "did you mean cpu");
	is_error("mem-loads.unit", "unknown event");
	is_error("config=1", "no type");
	is_error("type=0x100000000", "too big");
	is_error("type=1/event=1", "unknown term");
	is_error("r12345678901234567", "unknown event");
	is_error("cs,cs", "two events");
	is_error("r1,r2,r3,r4,r5,r6,r7,r8,r9,ra,rb,rc,rd,re,rf,r10,r11", "at most 16");
}

/* The bits of a term land where its format says, whatever surrounds the event in a list. */
static bool terms_land(void)
{
	u64 event = below(1 << 12), umask = below(1 << 8), latency = below(1 << 16);
	__autofree char *list =
		xasprintf("r%zx,cpu/umask=%llu,ldlat=%llu,event=%#llx/,type=1/config=2",
			  below(1 << 20), umask, latency, event);
	const struct probestat_event *parsed = &counters.defs[1].events[0];

	return parse(list) && counters.nr == 3 && parsed->config1 == latency &&
	       parsed->config == ((event & 0xff) | event >> 8 << 32 | umask << 8);
}

/* Any text is an error with a message, or else counters that the module's limits allow. */
static bool any_text_is_handled(void)
{
	static const char *const pieces[] = {
		"cycles", "cs",	  "cpu",    "armv8_7",	 "r1",	  "sched:sched_switch",
		"event",  "name", "type",   "=",	 "=1",	  "=0x",
		"/",	  "/",	  ",",	    ":",	 ":u",	  "p",
		"\xff",	  "..",	  "config", "mem-loads", "%s%n",  "{",
		"}",	  "'",	  "*",	    "LLC",	 "-miss",
	};
	static const char *const roots[] = { "x86", "hybrid", "arm" };
	char text[256] = "";

	sysfs_root = roots[below(ARRAY_SIZE(roots))];
	for (size_t i = 0, nr = 1 + below(7); i < nr; i++)
		strcat(text, pieces[below(ARRAY_SIZE(pieces))]);
	if (!parse(text))
		return die_message[0];
	for (size_t i = 0; i < counters.nr; i++) {
		const struct probestat_counter *def = &counters.defs[i];

		if (!*counters.names[i] || !def->nr_events || def->nr_events > PROBESTAT_MAX_PMUS)
			return false;
	}
	return counters.nr;
}

int main(void)
{
	char top[] = "/tmp/probestat-sysfs-XXXXXX";
	__autofree char *cleanup = NULL;

	if (!mkdtemp(top) || chdir(top) || system(machines))
		return 1;
	test_spellings();
	test_mistakes();
	holds(terms_land, "terms land in their bits");
	holds(any_text_is_handled, "any text gives counters or an error");
	cleanup = xasprintf("rm -r %s", top);
	return system(cleanup) || finish();
}
