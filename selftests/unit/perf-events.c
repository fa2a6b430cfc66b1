// SPDX-License-Identifier: GPL-2.0
/*
 * Every event spelling in perf-list(1) of Linux 6.12, and in its grammar: each has perf's encoding,
 * or an error that names its equivalent or the reason for none.
 * packages: linux-perf
 */
#include <unistd.h>

#include "lib/format.h"
#include "parsers.h"
#include "runtime/events/events.h"

static const char mock_machine[] =
	"put() { mkdir -p $(dirname $1) && echo $2 >$1; }\n"
	"pmu() { dir=$top/bus/event_source/devices/$1; put $dir/type $2; cd $dir; }\n"
	"top=$PWD; id=100\n"
	"for name in sched/sched_switch sched/sched_wakeup sched/sched_waking irq/irq_entry \\\n"
	"	xhci-hcd/xhci_urb_enqueue $(seq -f syscalls/sys_enter_%g 17); do\n"
	"	put kernel/tracing/events/$name/id $id; id=$((id + 1))\n"
	"done\n"
	"pmu cpu 4; put format/event config:0-7,32-35; put format/umask config:8-15\n"
	"put format/inv config:23; put format/cmask config:24-31\n"
	"put events/instructions event=0xc0\n"
	"for n in 0 1; do\n"
	"	pmu uncore_imc_$n 2$n; put cpumask 0; put format/event config:0-7\n"
	"	put events/cas_count_read event=4; put events/cas_count_write event=5\n"
	"done\n"
	"for n in 0 1 2 3 4; do pmu engine_$n 3$n; done\n"
	"for n in 0 1; do pmu arm_dsu_$n 4$n; put cpumask $n; done\n"
	"pmu power 11; put cpumask 0; put format/event config:0-7\n"
	"put events/energy-cores event=1; pmu ibs_op 12; pmu intel_pt 13; pmu arm_spe_0 14\n"
	"pmu hv_gpci 15; put format/request config:0-31; put format/phys_processor_idx config:32-63\n"
	"put events/dtbp_ptitc 'request=0x10,phys_processor_idx=?'\n";

/* Those that need no sysfs, so that this machine's perf gives the truth. */
static const char *const portable_spellings[] = {
	"cycles:u,cpu-cycles:k,instructions:h,cache-references:uk,cache-misses:ukh",
	"branches:u,branch-instructions:u,branch-misses:u,bus-cycles:u,ref-cycles:u",
	"stalled-cycles-frontend:u,idle-cycles-frontend:u,stalled-cycles-backend:u",
	"idle-cycles-backend:u,r1a8:u,r076:u,r0C1:u,r20000038f:u,0:1:u,1:0x2",
	"cpu-clock,task-clock,page-faults,faults,minor-faults,major-faults,context-switches,cs",
	"cpu-migrations,migrations,alignment-faults,emulation-faults,dummy,cgroup-switches",
	"L1-dcache:u,l1-d-load:u,l1d-loads:u,L1-data-read:u,L1-icache-refs:u,l1-i-Reference:u",
	"l1i-ops:u,L1-instruction-access:u,LLC-misses:u,L2-miss:u,dTLB-store:u,d-tlb-stores:u",
	"Data-TLB-write:u,iTLB-load-misses:u,i-tlb-misses:u,Instruction-TLB-read-miss:u",
	"branch-loads:u,bpu-load-misses:u,btb-miss:u,bpc:u,node-prefetch:u,node-prefetches:u",
	"LLC-speculative-read:u,LLC-speculative-load-misses:u,l1d-miss-store:u",
	"cs:u,cs:k,cs:h,cs:I,cycles:uG,cycles:uH,cycles:uGH,cs:P,cs:S,cs:D,cs:W",
	"{instructions,cycles}:u,named{faults,cs},{faults:k,cs}:u,{minor-faults,major-faults}:S",
	"cs/name='a,b:c=1'/,faults/name=f/u,cycles/config=1/k",
};

