// SPDX-License-Identifier: GPL-2.0
/* PROBESTAT_GET_ROWS and PROBESTAT_END_INTERVAL, and the count of filtered hits in the kernel. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define KERNEL_HITS 7

static int session;

static union {
	struct probestat_row row;
	struct probestat_filtered filtered;
	struct probestat_hit hit;
	char bytes[4096];
} buffer;

static struct probestat_rows make_request(enum probestat_rows_kind kind)
{
	memset(&buffer, 0, sizeof(buffer));
	return (struct probestat_rows){ .size = sizeof(struct probestat_rows),
					.kind = kind,
					.buffer = (uintptr_t)&buffer,
					.length = sizeof(buffer) };
}

static long end_interval(long pages)
{
	control(session, PROBESTAT_END_INTERVAL);
	return pages;
}

static void start_session(void)
{
	session = open_session();
	configure(session, (struct probestat_config){ .flags = PROBESTAT_CONFIG_INTERVALS,
						      .keys = { PROBESTAT_KEY_PID } });
	add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0);
	add_test_probes(session);
	add_target(session, PROBESTAT_TARGET_THREAD, 0);
	is(control(session, PROBESTAT_START), 0, "a session with intervals starts");
}

static void check_intervals(void)
{
	struct totals totals;

	caller(touch, 1);
	jumper(touch, 1);
	end_interval(0);
	caller(touch, 9);
	caller(end_interval, 0);
	caller(touch, 3);
	get_totals(session, CALLER, &totals);
	check(totals.hits == 2 && totals.unmeasured[PROBESTAT_UNFINISHED] == 1 && totals.min == 9 &&
		      totals.sum == 9,
	      "an interval has the calls that ended in it, and an open one as unfinished");
	jumper(touch, 1);
	end_interval(0);
	get_totals(session, CALLER, &totals);
	check(totals.hits == 2 && totals.measured == 2,
	      "a call that was open is measured in the next interval");
}

static void check_pieces(void)
{
	struct probestat_rows rows = make_request(PROBESTAT_ROWS_TOTALS);

	rows.length = 8;
	is(request(session, PROBESTAT_GET_ROWS, &rows), -EMSGSIZE,
	   "a buffer too small for one row is EMSGSIZE");
	rows.length = rows.out_length;
	check(!request(session, PROBESTAT_GET_ROWS, &rows) && rows.out_more &&
		      rows.out_length == buffer.row.item.size && buffer.row.probe == CALLER,
	      "the first piece has the first probe's total");
	check(!request(session, PROBESTAT_GET_ROWS, &rows) && !rows.out_more &&
		      buffer.row.probe == JUMPER && buffer.row.hits == 1,
	      "the second piece has the second probe's total, and is the last");
	is(rows.out_groups, 2, "each probe's one key counts as a group");
}

static void check_listed(void)
{
	struct probestat_row_id ids[] = { { JUMPER, 0, { 0 } }, { JUMPER, 0, { getpid() } } };
	struct probestat_rows rows = make_request(PROBESTAT_ROWS_LISTED), bad;

	rows.ids = (struct probestat_array){ (uintptr_t)ids, 2, sizeof(*ids) };
	bad = rows;
	check(!request(session, PROBESTAT_GET_ROWS, &rows) && !rows.ids.count &&
		      rows.out_length == buffer.row.item.size &&
		      buffer.row.keys[0] == ids[1].keys[0],
	      "a list of ids gives the rows that exist");

	rows = bad;
	rows.ids.stride = 8;
	is(request(session, PROBESTAT_GET_ROWS, &rows), -EINVAL, "a short id is EINVAL");
	rows = bad;
	rows.ids.address = 8;
	is(request(session, PROBESTAT_GET_ROWS, &rows), -EFAULT, "a bad list of ids is EFAULT");
	rows = bad;
	rows.buffer = 8;
	is(request(session, PROBESTAT_GET_ROWS, &rows), -EFAULT, "a bad buffer for rows is EFAULT");
	rows = bad;
	rows.flags = 1U << 31;
	is(request(session, PROBESTAT_GET_ROWS, &rows), -EOPNOTSUPP,
	   "an unknown flag for rows is EOPNOTSUPP");
	rows = bad;
	rows.kind++;
	is(request(session, PROBESTAT_GET_ROWS, &rows), -EINVAL,
	   "an unknown kind of rows is EINVAL");
	ids[0].probe = NR_TEST_PROBES;
	is(request(session, PROBESTAT_GET_ROWS, &bad), -EINVAL, "an id of no probe is EINVAL");
}

static void check_overflow_piece(void)
{
	struct probestat_rows rows = make_request(PROBESTAT_ROWS_GROUPS);

	session = open_session();
	configure(session,
		  (struct probestat_config){ .max_groups = 1, .keys = { PROBESTAT_KEY_PID } });
	add_test_probes(session);
	add_target(session, PROBESTAT_TARGET_THREAD, 0);
	control(session, PROBESTAT_START);
	jumper(touch, 1);
	caller(touch, 1);
	rows.next = (struct probestat_row_id){ .probe = CALLER, .flags = PROBESTAT_ROW_OVERFLOW };
	check(!request(session, PROBESTAT_GET_ROWS, &rows) &&
		      rows.out_length == buffer.row.item.size &&
		      buffer.row.flags == PROBESTAT_ROW_OVERFLOW && buffer.row.hits == 1,
	      "a piece of groups that starts at the overflow row has only that row");
	close(session);
}

/* The span of caller() reuses the memory of that of jumper(), which has a variable. */
static void check_slow_call_variables(void)
{
	const struct probestat_fetch store[] = { { .op = PROBESTAT_FETCH_CONST },
						 { .op = PROBESTAT_FETCH_STORE } };
	const struct probestat_probe definitions[] = {
		[CALLER] = { .kind = PROBESTAT_PROBE_SPAN },
		[JUMPER] = { .kind = PROBESTAT_PROBE_SPAN, .nr_vars = 1 },
	};
	struct probestat_probes probes = {
		.size = sizeof(probes),
		.probes = { (uintptr_t)definitions, NR_TEST_PROBES, sizeof(*definitions) },
	};
	struct probestat_rows rows = make_request(PROBESTAT_ROWS_SLOWEST);
	int program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	struct test_sites sites;

	describe_test_sites(&sites, program);
	sites.request.fetch = (struct probestat_array){ (uintptr_t)store, 2, sizeof(*store) };
	for (size_t i = 0; i < sizeof(sites.actions) / sizeof(*sites.actions); i++) {
		struct probestat_action *action = &sites.actions[i];

		if (action->probe == JUMPER && action->kind == PROBESTAT_ACTION_ENTER)
			action->fetch.count = 2;
	}
	session = open_session();
	configure(session,
		  (struct probestat_config){ .flags = PROBESTAT_CONFIG_DIRECT_READ, .slowest = 1 });
	add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0);
	request(session, PROBESTAT_ADD_PROBES, &probes);
	request(session, PROBESTAT_ADD_SITES, &sites.request);
	add_target(session, PROBESTAT_TARGET_THREAD, 0);
	control(session, PROBESTAT_START);
	caller(touch, 1);
	jumper(touch, 1);
	caller(touch, 20);
	check(!request(session, PROBESTAT_GET_ROWS, &rows) && buffer.hit.probe == CALLER &&
		      buffer.hit.data[0] == 20 && !buffer.hit.valid_vars,
	      "the slowest call of a probe without variables has no valid variable");
	close(session);
	close(program);
}

