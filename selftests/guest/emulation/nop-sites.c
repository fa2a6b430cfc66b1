// SPDX-License-Identifier: GPL-2.0
/*
 * Five-byte NOPs, which some kernels replace with a call if they are probed, and the cost of
 * shorter ones, which some kernels emulate.
 * needs: x86_64
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define CALL_COUNT 3
#define NOP_SIZE 5

/* Calls jumper(@work, @argument), which returns to the NOP. */
long call_before_nop(long (*work)(long), long argument);
#define CALL_JUMPER "call_before_nop: push %rbx; call jumper;"
#define NOP_AND_RETURN "return_nop: .byte 0x0f, 0x1f, 0x44, 0x00, 0x00; pop %rbx; ret;"
asm(".pushsection .text;" CALL_JUMPER NOP_AND_RETURN ".popsection");

void run_short_nop(void);
asm(".pushsection .text; run_short_nop: .byte 0x0f, 0x1f, 0x40, 0x00; ret; .popsection");

extern const char return_nop[] __attribute__((visibility("hidden")));
extern const char image[] asm("__executable_start");

/* Hits a site with @flags on the short NOP twice.  Returns the hits with the cost of a step. */
static __u64 count_steps(__u32 flags)
{
	int session = open_session(), program = open("/proc/self/exe", O_RDONLY);
	struct probestat_site site = { (const char *)run_short_nop - image, .flags = flags };
	struct probestat_sites sites = {
		.size = sizeof(sites),
		.fd = program,
		.sites = { (uintptr_t)&site, 1, sizeof(site) },
	};
	struct probestat_status status = {};

	request(session, PROBESTAT_ADD_SITES, &sites);
	add_target(session, PROBESTAT_TARGET_PROCESS, 0);
	control(session, PROBESTAT_START);
	run_short_nop();
	run_short_nop();
	control(session, PROBESTAT_STOP);
	get_status(session, &status);
	close(program);
	close(session);
	return status.out_overhead.hits[PROBESTAT_STEP_SINGLE];
}

/* The kernel maps [uprobes] for the first step in a process, so no other test may come before. */
static void test_nop_cost(void)
{
	__u64 step_count;

	if (!fork()) {
		count_steps(PROBESTAT_SITE_TRIAL | PROBESTAT_SITE_NO_EMULATE);
		_exit(0);
	}
	wait(nullptr);
	step_count = count_steps(PROBESTAT_SITE_NO_EMULATE);
	is(step_count, system("grep -qF '[uprobes]' /proc/$PPID/maps") ? 0 : 2,
	   "a NOP has the cost of a single step exactly if the kernel steps it");
}

static void test_return_address(void)
{
	int session = start_fault_session(PROBESTAT_TARGET_PROCESS, 0);
	struct totals totals;

	for (int i = 0; i < CALL_COUNT; i++)
		call_before_nop(touch, 1);
	get_totals(session, JUMPER, &totals);
	is(totals.measured, CALL_COUNT, "tail calls that return to a 5-byte NOP are measured");
	is(totals.min, 1, "a tail call that returns to a 5-byte NOP has its one page fault");
	check(is_code_unmodified(return_nop, return_nop + NOP_SIZE),
	      "a 5-byte NOP at a return address gets no breakpoint");
	close(session);
}

static void test_requested_site(void)
{
	bool kernel_rewrites = !system("grep -qw arch_uprobe_optimize /proc/kallsyms");
	int session = open_session(), program = open("/proc/self/exe", O_RDONLY);
	struct test_sites test_sites;
	struct totals totals;

	describe_test_sites(&test_sites, program);
	test_sites.sites[0].offset = return_nop - image;
	add_probes(session);
	request(session, PROBESTAT_ADD_SITES, &test_sites.request);
	control(session, PROBESTAT_START);
	get_totals(session, CALLER, &totals);
	is(totals.error, kernel_rewrites ? EOPNOTSUPP : 0,
	   "a site on a 5-byte NOP is refused exactly if the kernel can rewrite NOPs");
	close(program);
	close(session);
}

int main(void)
{
	test_nop_cost();
	test_return_address();
	test_requested_site();
	return finish();
}