/* The encodings are those that the manual page gives, or else follow from mock_machine. */
static const char *const spellings[][2] = {
	{ "cpu/r1a8/", "cpu/r1a8/=4:1a8:u" },
	{ "cpu/r0x1a8/", "cpu/r0x1a8/=4:1a8:u" },
	{ "cpu/r20000038f/k", "cpu/r20000038f/k=4:20000038f:k" },
	{ "cpu/r0x20000038f,name=a/", "a=4:20000038f:u" },
	{ "cpu/event=0x28f,umask=3,name=a/", "a=4:20000038f:u" },
	{ "cpu/event=0xa8,umask=0x1,name=LSD.UOPS_CYCLES,cmask=0x1/",
	  "LSD.UOPS_CYCLES=4:10001a8:u" },
	{ "cpu/event=0xa8,umask=0x1,cmask=0x1,name='LSD.UOPS_CYCLES:cmask=0x1'/",
	  "LSD.UOPS_CYCLES:cmask=0x1=4:10001a8:u" },
	{ "cpu/name='a/b,{c}',inv/,cs", "a/b,{c}=4:800000:u cs=1:3:" },
	{ "cpu/config=1,config1=2,config2=3,name=a/", "a=4:1/2:u" },
	{ "cpu/LLC-misses,name=a/", "a=3:10002:u" },
	{ "'cs':u", "'cs':u=1:3:u" },
	{ "cpu-cycles:p,r076:pp,r0C1:ppp",
	  "cpu-cycles:p=0:0:up r076:pp=4:76:upp r0C1:ppp=4:c1:uppp" },
	{ "bpf-output", "bpf-output=1:a:" },
	{ "duration_time", "duration_time=1:1:" },
	{ "cycles:P", "cycles:P=0:0:u" },
	{ "ibs_op//,ibs_op//p", "ibs_op//=12:0: ibs_op//p=12:0:p" },
	{ "uncore_imc_0/cas_count_read,name=a/", "a@cpu=20:4:" },
	{ "imc/cas_count_read,name=a/", "a@cpu=20:4+21:4:" },
	{ "uncore_imc/cas_count_write,name=a/", "a@cpu=20:5+21:5:" },
	{ "*imc*/cas_count_write,name=a/", "a@cpu=20:5+21:5:" },
	{ "cas_count_read", "cas_count_read@cpu=20:4+21:4:" },
	{ "power/energy-cores/", "power/energy-cores/@cpu=11:1:" },
	{ "hv_gpci/dtbp_ptitc,phys_processor_idx=0x2,name=a/", "a=15:200000010:" },
	{ "hv_gpci/phys_processor_idx=0x2,dtbp_ptitc,name=a/", "a=15:200000010:" },
	{ "{instructions,cycles}", "instructions=0:1:u cycles=0:0:u" },
	{ "{cycles,instructions}:S", "cycles=0:0:u instructions=0:1:u" },
	{ "{cycles:u,cpu/inv/,type=1/config=2}:uk",
	  "cycles:uk=0:0:uk cpu/inv/uk=4:800000:uk type=1/config=2:uk=1:2:uk" },
	{ "sched:sched_wak*", "sched:sched_wakeup=2:65: sched:sched_waking=2:66:" },
	{ "{?rq:*,cs}:k", "irq:irq_entry:k=2:67:k cs:k=1:3:k" },
	{ "*:sched_s[vw]itch/name=a/", "a=2:64:" },
	{ "xhci-hcd:xhci_urb_enqueue", "xhci-hcd:xhci_urb_enqueue=2:68:" },
	/* Skylake, with the encodings of tools/perf/pmu-events. */
	{ "inst_retired.any", "inst_retired.any=4:c0:u" },
	{ "INST_RETIRED.ANY:k", "INST_RETIRED.ANY:k=4:c0:k" },
	{ "cpu_clk_unhalted.thread", "cpu_clk_unhalted.thread=4:3c:u" },
	{ "cpu_clk_unhalted.ref_tsc", "cpu_clk_unhalted.ref_tsc=4:300:u" },
	{ "mem_load_retired.l3_miss:pp", "mem_load_retired.l3_miss:pp=4:20d1:upp" },
	{ "lsd.uops/cmask=1,name=a/", "a=4:10001a8:u" },
	{ "cpu/inv,lsd.uops,name=a/", "a=4:8001a8:u" },
	{ "inst_retired:any_p:k:c=1:i", "inst_retired:any_p:k:c=1:i=4:18000c0:k" },
	{ "inst_retired:any_p:u:k", "inst_retired:any_p:u:k=4:c0:uk" },
};

