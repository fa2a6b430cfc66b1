// SPDX-License-Identifier: GPL-2.0
/*
 * The PMUs of a simulated x86 machine with hybrid cores, registered with the real perf core.
 *
 * A write() of N bytes to /dev/probestat_test_pmu performs N "operations" on the caller's CPU, so a
 * test knows each true count.  Traps and interrupts in user mode add to the counts as well; see
 * event_models[].
 *
 * test_little		the last CPU
 * test_medium		the CPU before it, if there are more than two
 * test_big		the other CPUs
 * uncore_test_memory_N	boxes with a counter for each package; box N counts N + 1 for an operation
 */
#include <linux/kdebug.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#define MAX_COUNTERS 6
#define MAX_BOXES 12
#define TIMER_PERIOD_NS (50 * NSEC_PER_MSEC)
/* Like Intel's large PEBS, a buffered event calls its handler for one in this many samples. */
#define SAMPLES_PER_BUFFER 64
/*
 * Counts are kept in sevenths, so that a trap can add a fraction.  With an even denominator, the
 * carries would always fall on the same traps of the calibration routine.
 */
#define ONE 7
#define ABSENT U16_MAX

enum core_type {
	BIG,
	MEDIUM,
	LITTLE,
	NR_CORE_TYPES
};

/* The raw codes, which the aliases in sysfs repeat. */
enum event_code {
	OPERATIONS = 1,
	CYCLES,
	INSTRUCTIONS,
	CACHE_MISSES,
	BRANCH_MISSES,
	L1D_MISSES,
	STALLS,
	BRANCHES,
	NR_EVENT_CODES
};

/* A trap adds @per_trap, and a pseudo-random amount below @trap_noise. */
static const struct event_model {
	u16 per_operation[NR_CORE_TYPES];
	u16 per_trap[NR_CORE_TYPES];
	u16 trap_noise;
	u16 per_interrupt;
} event_models[NR_EVENT_CODES] = {
	[OPERATIONS] = { { ONE, ONE, ONE }, { 10 * ONE, 20 * ONE, 40 * ONE } },
	[CYCLES] = { { 2 * ONE, 3 * ONE, 5 * ONE },
		     { 100 * ONE, 250 * ONE, 700 * ONE },
		     16 * ONE,
		     20 * ONE },
	[INSTRUCTIONS] = { { ONE, ONE, ONE }, { ONE, ONE, ONE }, 0, ONE },
	[CACHE_MISSES] = { { ONE, ONE, ONE }, { 2, 2, 2 } },
	[BRANCH_MISSES] = { { 1, 1, 1 } },
	[L1D_MISSES] = { { ONE, ONE, ABSENT } },
	[STALLS] = { { ONE, ABSENT, ONE } },
	[BRANCHES] = { {}, { ONE, ONE, ONE } },
};

static unsigned int counter_counts[NR_CORE_TYPES] = { 6, 6, 4 };
module_param_array(counter_counts, uint, NULL, 0644);
MODULE_PARM_DESC(counter_counts, "Counters of a big, a medium and a little core; at most 6");

static unsigned int box_count = 3;
module_param(box_count, uint, 0444);
MODULE_PARM_DESC(box_count, "Boxes of the uncore PMU; at most 12");

static int exclude_guest = -1;
module_param(exclude_guest, int, 0644);
MODULE_PARM_DESC(exclude_guest, "1 to require that attribute, as Apple's PMU does; 0 to refuse it");

static bool filters_modes = true;
module_param(filters_modes, bool, 0644);
MODULE_PARM_DESC(filters_modes, "N to refuse exclude_user and exclude_kernel, as Cortex-A9 does");

static bool hybrid = true;
module_param(hybrid, bool, 0444);
MODULE_PARM_DESC(hybrid, "N to have only big cores");

static bool old_arm;
module_param(old_arm, bool, 0444);
MODULE_PARM_DESC(old_arm, "Have Arm's aliases and no extended types, as arm_pmu in Linux 6.1");

static unsigned int slow_traps;
module_param(slow_traps, uint, 0444);
MODULE_PARM_DESC(slow_traps, "How many more traps cost double, as on a CPU that was idle");

struct test_pmu {
	struct pmu pmu;
	char name[32];
	unsigned int index; /* enum core_type, or the number of a box */
	struct cpumask cpus;
};

