// SPDX-License-Identifier: GPL-2.0
/* Multiplexing, error states and hybrid PMUs, which no emulated PMU has.  perf is mocked. */
#include <linux/perf_event.h>
#include <linux/slab.h>

#define BIG_CORE 100
#define LITTLE_CORE 101

/* CPU 0 is big and CPU 1 is little. */
static struct perf_event *fake_create(struct perf_event_attr *attr, int cpu,
				      struct task_struct *task, perf_overflow_handler_t handler,
				      void *context)
{
	struct perf_event *event;

	if (attr->type > LITTLE_CORE || (!task && attr->type != BIG_CORE + cpu))
		return ERR_PTR(-ENOENT);
	event = kzalloc(sizeof(*event), GFP_KERNEL);
	if (!event)
		return ERR_PTR(-ENOMEM);
	event->attr = *attr;
	return event;
}

/* Time that passes during the next read, between fetching the one time and the other. */
static u64 torn_read_time;

static u64 fake_read(struct perf_event *event, u64 *enabled, u64 *running)
{
	*enabled = event->total_time_enabled;
	event->total_time_enabled += torn_read_time;
	event->total_time_running += torn_read_time;
	torn_read_time = 0;
	*running = event->total_time_running;
	return local64_read(&event->count);
}

static void fake_enable(struct perf_event *event)
{
	event->state = PERF_EVENT_STATE_ACTIVE;
}

#define perf_event_create_kernel_counter fake_create
#define perf_event_read_value fake_read
#define perf_event_enable fake_enable
#define perf_event_release_kernel kfree

#include "counter/counter_instance.c"
#include "suites.h"

void ps_handle_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
}

struct fixture {
	struct ps_counter counter;
	struct ps_counter_instance instance;
	u64 value;
	bool interrupted;
};

static struct fixture *open_instance(struct kunit *test, unsigned int nr_events,
				     struct task_struct *task, int cpu)
{
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, fixture);
	fixture->counter.def.nr_events = nr_events;
	fixture->counter.def.events[0].type = BIG_CORE;
	fixture->counter.def.events[1].type = LITTLE_CORE;
	KUNIT_ASSERT_EQ(test,
			ps_counter_instance_open(&fixture->instance, &fixture->counter, task, cpu,
						 0),
			0);
	test->priv = fixture;
	return fixture;
}

static void tear_down(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	if (fixture)
		ps_counter_instance_close(&fixture->instance);
}

static void set_event(struct perf_event *event, enum perf_event_state state, u64 count, u64 enabled,
		      u64 running)
{
	event->state = state;
	local64_set(&event->count, count);
	event->total_time_enabled = enabled;
	event->total_time_running = running;
	event->tstamp = enabled;
}

static unsigned int read_instance(struct fixture *fixture)
{
	fixture->interrupted = false;
	return ps_counter_instance_read(&fixture->instance, false, &fixture->value,
					&fixture->interrupted);
}

/* Reads the instance while @active_event is on this CPU.  The fake reads do not sleep. */
static unsigned int read_hybrid_instance(struct fixture *fixture, struct perf_event *active_event)
{
	unsigned int status;

	active_event->oncpu = get_cpu();
	status = read_instance(fixture);
	put_cpu();
	return status;
}

static void time_off_the_pmu_is_noticed_once(struct kunit *test)
{
	struct fixture *fixture = open_instance(test, 1, current, -1);
	struct perf_event *event = fixture->instance.events[0];

	KUNIT_EXPECT_TRUE(test, event->attr.pinned != 0);
	set_event(event, PERF_EVENT_STATE_ACTIVE, 10, 100, 100);
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PS_MEASURED);
	KUNIT_EXPECT_FALSE(test, fixture->interrupted);

	set_event(event, PERF_EVENT_STATE_ACTIVE, 20, 200, 170);
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PS_MEASURED);
	KUNIT_EXPECT_TRUE(test, fixture->interrupted);

	set_event(event, PERF_EVENT_STATE_ACTIVE, 30, 300, 270);
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PS_MEASURED);
	KUNIT_EXPECT_FALSE(test, fixture->interrupted);
	KUNIT_EXPECT_EQ(test, fixture->value, 30);
	KUNIT_EXPECT_FALSE(test,
			   ps_counter_instance_read_total(&fixture->instance, &fixture->value));
}

