/* SPDX-License-Identifier: GPL-2.0 */
/* Sessions that probe kernel functions, and the test module probestat_test_functions. */
#ifndef SELFTESTS_KERNEL_FUNCTIONS_H
#define SELFTESTS_KERNEL_FUNCTIONS_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client/client.h"

#define TEST_MODULE "probestat_test_functions"
#define IN_MODULE(name) TEST_MODULE ":pstest_" name

/* The DWARF numbers of the registers with a function's first argument and its result. */
#if defined(__x86_64__)
#define ARGUMENT_REG 5
#else
#define ARGUMENT_REG 0
#endif
#define RESULT_REG 0

/* Exits unless @result, a value or a negated errno, shows that @action succeeded. */
static inline int require(int result, const char *action)
{
	if (result < 0)
		errx(1, "%s: %s", action, strerror(-result));
	return result;
}

static inline void load_test_module(void)
{
	if (system("insmod \"$GUEST\"/" TEST_MODULE ".ko || modprobe " TEST_MODULE))
		errx(1, "cannot load " TEST_MODULE);
}

static inline int unload_test_module(void)
{
	return syscall(SYS_delete_module, TEST_MODULE, 0) ? -errno : 0;
}

/* Calls pstest_@name(@argument) @count times. */
static inline void call_function(const char *name, long count, long argument)
{
	char command[80];

	snprintf(command, sizeof(command), "%s %ld %lu", name, count, argument);
	if (!write_file("/sys/module/" TEST_MODULE "/parameters/call", command))
		err(1, "%s", command);
}

static inline int add_function_sites(int session, const struct probestat_site *sites,
				     const struct probestat_action *actions, __u32 count,
				     struct probestat_array fetch)
{
	struct probestat_sites batch = {
		.size = sizeof(batch),
		.flags = PROBESTAT_SITES_KERNEL | PROBESTAT_SITES_FUNCTIONS,
		.fd = -1,
		.sites = { (uintptr_t)sites, count, sizeof(*sites) },
		.actions = { (uintptr_t)actions, count, sizeof(*actions) },
		.fetch = fetch,
	};

	return request(session, PROBESTAT_ADD_SITES, &batch);
}

/* Adds a span probe for each of the @count @sites, numbered from @first_probe. */
static inline int add_span_sites(int session, __u32 first_probe, struct probestat_site *sites,
				 __u32 count)
{
	struct probestat_action *actions = calloc(count, sizeof(*actions));
	struct probestat_probe *probes = calloc(count, sizeof(*probes));
	struct probestat_probes batch = {
		.size = sizeof(batch),
		.probes = { (uintptr_t)probes, count, sizeof(*probes) },
	};
	int result;

	for (__u32 i = 0; i < count; i++) {
		sites[i].nr_actions = 1;
		actions[i].kind = PROBESTAT_ACTION_ENTER;
		actions[i].probe = first_probe + i;
	}
	result = request(session, PROBESTAT_ADD_PROBES, &batch);
	result = result ?:
			  add_function_sites(session, sites, actions, count,
					     (struct probestat_array){});
	free(actions);
	free(probes);
	return result;
}

/* The same for the functions in the null-terminated list @names. */
static inline int add_functions(int session, __u32 first_probe, const char *const *names)
{
	struct probestat_site *sites;
	__u32 count = 0;
	int result;

	while (names[count])
		count++;
	sites = calloc(count, sizeof(*sites));
	for (__u32 i = 0; i < count; i++)
		sites[i].symbol = (uintptr_t)names[i];
	result = add_span_sites(session, first_probe, sites, count);
	free(sites);
	return result;
}

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, nullptr })

static inline void start_on_self(int session)
{
	require(add_target(session, PROBESTAT_TARGET_PROCESS, 0), "ADD_TARGET");
	require(control(session, PROBESTAT_START), "START");
}

/* Returns the items of @kind, for @probe onwards, and sets *@end.  Valid until the next call. */
static inline const void *get_items(int session, enum probestat_rows_kind kind, __u32 probe,
				    const void **end)
{
	static __u64 buffer[1 << 16];
	struct probestat_rows rows = {
		.size = sizeof(rows),
		.kind = kind,
		.buffer = (uintptr_t)buffer,
		.length = sizeof(buffer),
		.next.probe = probe,
	};

	require(request(session, PROBESTAT_GET_ROWS, &rows), "GET_ROWS");
	*end = (char *)buffer + rows.out_length;
	return buffer;
}

static inline const void *get_next_item(const void *item)
{
	return (const char *)item + ((const struct probestat_item *)item)->size;
}

/* Returns the summary of counter 0 of @probe, which its buckets follow.  It must have hits. */
static inline const struct probestat_summary *get_summary(int session, __u32 probe)
{
	const struct probestat_row *row;
	const void *end;

	get_items(session, PROBESTAT_ROWS_STATUSES, 0, &end);
	row = get_items(session, PROBESTAT_ROWS_TOTALS, probe, &end);
	if (row == end || row->probe != probe)
		errx(1, "probe %u has no hits", probe);
	return (const void *)(row + 1);
}

#endif