/* Only its own CPU writes it, with interrupts off. */
struct cpu_state {
	u64 operation_count;
	u64 counts[NR_EVENT_CODES];
	u32 noise_state;
	struct perf_event *counters[MAX_COUNTERS];
	struct perf_event *interrupt_sources[2];
};

static DEFINE_PER_CPU(struct cpu_state, cpu_states);
static struct test_pmu pmus[NR_CORE_TYPES + MAX_BOXES];
static unsigned int pmu_count;

static struct test_pmu *to_test_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct test_pmu, pmu);
}

static enum core_type get_core_type(unsigned int cpu)
{
	if (!hybrid || !cpu || cpu + 2 < nr_cpu_ids)
		return BIG;
	return cpu + 1 < nr_cpu_ids ? MEDIUM : LITTLE;
}

static void add_activity(u64 operation_count, bool is_trap, bool is_interrupt)
{
	struct cpu_state *state;
	enum core_type type;
	unsigned long flags;
	unsigned int code;

	local_irq_save(flags);
	state = this_cpu_ptr(&cpu_states);
	type = get_core_type(smp_processor_id());
	state->operation_count += operation_count;
	state->noise_state = state->noise_state * 1664525 + 1013904223;
	for (code = OPERATIONS; code < NR_EVENT_CODES; code++) {
		const struct event_model *model = &event_models[code];

		state->counts[code] += operation_count * model->per_operation[type];
		if (is_trap)
			state->counts[code] += model->per_trap[type] +
					       reciprocal_scale(state->noise_state,
								model->trap_noise);
		if (is_interrupt)
			state->counts[code] += model->per_interrupt;
	}
	local_irq_restore(flags);
}

static u64 read_hardware(struct perf_event *event)
{
	u64 count = 0;
	int cpu;

	if (event->pmu->task_ctx_nr == perf_hw_context)
		return div_u64(this_cpu_read(cpu_states.counts[event->hw.config]), ONE);
	for_each_possible_cpu(cpu)
		if (topology_physical_package_id(cpu) == topology_physical_package_id(event->cpu))
			count += READ_ONCE(per_cpu(cpu_states.operation_count, cpu));
	return count * (to_test_pmu(event->pmu)->index + 1);
}

static void read_event(struct perf_event *event)
{
	u64 count = read_hardware(event);

	local64_add(count - local64_xchg(&event->hw.prev_count, count), &event->count);
}

static void start_event(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, read_hardware(event));
}

static void stop_event(struct perf_event *event, int flags)
{
	read_event(event);
}

static int add_box_event(struct perf_event *event, int flags)
{
	start_event(event, flags);
	return 0;
}

static int add_core_event(struct perf_event *event, int flags)
{
	unsigned int count = min_t(uint, counter_counts[to_test_pmu(event->pmu)->index],
				   MAX_COUNTERS);
	struct cpu_state *state = this_cpu_ptr(&cpu_states);

	for (event->hw.idx = 0; event->hw.idx < count; event->hw.idx++) {
		if (!state->counters[event->hw.idx]) {
			state->counters[event->hw.idx] = event;
			start_event(event, flags);
			return 0;
		}
	}
	return -EAGAIN;
}

static void delete_core_event(struct perf_event *event, int flags)
{
	stop_event(event, flags);
	this_cpu_write(cpu_states.counters[event->hw.idx], NULL);
}

/* Returns the enum event_code of @event, or 0.  Like Arm's driver, it ignores unknown bits. */
static u64 map_event(const struct perf_event *event)
{
	static const u8 hardware_codes[PERF_COUNT_HW_MAX] = {
		[PERF_COUNT_HW_CPU_CYCLES] = CYCLES,
		[PERF_COUNT_HW_INSTRUCTIONS] = INSTRUCTIONS,
		[PERF_COUNT_HW_CACHE_MISSES] = CACHE_MISSES,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = BRANCHES,
		[PERF_COUNT_HW_BRANCH_MISSES] = BRANCH_MISSES,
	};
	u64 config = event->attr.config;

#ifndef PERF_PMU_CAP_EXTENDED_HW_TYPE
	/* Later kernels choose the PMU by these bits, and clear them. */
	if (!old_arm && config >> 32 && config >> 32 != event->pmu->type)
		return 0;
	config = old_arm ? config : (u32)config;
#endif
	if (event->attr.type == PERF_TYPE_HARDWARE)
		return config < PERF_COUNT_HW_MAX ? hardware_codes[config] : 0;
	if (event->attr.type == PERF_TYPE_HW_CACHE)
		return (u32)config == PERF_COUNT_HW_CACHE_RESULT_MISS << 16 ? L1D_MISSES : 0;
	return event->attr.type == event->pmu->type && config < NR_EVENT_CODES ? config : 0;
}