static void a_torn_read_is_no_gap(struct kunit *test)
{
	struct fixture *fixture = open_instance(test, 1, current, -1);

	set_event(fixture->instance.events[0], PERF_EVENT_STATE_ACTIVE, 10, 100, 100);
	torn_read_time = 5;
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PS_MEASURED);
	KUNIT_EXPECT_FALSE(test, fixture->interrupted);
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PS_MEASURED);
	KUNIT_EXPECT_FALSE(test, fixture->interrupted);
	torn_read_time = 5;
	KUNIT_EXPECT_TRUE(test,
			  ps_counter_instance_read_total(&fixture->instance, &fixture->value));
}

static void a_software_event_is_never_multiplexed(struct kunit *test)
{
	struct fixture *fixture = open_instance(test, 1, current, -1);

	fixture->instance.events[0]->event_caps = PERF_EV_CAP_SOFTWARE;
	set_event(fixture->instance.events[0], PERF_EVENT_STATE_ACTIVE, 10, 100, 98);
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PS_MEASURED);
	KUNIT_EXPECT_FALSE(test, fixture->interrupted);
	KUNIT_EXPECT_TRUE(test,
			  ps_counter_instance_read_total(&fixture->instance, &fixture->value));
}

/* In PERF_EVENT_STATE_ERROR, the count and both times stop, so there is no gap to detect. */
static void a_counter_in_error_is_invalid_and_is_restarted(struct kunit *test)
{
	struct fixture *fixture = open_instance(test, 1, current, -1);

	set_event(fixture->instance.events[0], PERF_EVENT_STATE_ERROR, 10, 100, 100);
	ps_counter_instance_start(&fixture->instance, 0);
	KUNIT_EXPECT_FALSE(test,
			   ps_counter_instance_read_total(&fixture->instance, &fixture->value));
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PROBESTAT_MULTIPLEXED);
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PS_MEASURED);
	KUNIT_EXPECT_FALSE(test,
			   ps_counter_instance_read_total(&fixture->instance, &fixture->value));
}

static void a_stopped_counter_gives_its_reason(struct kunit *test)
{
	struct fixture *fixture = open_instance(test, 1, current, -1);
	struct perf_event *event = fixture->instance.events[0];

	set_event(event, PERF_EVENT_STATE_INACTIVE, 0, 0, 0);
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PROBESTAT_MULTIPLEXED);
	set_event(event, PERF_EVENT_STATE_EXIT, 0, 0, 0);
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PROBESTAT_SETUID);
	set_event(event, PERF_EVENT_STATE_OFF, 0, 0, 0);
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PROBESTAT_NO_COUNTER);
	ps_counter_instance_close(&fixture->instance);
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PROBESTAT_NO_COUNTER);
}

static void hybrid_events_are_summed_unscaled(struct kunit *test)
{
	struct fixture *fixture = open_instance(test, 2, current, -1);
	struct perf_event **events = fixture->instance.events;

	set_event(events[0], PERF_EVENT_STATE_INACTIVE, 700, 100, 60);
	set_event(events[1], PERF_EVENT_STATE_ACTIVE, 50, 100, 40);
	KUNIT_EXPECT_EQ(test, read_hybrid_instance(fixture, events[1]), PS_MEASURED);
	KUNIT_EXPECT_FALSE(test, fixture->interrupted);
	KUNIT_EXPECT_EQ(test, fixture->value, 750);
	KUNIT_EXPECT_TRUE(test,
			  ps_counter_instance_read_total(&fixture->instance, &fixture->value));

	/* After 10 ns on a third core type. */
	set_event(events[0], PERF_EVENT_STATE_ACTIVE, 800, 200, 140);
	set_event(events[1], PERF_EVENT_STATE_INACTIVE, 60, 200, 50);
	KUNIT_EXPECT_EQ(test, read_hybrid_instance(fixture, events[0]), PS_MEASURED);
	KUNIT_EXPECT_TRUE(test, fixture->interrupted);
	KUNIT_EXPECT_EQ(test, read_hybrid_instance(fixture, events[0]), PS_MEASURED);
	KUNIT_EXPECT_FALSE(test, fixture->interrupted);
	KUNIT_EXPECT_FALSE(test,
			   ps_counter_instance_read_total(&fixture->instance, &fixture->value));

	/* On a third kind of core. */
	events[0]->state = PERF_EVENT_STATE_INACTIVE;
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PROBESTAT_MULTIPLEXED);

	events[0]->state = PERF_EVENT_STATE_ERROR;
	events[1]->state = PERF_EVENT_STATE_ACTIVE;
	KUNIT_EXPECT_EQ(test, read_instance(fixture), PROBESTAT_MULTIPLEXED);
}

