/* SPDX-License-Identifier: GPL-2.0 */
/* A small client of /dev/probestat that probes routines of its own, for the module's tests. */
#ifndef SELFTESTS_CLIENT_H
#define SELFTESTS_CLIENT_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/types.h>

#include "probestat.h"

/* The probes that add_test_probes() makes. */
enum {
	CALLER,
	JUMPER,
	NR_TEST_PROBES
};

/* Each runs @work(@argument): the first by a call, the second by an indirect tail call. */
long caller(long (*work)(long), long argument);
long jumper(long (*work)(long), long argument);

/* Takes exactly @pages page faults, and returns @pages. */
long touch(long pages);

/* The sites of caller() and jumper(), as PROBESTAT_ADD_SITES takes them. */
struct test_sites {
	struct probestat_site sites[4];
	struct probestat_action actions[4];
	struct probestat_sites request;
};

/* A probe's statistics for counter 0, over all its rows. */
struct totals {
	__u64 hits;
	__u64 measured;
	__u64 unmeasured[PROBESTAT_REASON_SLOTS];
	__u64 all_unmeasured;
	__u64 sum;
	__u64 min;
	__u64 max;
	__u32 flags;
	__u32 error;
};

/* The rest return a result that is not negative, or a negated errno. */
int request(int session, unsigned long number, void *argument);
int open_session(void);
int configure(int session, struct probestat_config config);
int add_counter(int session, __u32 type, __u64 config, __u32 flags);
int add_probes(int session);
/* @program stays the caller's. */
void describe_test_sites(struct test_sites *test_sites, int program);
int add_test_probes(int session);
int add_target(int session, enum probestat_target_kind kind, pid_t pid);
int control(int session, unsigned long number);
int get_totals(int session, __u32 probe, struct totals *totals);
int get_status(int session, struct probestat_status *status);

/* A running session that counts page faults in the test probes.  Exits on failure. */
int start_fault_session(enum probestat_target_kind kind, pid_t pid);

/* Whether the code from @start to @end, or that of caller() and jumper(), equals the file. */
bool is_code_unmodified(const char *start, const char *end);
bool is_test_code_unmodified(void);

/* A seeded generator, so that a failure can be repeated. */
__u64 get_random(__u64 *state);
long get_setting(const char *variable, long fallback);
bool write_file(const char *path, const char *text);
/* Pins the calling thread to @cpu.  Returns 0 on success. */
long move_to_cpu(long cpu);
/* Returns the address of @name in /proc/kallsyms, or 0. */
__u64 find_kernel_symbol(const char *name);

#endif