static int init_core_event(struct perf_event *event)
{
	const struct test_pmu *pmu = to_test_pmu(event->pmu);
	const struct perf_event_attr *attr = &event->attr;
	u64 code = map_event(event);

	if (!code || event_models[code].per_operation[pmu->index] == ABSENT ||
	    (event->cpu >= 0 && !cpumask_test_cpu(event->cpu, &pmu->cpus)))
		return -ENOENT;
	if (attr->freq || exclude_guest == !attr->exclude_guest)
		return -EOPNOTSUPP;
	if (!filters_modes && (attr->exclude_user || attr->exclude_kernel))
		return -EINVAL;
	event->hw.config = code;
	return 0;
}

/* As uncore_pmu_event_init(), it moves the event to the CPU of its package that is in cpumask. */
static int init_box_event(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->cpu < 0 || is_sampling_event(event) || event->attr.config != OPERATIONS)
		return -EINVAL;
	event->cpu = cpumask_first_and(&to_test_pmu(event->pmu)->cpus,
				       topology_core_cpumask(event->cpu));
	return event->cpu < nr_cpu_ids ? 0 : -EINVAL;
}

#ifdef HAS_FILTER_MATCH
static int matches_cpu(struct perf_event *event)
{
	return cpumask_test_cpu(smp_processor_id(), &to_test_pmu(event->pmu)->cpus);
}
#else
static bool rejects_cpu(struct pmu *pmu, int cpu)
{
	return !cpumask_test_cpu(cpu, &to_test_pmu(pmu)->cpus);
}
#endif

/* perf_event_overflow() is not exported.  hw.last_tag is the number of periods so far. */
static void deliver_samples(struct perf_event *event)
{
	bool is_buffered = event->attr.precise_ip && !event->attr.wakeup_events;
	struct perf_sample_data data;

	read_event(event);
	while ((event->hw.last_tag + 1) * event->hw.sample_period <= local64_read(&event->count)) {
		if (++event->hw.last_tag % SAMPLES_PER_BUFFER && is_buffered)
			continue;
		perf_sample_data_init(&data, 0, event->hw.sample_period);
		event->overflow_handler(event, &data, task_pt_regs(current));
	}
}

static ssize_t perform_operations(struct file *file, const char __user *buffer, size_t count,
				  loff_t *position)
{
	unsigned int i;

	local_irq_disable();
	add_activity(count, false, false);
	for (i = 0; i < MAX_COUNTERS; i++) {
		struct perf_event *event = this_cpu_read(cpu_states.counters[i]);

		if (event && is_sampling_event(event))
			deliver_samples(event);
	}
	local_irq_enable();
	return count;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.write = perform_operations,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &device_operations,
};

/*
 * Returns how many branches doctor's routines execute between the breakpoint trap at @regs and the
 * next, or 0 in other code.  The first byte of each probed instruction is an int3, and that
 * instruction is not counted here.
 *
 *	leaf:	mov $16, %ecx; 1: mov %cl, (%rdi); add %rsi, %rdi; dec %ecx; jnz 1b; ret
 *	outer:	mov %edx, %eax; 2: call leaf; dec %eax; jnz 2b; ret
 */
static u64 predict_branches(const struct pt_regs *regs)
{
	const unsigned long leaf_size = 15;
	u8 next[4], leaf_start;

	if (copy_from_user_nofault(next, (void __user *)regs->ip, sizeof(next)))
		return 0;
	/* The leaf's entry: its loop. */
	if (!memcmp(next, "\x10\x00\x00\x00", sizeof(next)))
		return 16;
	/* The leaf's return: the caller's jnz, and a call unless this was the last. */
	if (!memcmp(next, "\xcc\xd0\xe8\xea", sizeof(next)))
		return regs->ax > 1 ? 2 : 1;
	if (memcmp(next, "\xd0\xe8\xea\xff", sizeof(next)) ||
	    copy_from_user_nofault(&leaf_start, (void __user *)(regs->ip - 1 - leaf_size), 1))
		return 0;
	/* The caller's entry: the call of a probed leaf, or else each call, loop, ret and jnz. */
	return leaf_start == 0xcc ? 1 : (u32)regs->dx * (1 + 16 + 1 + 1);
}

