// SPDX-License-Identifier: GPL-2.0
/*
 * What the removal of an unneeded breakpoint does to semaphores, error bounds and pending loops.
 * needs: per-arch
 */
#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define THREAD_COUNT 4
#define ROUND_COUNT 8
/* Not 0, where the kernel would refuse a second decrement. */
#define SEMAPHORE_BASE 100
#define REMOVAL_TRAPS 1000
#define TIMEOUT_MS 30000

extern const char program_start[] asm("__executable_start");

static volatile unsigned short semaphore = SEMAPHORE_BASE;
static atomic_bool is_stopping;
static int session;

static __u64 get_file_offset(const volatile void *data)
{
	const ElfW(Phdr) *header = (const void *)getauxval(AT_PHDR);
	uintptr_t address = (uintptr_t)data - (uintptr_t)program_start, base = 0;

	for (;; header++) {
		if (header->p_type != PT_LOAD)
			continue;
		if (!header->p_offset)
			base = header->p_vaddr;
		if (base + address - header->p_vaddr < header->p_filesz)
			return base + address - header->p_vaddr + header->p_offset;
	}
}

/* @adjust changes the sites of describe_test_sites(). */
static int start_session(pid_t pid, enum probestat_probe_kind jumper_kind,
			 void (*adjust)(struct test_sites *sites))
{
	struct probestat_probe definitions[NR_TEST_PROBES] = { [JUMPER].kind = jumper_kind };
	struct probestat_probes probes = {
		.size = sizeof(probes),
		.probes = { (uintptr_t)definitions, NR_TEST_PROBES, sizeof(*definitions) },
	};
	const struct probestat_config config = { .flags = PROBESTAT_CONFIG_WINDOWS };
	int fd = open_session(), program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	struct test_sites sites;

	describe_test_sites(&sites, program);
	if (adjust)
		adjust(&sites);
	if (configure(fd, config) ||
	    add_counter(fd, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0) ||
	    request(fd, PROBESTAT_ADD_PROBES, &probes) ||
	    request(fd, PROBESTAT_ADD_SITES, &sites.request) ||
	    add_target(fd, PROBESTAT_TARGET_PROCESS, pid) || control(fd, PROBESTAT_START))
		errx(1, "cannot start a session");
	close(program);
	return fd;
}

static void set_window(__u32 probe, enum probestat_window_op op, __u32 flags)
{
	struct probestat_window window = { probe, op };
	struct probestat_windows windows = {
		.size = sizeof(windows),
		.flags = flags,
		.windows = { (uintptr_t)&window, 1, sizeof(window) },
	};

	if (request(session, PROBESTAT_SET_WINDOWS, &windows))
		errx(1, "cannot set a window");
}

/* Leaves only the entry of caller(), as a USDT marker. */
static void make_marker(struct test_sites *sites)
{
	sites->request.sites.count = 1;
	sites->request.actions.count = 1;
	sites->sites[0].semaphore = get_file_offset(&semaphore);
	sites->actions[0] = (struct probestat_action){ .probe = JUMPER,
						       .frame_reg = PROBESTAT_NO_FRAME };
}

static void *call_until_stopped(void *)
{
	while (!is_stopping)
		caller(touch, 0);
	return nullptr;
}

static bool wait_for_removal(void)
{
	for (int i = 0; i < TIMEOUT_MS && !is_test_code_unmodified(); i++)
		usleep(1000);
	return is_test_code_unmodified();
}