static const char *const refused_spellings[][2] = {
	{ "cycles:e", "drop\nthe modifier e" },
	{ "{cycles,instructions}:e", "not in a group" },
	{ "cycles:b", "BPF cannot share" },
	{ "cycles:R", "retirement latency" },
	{ "cs:G", "only a hardware event" },
	{ "user_time", "count cycles:u" },
	{ "system_time", "cycles:k" },
	{ "mem:0x1000", "probestat annotate" },
	{ "mem:0x1000/8:w", "breakpoint" },
	{ "sdt_libc:setjmp", "%sdt_PROVIDER:NAME without -e" },
	{ "%sdt_libc:setjmp", "a marker is a probe" },
	{ "intel_pt//u", "AUX buffer" },
	{ "arm_spe//", "AUX buffer" },
	{ "engine/config=1/", "too many PMUs; name one" },
	{ "arm_dsu/config=1/", "different CPUs; name one" },
	{ "hv_gpci/dtbp_ptitc/", "hv_gpci/dtbp_ptitc,phys_processor_idx=N/" },
	{ "hv_gpci/dtbp_ptitc,phys_processor_idx=?/", "must be a number" },
	{ "cpu/event=0,umask=0x3,percore=1/", "--by cpu" },
	{ "cycles/period=1000/", "-c PERIOD" },
	{ "cpu/event=1,freq=99/", "-F HZ" },
	{ "cycles/call-graph=dwarf/", "-g" },
	{ "cycles/stack-size=8/", "-g" },
	{ "cycles/max-stack=8/", "-g" },
	{ "cycles/nr=8/", "--max-calls" },
	{ "cycles/metric-id=a/", "name=" },
	{ "cycles/inherit/", "-p PID" },
	{ "cycles/no-inherit/", "-t TID" },
	{ "cycles/time=0/", "perf record" },
	{ "cycles/overwrite/", "perf record" },
	{ "cycles/no-overwrite/", "perf record" },
	{ "cycles/branch_type=any/", "perf record" },
	{ "cycles/aux-output/", "perf record" },
	{ "cycles/aux-sample-size=8/", "perf record" },
	{ "cpu/config3=1/", "perf record" },
	{ "syscalls:*", "matches 17 tracepoints" },
	{ "absent:*", "matches 0 tracepoints" },
	{ "inst_retired.ayn", "did you mean inst_retired.a" },
	{ "LLC-misses-misses", "unknown event" },
	{ "LLC-", "unknown event" },
	{ "{cycles", "not a group" },
	{ "{cycles,{cs}}", "not a group" },
	{ "{cycles}:x", "not a group" },
	{ "{cycles,}", "missing" },
};

static struct counters counters;

static void parse_text(void *list)
{
	counters = (struct counters){};
	events_parse(&counters, list, false);
}

static void append_flag(char **text, bool is_set, const char *name)
{
	if (is_set)
		append_format(text, " ", "%s 1", name);
}

/* The fields of @def that select what it counts, as `perf stat -vv` prints them, on one line. */
static char *format_attributes(const struct probestat_counter *def)
{
	char *text = xstrdup("");

	if (def->events[0].type)
		append_format(&text, " ", "type %u", def->events[0].type);
	if (def->events[0].config)
		append_format(&text, " ", "config %#llx", def->events[0].config);
	append_flag(&text, def->flags & PROBESTAT_COUNTER_EXCLUDE_USER, "exclude_user");
	append_flag(&text, def->flags & PROBESTAT_COUNTER_EXCLUDE_KERNEL, "exclude_kernel");
	append_flag(&text, def->flags & PROBESTAT_COUNTER_EXCLUDE_HV, "exclude_hv");
	append_flag(&text, def->flags & PROBESTAT_COUNTER_EXCLUDE_IDLE, "exclude_idle");
	append_flag(&text,
		    def->flags & PROBESTAT_COUNTER_GUEST && !(def->flags & PROBESTAT_COUNTER_HOST),
		    "exclude_host");
	return text;
}

