// SPDX-License-Identifier: GPL-2.0
/*
 * Makes each allocation in the module's init function fail in turn.  The runner finds leaks.
 * needs: debug
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client/client.h"
#include "client/faults.h"
#include "tap.h"

/* The init function comes last.  Early in loading, the kernel itself warns of a failure. */
#define LAST 200
#define NEVER 1000000

static int module;

static int load_module(void)
{
	return syscall(SYS_finit_module, module, "", 0) ? -errno : 0;
}

static bool can_measure(void)
{
	int session = start_fault_session(PROBESTAT_TARGET_THREAD, 0);
	struct totals totals;

	caller(touch, 0);
	get_totals(session, CALLER, &totals);
	close(session);
	return totals.measured == 1;
}

static void unload_module(void)
{
	syscall(SYS_delete_module, "probestat", 0);
}

int main(void)
{
	int refused = 0, wrong = 0, count, result;

	module = openat(open(getenv("GUEST"), O_PATH), "probestat.ko", O_RDONLY);
	allow_faults();
	unload_module();
	count = NEVER - run_failing(load_module, NEVER, &result);
	for (int nth = count - LAST; nth <= count; nth++) {
		unload_module();
		run_failing(load_module, nth, &result);
		refused += !!result;
		wrong += result ? !access("/sys/module/probestat", F_OK) : !can_measure();
	}
	check(refused, "%d of the last %d of %d faults stop the load", refused, LAST, count);
	is(wrong, 0, "the module either works or is gone");
	unload_module();
	check(!load_module() && can_measure(), "the module loads after the injected faults");
	return finish();
}