/* A session on another process keeps the site registered, so only hits show that it is unneeded. */
static void test_semaphore(void)
{
	int other_session, raised_count = 0, restored_count = 0;
	pthread_t threads[THREAD_COUNT];
	pid_t child = fork();

	if (!child)
		_exit(pause());
	other_session = start_session(child, PROBESTAT_PROBE_POINT, make_marker);
	for (int i = 0; i < THREAD_COUNT; i++)
		pthread_create(&threads[i], nullptr, call_until_stopped, nullptr);
	for (int round = 0; round < ROUND_COUNT; round++) {
		session = start_session(0, PROBESTAT_PROBE_POINT, make_marker);
		raised_count += semaphore == SEMAPHORE_BASE + 1;
		if (round % 2)
			set_window(JUMPER, PROBESTAT_WINDOW_DISABLE, 0);
		else
			control(session, PROBESTAT_STOP);
		restored_count += wait_for_removal() && semaphore == SEMAPHORE_BASE;
		close(session);
	}
	is_stopping = true;
	for (int i = 0; i < THREAD_COUNT; i++)
		pthread_join(threads[i], nullptr);
	is(raised_count, ROUND_COUNT, "arming a shared marker increments its semaphore once");
	is(restored_count, ROUND_COUNT,
	   "threads that hit an unneeded marker decrement its semaphore once");
	close(other_session);
	kill(child, SIGKILL);
	waitpid(child, nullptr, 0);
}

/* The entry of caller() becomes a jump back to that of jumper(), which is a point. */
static void make_loop(struct test_sites *sites)
{
	sites->sites[1] = sites->sites[2];
	sites->request.sites.count = 2;
	sites->request.actions.count = 2;
	sites->actions[0].kind = PROBESTAT_ACTION_LOOP;
	sites->actions[0].probe = JUMPER;
	sites->actions[1] = (struct probestat_action){ .flags = PROBESTAT_ACTION_AT_ENTRY,
						       .probe = JUMPER,
						       .frame_reg = PROBESTAT_NO_FRAME };
}

/* Passes the entry of jumper() once, while @probe is disabled. */
static long enter_between_windows(long probe)
{
	set_window(probe, PROBESTAT_WINDOW_DISABLE, PROBESTAT_WINDOWS_SWEEP);
	jumper(touch, 0);
	set_window(probe, PROBESTAT_WINDOW_ENABLE, 0);
	return 0;
}

static void test_loop(void)
{
	struct totals totals;

	session = start_session(0, PROBESTAT_PROBE_POINT, make_loop);
	caller(enter_between_windows, CALLER);
	get_totals(session, JUMPER, &totals);
	is(totals.hits, 0, "a jump to the entry is no call if another probe's window closes");
	caller(enter_between_windows, JUMPER);
	jumper(touch, 0);
	get_totals(session, JUMPER, &totals);
	is(totals.hits, 1, "a jump to the entry as a window closes hides no call of the next");
	close(session);
}

/* The module defers a removal inside a span until that has had 16 traps. */
static long hit_disabled_probe(long)
{
	set_window(JUMPER, PROBESTAT_WINDOW_DISABLE, 0);
	for (int i = 0; i < 20; i++)
		jumper(touch, 0);
	return 0;
}

static void test_removal_price(void)
{
	struct probestat_costs costs = { .size = sizeof(costs), .removal_traps = REMOVAL_TRAPS };
	__u64 buffer[1024];
	struct probestat_rows rows = { .size = sizeof(rows),
				       .kind = PROBESTAT_ROWS_TOTALS,
				       .buffer = (uintptr_t)buffer,
				       .length = sizeof(buffer) };
	const struct probestat_row *row = (const void *)buffer;
	const struct probestat_trap_counts *traps;
	struct probestat_status status;

	session = start_session(0, PROBESTAT_PROBE_SPAN, nullptr);
	request(session, PROBESTAT_SET_COSTS, &costs);
	caller(hit_disabled_probe, 0);
	get_status(session, &status);
	is(status.out_overhead.removals, 2, "the removal of each disabled site is counted");
	request(session, PROBESTAT_GET_ROWS, &rows);
	traps = (const void *)((const char *)row + row->item.size - sizeof(*traps));
	is(traps->sum / REMOVAL_TRAPS, 2, "each removal adds removal_traps to the span around it");
	close(session);
}

int main(void)
{
	test_semaphore();
	test_loop();
	test_removal_price();
	return finish();
}