/* perf prints the first attributes before it opens them, so this needs no PMU or privilege. */
static char *get_perf_attributes(const char *event)
{
	char line[256] = "";
	FILE *perf;

	setenv("EVENT", event, 1);
	perf = popen("perf stat -vv -e \"$EVENT\" true 2>&1 | awk '"
		     "/^perf_event_attr/ { count++ } "
		     "count == 1 && /^  (type|config|exclude_(user|kernel|hv|idle|host)) / "
		     "{ printf \"%s%s %s\", separator, $1, $2; separator = \" \" } "
		     "END { if (!count) printf \"refused by perf\" }'",
		     "r");
	if (!perf || (!fgets(line, sizeof(line), perf) && ferror(perf)) || pclose(perf))
		return xstrdup("cannot run perf");
	return xstrdup(line);
}

static void test_against_perf(const char *list)
{
	while (list) {
		char *event = take_next_event(&list);

		is_str(survives(parse_text, event) ? format_attributes(counters.defs) : die_message,
		       get_perf_attributes(event), "%s has perf's encoding", event);
	}
}

/* "NAME=TYPE:CONFIG[/CONFIG1][+...]:MODIFIERS" for each counter, with "@cpu" if it is per CPU. */
static char *format_counters(void)
{
	char *text = NULL;

	for (size_t i = 0; i < counters.nr; i++) {
		const struct probestat_counter *def = &counters.defs[i];
		bool has_modes = def->flags & PROBESTAT_COUNTER_EXCLUDE_HV;

		append_format(&text, " ", "%s%s", counters.names[i],
			      def->flags & PROBESTAT_COUNTER_PER_CPU ? "@cpu" : "");
		for (u32 j = 0; j < def->nr_events; j++) {
			append_format(&text, j ? "+" : "=", "%u:%llx", def->events[j].type,
				      def->events[j].config);
			if (def->events[j].config1)
				append_format(&text, "/", "%llx", def->events[j].config1);
		}
		append_format(&text, ":", "%s%s%.*s",
			      has_modes && !(def->flags & PROBESTAT_COUNTER_EXCLUDE_USER) ? "u" :
											    "",
			      has_modes && !(def->flags & PROBESTAT_COUNTER_EXCLUDE_KERNEL) ? "k" :
											      "",
			      def->precise, "ppp");
	}
	return text;
}

static void check_counting(void *list)
{
	counters = (struct counters){};
	events_parse(&counters, list, true);
	events_check_counting(&counters);
}

int main(void)
{
	char top[] = "/tmp/probestat-sysfs-XXXXXX";

	if (!mkdtemp(top) || chdir(top) || system(mock_machine))
		return 1;
	sysfs_root = top;
	setenv("LIBPFM_FORCE_PMU", "skl", 1);

	for (size_t i = 0; i < ARRAY_SIZE(portable_spellings); i++)
		test_against_perf(portable_spellings[i]);
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		is_str(survives(parse_text, (void *)spellings[i][0]) ? format_counters() :
								       die_message,
		       spellings[i][1], "%s has its documented encoding", spellings[i][0]);
	for (size_t i = 0; i < ARRAY_SIZE(refused_spellings); i++)
		if (!check(!survives(parse_text, (void *)refused_spellings[i][0]) &&
				   strstr(die_message, refused_spellings[i][1]),
			   "%s is refused with its equivalent or reason", refused_spellings[i][0]))
			note("%s", die_message);

	check(survives(check_counting, "cycles:P,cpu-clock:P"), "the modifier P is valid in stat");
	check(!survives(check_counting, "cpu-clock:I"), "a per-CPU count cannot exclude idle time");
	survives(parse_text, "inst_retired.any");
	check(counters.defs[0].flags & PROBESTAT_COUNTER_INSTRUCTIONS,
	      "inst_retired.any is known to count instructions");
	return system(xasprintf("rm -r %s", top)) || finish();
}