static void check_kernel_filter(void)
{
	const struct probestat_fetch reject[] = { { .op = PROBESTAT_FETCH_CONST },
						  { .op = PROBESTAT_FETCH_KEEP } };
	const struct probestat_probe probe = { .kind = PROBESTAT_PROBE_POINT, .filter = { 0, 2 } };
	const struct probestat_action action = { .frame_reg = PROBESTAT_NO_FRAME };
	const struct probestat_site site = {
		.offset = find_kernel_symbol("ksys_setsid") - find_kernel_symbol("_stext"),
		.nr_actions = 1,
	};
	struct probestat_probes probes = { .size = sizeof(probes),
					   .probes = { (uintptr_t)&probe, 1, sizeof(probe) },
					   .fetch = { (uintptr_t)reject, 2, sizeof(*reject) } };
	struct probestat_sites sites = { .size = sizeof(sites),
					 .flags = PROBESTAT_SITES_KERNEL,
					 .fd = -1,
					 .sites = { (uintptr_t)&site, 1, sizeof(site) },
					 .actions = { (uintptr_t)&action, 1, sizeof(action) } };
	struct probestat_rows rows = make_request(PROBESTAT_ROWS_TOTALS);

	session = open_session();
	configure(session, (struct probestat_config){ .flags = PROBESTAT_CONFIG_TRACE,
						      .ring_size = 1 << 16 });
	is(control(session, PROBESTAT_END_INTERVAL), -EINVAL,
	   "END_INTERVAL without PROBESTAT_CONFIG_INTERVALS is EINVAL");
	request(session, PROBESTAT_ADD_PROBES, &probes);
	is(request(session, PROBESTAT_ADD_SITES, &sites), 0, "a site in the kernel is taken");
	add_target(session, PROBESTAT_TARGET_THREAD, 0);
	control(session, PROBESTAT_START);
	for (int i = 0; i < KERNEL_HITS; i++)
		setsid();
	request(session, PROBESTAT_GET_ROWS, &rows);
	check(rows.out_length == sizeof(buffer.filtered) &&
		      buffer.filtered.item.type == PROBESTAT_ITEM_FILTERED,
	      "a kprobe whose hits are all filtered has a count and no row");
	is(buffer.filtered.count, KERNEL_HITS, "the filtered hits of a kprobe are counted");
	close(session);
}

/* Returns the traps of a tail call to an uncached return address, in a session with @flags. */
static __u64 count_first_tail_call_traps(__u32 flags)
{
	struct probestat_rows rows = make_request(PROBESTAT_ROWS_TOTALS);
	const struct probestat_trap_counts *end;

	session = open_session();
	configure(session, (struct probestat_config){ .flags = flags });
	add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0);
	add_test_probes(session);
	add_target(session, PROBESTAT_TARGET_THREAD, 0);
	control(session, PROBESTAT_START);
	jumper(touch, 1);
	rows.next.probe = JUMPER;
	request(session, PROBESTAT_GET_ROWS, &rows);
	close(session);
	end = (const void *)(buffer.bytes + buffer.row.item.size);
	return buffer.row.measured ? end[-1].sum : 0;
}

static void check_failed_read_skip(void)
{
	__u64 trap_count = count_first_tail_call_traps(0);

	check(trap_count && count_first_tail_call_traps(PROBESTAT_CONFIG_SKIP_READS) > trap_count,
	      "a failed attempt to skip a counter read counts as further traps");
}

int main(void)
{
	start_session();
	check_intervals();
	check_pieces();
	check_listed();
	close(session);
	check_overflow_piece();
	check_slow_call_variables();
	check_kernel_filter();
	check_failed_read_skip();
	return finish();
}