/* The handler reads the counters after this, so the branches go into the next trap's count. */
static void count_branches(const struct pt_regs *regs)
{
	static u64 pending_count;

	this_cpu_add(cpu_states.counts[BRANCHES], pending_count * ONE);
	pending_count = predict_branches(regs);
}

/* Where the module cannot emulate a probed ret, the CPU executes it out of line. */
static bool has_stepped_return(void)
{
	const struct uprobe_task *task = current->utask;
	u8 opcode;

	return task && task->active_uprobe &&
	       !copy_from_user_nofault(&opcode, (void __user *)task->xol_vaddr, 1) &&
	       opcode == 0xc3;
}

static int count_trap(struct notifier_block *block, unsigned long reason, void *data)
{
	const struct die_args *args = data;

	if ((reason != DIE_INT3 && reason != DIE_DEBUG) || !user_mode(args->regs))
		return NOTIFY_DONE;
	add_activity(0, true, false);
	if (slow_traps) {
		slow_traps--;
		add_activity(0, true, false);
	}
	if (reason == DIE_INT3)
		count_branches(args->regs);
	else if (has_stepped_return())
		this_cpu_add(cpu_states.counts[BRANCHES], ONE);
	return NOTIFY_DONE;
}

/* It runs before the notifier of uprobes, which ends the chain. */
static struct notifier_block trap_notifier = { .notifier_call = count_trap, .priority = INT_MAX };

static void count_interrupt(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
	add_activity(0, false, true);
}

/* The interrupts are those of a timer, and page faults. */
static int create_interrupt_sources(unsigned int cpu)
{
	struct perf_event **sources = per_cpu(cpu_states.interrupt_sources, cpu), *event;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cpu_states.interrupt_sources); i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(attr),
			.config = i ? PERF_COUNT_SW_PAGE_FAULTS : PERF_COUNT_SW_CPU_CLOCK,
			.sample_period = i ? 1 : TIMER_PERIOD_NS,
			.pinned = 1,
			.exclude_kernel = 1,
		};

		event = perf_event_create_kernel_counter(&attr, cpu, NULL, count_interrupt, NULL);
		if (IS_ERR(event))
			return PTR_ERR(event);
		sources[i] = event;
	}
	return 0;
}

static ssize_t cpus_show(struct device *dev, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "%*pbl\n",
			  cpumask_pr_args(&to_test_pmu(dev_get_drvdata(dev))->cpus));
}

static DEVICE_ATTR_RO(cpus);
static struct device_attribute dev_attr_cpumask = __ATTR(cpumask, 0444, cpus_show, NULL);
PMU_FORMAT_ATTR(event, "config:0-7");

#define ALIAS(_name, _code, _text)                                        \
	(&(struct perf_pmu_events_attr){                                  \
		.attr = __ATTR(_name, 0444, perf_event_sysfs_show, NULL), \
		.id = _code,                                              \
		.event_str = _text,                                       \
	}                                                                 \
		  .attr.attr)
#define ARM_ALIAS BIT(8)

static struct attribute *core_aliases[] = {
	ALIAS(operations, OPERATIONS, "event=1"),
	ALIAS(lines, OPERATIONS, "event=1"),
	ALIAS(lines.scale, OPERATIONS, "64"),
	ALIAS(lines.unit, OPERATIONS, "Bytes"),
	ALIAS(stalls, STALLS, "event=7"),
	ALIAS(cpu_cycles, CYCLES | ARM_ALIAS, "event=2"),
	ALIAS(inst_retired, INSTRUCTIONS | ARM_ALIAS, "event=3"),
	ALIAS(l1d_cache_refill, L1D_MISSES | ARM_ALIAS, "event=6"),
	NULL,
};

static struct attribute *box_aliases[] = {
	ALIAS(requests, OPERATIONS, "event=1"),
	ALIAS(reads, OPERATIONS, "event=1"),
	ALIAS(reads.scale, OPERATIONS, "6.103515625e-5"),
	ALIAS(reads.unit, OPERATIONS, "MiB"),
	NULL,
};

static umode_t get_alias_mode(struct kobject *kobj, struct attribute *attr, int index)
{
	u64 id = container_of(attr, struct perf_pmu_events_attr, attr.attr)->id;
	enum core_type type = to_test_pmu(dev_get_drvdata(kobj_to_dev(kobj)))->index;

	if (event_models[id & ~ARM_ALIAS].per_operation[type] == ABSENT)
		return 0;
	return old_arm || !(id & ARM_ALIAS) ? attr->mode : 0;
}

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = (struct attribute *[]){ &format_attr_event.attr, NULL },
};

