// SPDX-License-Identifier: GPL-2.0
/*
 * A counter at a point in the kernel has the cost of every earlier hit removed.
 * needs: once
 */
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

/* Far more than the faults that the test takes.  It is negative, so a hit raises the readings. */
#define HIT_COST (-1000000)

static int add_costly_counter(int session)
{
	struct probestat_counter counter = {
		.size = sizeof(counter),
		.nr_events = 1,
		.events = { { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS } },
		.open_cost = { HIT_COST, HIT_COST, HIT_COST },
		.close_cost = { HIT_COST, HIT_COST, HIT_COST },
	};

	return request(session, PROBESTAT_ADD_COUNTER, &counter);
}

static int add_sync_point(int session)
{
	struct probestat_probe probe = { .kind = PROBESTAT_PROBE_POINT };
	struct probestat_probes probes = {
		.size = sizeof(probes),
		.probes = { (uintptr_t)&probe, 1, sizeof(probe) },
	};
	struct probestat_site site = {
		.offset = find_kernel_symbol("ksys_sync") - find_kernel_symbol("_stext"),
		.nr_actions = 1,
	};
	struct probestat_action action = { .frame_reg = PROBESTAT_NO_FRAME,
					   .probe = NR_TEST_PROBES };
	struct probestat_sites sites = {
		.size = sizeof(sites),
		.flags = PROBESTAT_SITES_KERNEL,
		.fd = -1,
		.sites = { (uintptr_t)&site, 1, sizeof(site) },
		.actions = { (uintptr_t)&action, 1, sizeof(action) },
	};

	return request(session, PROBESTAT_ADD_PROBES, &probes) ?:
		       request(session, PROBESTAT_ADD_SITES, &sites);
}

int main(void)
{
	struct probestat_config config = {
		.flags = PROBESTAT_CONFIG_TRACE | PROBESTAT_CONFIG_DIRECT_READ,
		.ring_size = 1 << 16,
	};
	int session = open_session(), result = configure(session, config);
	const struct probestat_hit *hit;
	int64_t reading = 0;
	uint64_t items[512];
	ssize_t length;

	result = result ?: add_costly_counter(session);
	result = result ?: add_test_probes(session);
	result = result ?: add_sync_point(session);
	result = result ?: add_target(session, PROBESTAT_TARGET_THREAD, 0);
	is(result ?: control(session, PROBESTAT_START), 0, "a session has uprobes and a kprobe");

	caller(touch, 0);
	sync();
	control(session, PROBESTAT_STOP);

	length = read(session, items, sizeof(items));
	for (ssize_t offset = 0; offset < length; offset += hit->item.size) {
		hit = (const void *)((const char *)items + offset);
		if (hit->probe == NR_TEST_PROBES)
			reading = hit->data[0];
	}
	is(reading / -HIT_COST, 2, "a kernel point's reading lacks the cost of both earlier hits");
	return finish();
}
