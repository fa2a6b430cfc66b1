// SPDX-License-Identifier: GPL-2.0
/*
 * Sessions start on a process that keeps forking and exits after each fork.  A breakpoint
 * that one generation misses would be missing from all that follow.
 * needs: once
 */
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define ROUNDS 4
#define NR_SITES 128
#define STRIDE 4

/* Enough for x86-64, where a nop is one byte. */
asm(".pushsection nops, \"ax\"; .balign 4; .rept 512; nop; .endr; .popsection");

extern const char nops[] asm("__start_nops");
extern const char image[] asm("__executable_start");

enum phase {
	WAITING,
	FORKING,
	STARTED,
	FINISHED
};

static struct {
	_Atomic enum phase phase;
	atomic_int generations;
	atomic_int missing;
} *shared;

static int count_missing(void)
{
	int missing = 0;

	for (int i = 0; i < NR_SITES; i++)
		missing += is_code_unmodified(nops + i * STRIDE, nops + (i + 1) * STRIDE);
	return missing;
}

static void fork_repeatedly(void)
{
	while (shared->phase == WAITING)
		usleep(1000);
	while (shared->phase != FINISHED) {
		if (shared->phase == STARTED)
			shared->missing += count_missing();
		/* A namespace adds time between the copy of the memory and the end of the fork. */
		if (syscall(SYS_clone, CLONE_NEWNET | SIGCHLD, 0, 0, 0, 0))
			_exit(0);
		shared->generations++;
	}
	_exit(0);
}

static int add_nops(int session)
{
	struct probestat_site sites[NR_SITES] = {};
	struct probestat_sites batch = {
		.size = sizeof(batch),
		.fd = open("/proc/self/exe", O_RDONLY),
		.sites = { (size_t)sites, NR_SITES, sizeof(*sites) },
	};
	int result;

	for (int i = 0; i < NR_SITES; i++)
		sites[i].offset = nops - image + i * STRIDE;
	result = request(session, PROBESTAT_ADD_SITES, &batch);
	close(batch.fd);
	return result;
}

/* Returns whether the session started. */
static bool run_round(void)
{
	int session = open_session();
	pid_t first;
	bool failed;

	shared->phase = WAITING;
	shared->missing = 0;
	first = fork();
	if (!first) {
		close(session);
		fork_repeatedly();
	}
	failed = add_nops(session) || add_target(session, PROBESTAT_TARGET_PROCESS, first);
	shared->phase = FORKING;
	wait(nullptr);
	failed |= !!control(session, PROBESTAT_START);
	shared->phase = STARTED;
	for (int end = shared->generations + 20; shared->generations < end && !failed;)
		failed = wait(nullptr) < 0;
	shared->phase = FINISHED;
	while (wait(nullptr) > 0)
		;
	close(session);
	return !failed;
}

int main(void)
{
	int started = 0, missing = 0;

	shared = mmap(nullptr, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	for (int round = 0; round < ROUNDS && !missing; round++) {
		started += run_round();
		missing += shared->missing;
	}
	note("%d generations", shared->generations);
	is(missing, 0, "every generation has every breakpoint once START has returned");
	is(started, ROUNDS, "every session starts on the forking process");
	return finish();
}