static const struct attribute_group *core_groups[] = {
	&format_group,
	&(struct attribute_group){ .attrs = (struct attribute *[]){ &dev_attr_cpus.attr, NULL } },
	&(struct attribute_group){
		.name = "events", .attrs = core_aliases, .is_visible = get_alias_mode },
	NULL,
};

static const struct attribute_group *box_groups[] = {
	&format_group,
	&(struct attribute_group){
		.attrs = (struct attribute *[]){ &dev_attr_cpumask.attr, NULL } },
	&(struct attribute_group){ .name = "events", .attrs = box_aliases },
	NULL,
};

/* Registers pmus[pmu_count]. */
static int register_next_pmu(unsigned int index)
{
	struct test_pmu *pmu = &pmus[pmu_count];
	int err;

	pmu->index = index;
	pmu->pmu.module = THIS_MODULE;
	pmu->pmu.start = start_event;
	pmu->pmu.stop = stop_event;
	pmu->pmu.read = read_event;
	err = perf_pmu_register(&pmu->pmu, pmu->name, -1);
	pmu_count += !err;
	return err;
}

static int register_core_pmu(enum core_type type)
{
	static const char *const names[] = { "test_big", "test_medium", "test_little" };
	struct test_pmu *pmu = &pmus[pmu_count];
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (get_core_type(cpu) == type)
			cpumask_set_cpu(cpu, &pmu->cpus);
	if (cpumask_empty(&pmu->cpus))
		return 0;
	strscpy(pmu->name, names[type], sizeof(pmu->name));
	pmu->pmu = (struct pmu){
		.task_ctx_nr = perf_hw_context,
		.attr_groups = core_groups,
		.event_init = init_core_event,
		.add = add_core_event,
		.del = delete_core_event,
#ifdef HAS_FILTER_MATCH
		.filter_match = matches_cpu,
#else
		.filter = rejects_cpu,
#endif
	};
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
	pmu->pmu.capabilities |= PERF_PMU_CAP_HETEROGENEOUS_CPUS;
#endif
#ifdef PERF_PMU_CAP_EXTENDED_HW_TYPE
	pmu->pmu.capabilities |= old_arm ? 0 : PERF_PMU_CAP_EXTENDED_HW_TYPE;
#endif
	return register_next_pmu(type);
}

static int register_box(unsigned int number)
{
	struct test_pmu *pmu = &pmus[pmu_count];
	unsigned int cpu;

	for_each_online_cpu(cpu)
		cpumask_set_cpu(cpumask_first(topology_core_cpumask(cpu)), &pmu->cpus);
	snprintf(pmu->name, sizeof(pmu->name), "uncore_test_memory_%u", number);
	pmu->pmu = (struct pmu){
		.task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE,
		.attr_groups = box_groups,
		.event_init = init_box_event,
		.add = add_box_event,
		.del = stop_event,
	};
	return register_next_pmu(number);
}

static void release_pmus(void)
{
	unsigned int cpu, i;

	while (pmu_count)
		perf_pmu_unregister(&pmus[--pmu_count].pmu);
	for_each_possible_cpu(cpu) {
		struct perf_event **sources = per_cpu(cpu_states.interrupt_sources, cpu);

		for (i = 0; i < ARRAY_SIZE(cpu_states.interrupt_sources) && sources[i]; i++)
			perf_event_release_kernel(sources[i]);
	}
}

static int __init test_pmu_init(void)
{
	int err = box_count > MAX_BOXES ? -EINVAL : 0;
	unsigned int i;

	for (i = 0; i < NR_CORE_TYPES; i++)
		err = err ?: register_core_pmu(i);
	for (i = 0; i < box_count && !err; i++)
		err = register_box(i);
	for_each_online_cpu(i)
		err = err ?: create_interrupt_sources(i);
	err = err ?: misc_register(&device);
	if (err) {
		release_pmus();
		return err;
	}
	register_die_notifier(&trap_notifier);
	return 0;
}
module_init(test_pmu_init);

static void __exit test_pmu_exit(void)
{
	unregister_die_notifier(&trap_notifier);
	misc_deregister(&device);
	release_pmus();
}
module_exit(test_pmu_exit);

MODULE_DESCRIPTION("Simulated hybrid and uncore PMUs for the tests of probestat");
MODULE_LICENSE("GPL");