static void a_cpu_takes_only_its_own_pmu_and_a_thread_needs_all(struct kunit *test)
{
	struct fixture *fixture = open_instance(test, 2, NULL, 1);
	struct ps_counter_instance other = {};

	KUNIT_EXPECT_EQ(test, fixture->instance.nr_events, 1);
	KUNIT_EXPECT_EQ(test, fixture->instance.events[0]->attr.type, LITTLE_CORE);

	fixture->counter.def.events[1].type = LITTLE_CORE + 1;
	KUNIT_EXPECT_EQ(test, ps_counter_instance_open(&other, &fixture->counter, current, -1, 0),
			-ENOENT);
	KUNIT_EXPECT_EQ(test, other.nr_events, 0);
}

/* Returns the attributes that perf gets for a counter with @flags and @period. */
static struct perf_event_attr *get_attributes(struct kunit *test, u32 flags, u64 period)
{
	struct fixture *fixture = test->priv;

	if (!fixture)
		fixture = open_instance(test, 1, current, -1);
	ps_counter_instance_close(&fixture->instance);
	fixture->counter.def.flags = flags;
	fixture->counter.def.period = period;
	KUNIT_ASSERT_EQ(test,
			ps_counter_instance_open(&fixture->instance, &fixture->counter, current, -1,
						 0),
			0);
	return &fixture->instance.events[0]->attr;
}

static void flags_select_host_guest_and_idle(struct kunit *test)
{
	struct perf_event_attr *attr = get_attributes(test, PROBESTAT_COUNTER_HOST, 0);

	KUNIT_EXPECT_TRUE(test, attr->exclude_guest && !attr->exclude_host && !attr->exclude_idle);
	attr = get_attributes(test, PROBESTAT_COUNTER_GUEST | PROBESTAT_COUNTER_EXCLUDE_IDLE, 0);
	KUNIT_EXPECT_TRUE(test, !attr->exclude_guest && attr->exclude_host && attr->exclude_idle);
	attr = get_attributes(test, PROBESTAT_COUNTER_HOST | PROBESTAT_COUNTER_GUEST, 0);
	KUNIT_EXPECT_TRUE(test, !attr->exclude_guest && !attr->exclude_host);
}

/* The condition under which intel_pmu_hw_config() does not select large PEBS. */
static void a_fixed_period_wakes_up_at_every_sample(struct kunit *test)
{
	struct perf_event_attr *attr = get_attributes(test, 0, 1000);

	KUNIT_EXPECT_TRUE(test, attr->wakeup_events == 1 && !attr->watermark);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(time_off_the_pmu_is_noticed_once),
	KUNIT_CASE(a_torn_read_is_no_gap),
	KUNIT_CASE(a_software_event_is_never_multiplexed),
	KUNIT_CASE(a_counter_in_error_is_invalid_and_is_restarted),
	KUNIT_CASE(a_stopped_counter_gives_its_reason),
	KUNIT_CASE(hybrid_events_are_summed_unscaled),
	KUNIT_CASE(a_cpu_takes_only_its_own_pmu_and_a_thread_needs_all),
	KUNIT_CASE(flags_select_host_guest_and_idle),
	KUNIT_CASE(a_fixed_period_wakes_up_at_every_sample),
	{},
};

struct kunit_suite ps_counter_instance_suite = {
	.name = "probestat_counter_instance",
	.exit = tear_down,
	.test_cases = cases,
};
