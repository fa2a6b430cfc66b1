// SPDX-License-Identifier: GPL-2.0
/*
 * Breakpoints are removed while threads keep hitting them.  No thread may get a signal for that,
 * and an instruction that does trap must still raise its own.  REMOVALS sets their number.
 * needs: arm|arm64 per-arch
 */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define THREAD_COUNT 2
#define KPROBES_SWITCH "/sys/kernel/debug/kprobes/enabled"

#ifdef __aarch64__
#define TRAP_INSTRUCTION "brk #1"
#define TRAP_SIGNAL SIGTRAP
#define TRAP_CODE TRAP_BRKPT
#define CONTEXT_IP pc
/* Emulation does not reproduce the race, so the target's own traps matter most. */
#define REMOVAL_COUNT 1
#else
#define TRAP_INSTRUCTION "udf #1"
#define TRAP_SIGNAL SIGILL
#define TRAP_CODE ILL_ILLOPC
#define CONTEXT_IP arm_pc
/* Without the module's retry, about one removal in 15 raises SIGILL. */
#define REMOVAL_COUNT 12
#endif

static struct {
	atomic_bool is_finished;
	atomic_long call_count;
	atomic_long executed_traps;
	atomic_long delivered_traps;
	atomic_long spurious_signals;
} *shared;

extern const char trap_address[];

static __attribute__((noipa)) void execute_trap(void)
{
	__asm__ volatile("trap_address: " TRAP_INSTRUCTION : : : "memory");
}

static void handle_signal(int number, siginfo_t *info, void *data)
{
	ucontext_t *context = data;

	if (info->si_addr == trap_address && info->si_code == TRAP_CODE &&
	    context->uc_mcontext.CONTEXT_IP == (uintptr_t)trap_address) {
		shared->delivered_traps++;
		context->uc_mcontext.CONTEXT_IP += 4;
	} else if (!shared->spurious_signals++) {
		note("signal %d, code %d, at caller%+td, instruction %#x", number, info->si_code,
		     (char *)info->si_addr - (char *)caller, *(unsigned int *)info->si_addr);
	}
}

static long return_argument(long argument)
{
	return argument;
}

static void *make_calls(void *cpu)
{
	move_to_cpu((long)cpu);
	while (!shared->is_finished) {
		caller(return_argument, 0);
		shared->call_count++;
	}
	return nullptr;
}

/* The kernel resets the handler of a fault's signal if the thread has blocked it. */
[[noreturn]] static void run_target(bool blocks_signal)
{
	struct sigaction action = { .sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO };
	pthread_attr_t attributes;
	pthread_t thread;

	sigaction(TRAP_SIGNAL, &action, nullptr);
	pthread_attr_init(&attributes);
	if (blocks_signal)
		sigaddset(&action.sa_mask, TRAP_SIGNAL);
	pthread_attr_setsigmask_np(&attributes, &action.sa_mask);
	for (long i = 0; i < THREAD_COUNT; i++)
		if (pthread_create(&thread, &attributes, make_calls, (void *)i))
			_exit(1);
	do {
		execute_trap();
		shared->executed_traps++;
		usleep(5000);
	} while (!shared->is_finished);
	_exit(0);
}

static int start_window_session(pid_t target)
{
	struct probestat_config config = { .flags = PROBESTAT_CONFIG_WINDOWS };
	int session = open_session();

	if (configure(session, config) ||
	    add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0) ||
	    add_test_probes(session) || add_target(session, PROBESTAT_TARGET_PROCESS, target) ||
	    control(session, PROBESTAT_START))
		errx(1, "cannot start a session");
	return session;
}

static void set_window(int session, __u32 op)
{
	struct probestat_window window = { .probe = CALLER, .op = op };
	struct probestat_windows windows = { .size = sizeof(windows),
					     .windows = { (uintptr_t)&window, 1, sizeof(window) } };

	if (request(session, PROBESTAT_SET_WINDOWS, &windows))
		errx(1, "cannot apply the window operation %u", op);
}

/* Sets *@status if @target ends instead. */
static void wait_for_calls(pid_t target, int *status)
{
	long end_count = shared->call_count + 100;

	while (shared->call_count < end_count && !waitpid(target, status, WNOHANG))
		usleep(2000);
}

static void test_removals(const char *name, bool blocks_signal)
{
	int status = 0, session;
	struct totals totals;
	pid_t target;

	shared = mmap(nullptr, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	target = fork();
	if (!target)
		run_target(blocks_signal);
	session = start_window_session(target);
	for (long i = get_setting("REMOVALS", REMOVAL_COUNT); i > 0 && !status; i--) {
		set_window(session, PROBESTAT_WINDOW_ENABLE);
		wait_for_calls(target, &status);
		/* Now one thread's hit removes a breakpoint, while the others trap on it. */
		set_window(session, PROBESTAT_WINDOW_DISABLE);
		wait_for_calls(target, &status);
	}
	set_window(session, PROBESTAT_WINDOW_ENABLE);
	wait_for_calls(target, &status);
	get_totals(session, CALLER, &totals);
	close(session);
	shared->is_finished = true;
	waitpid(target, &status, 0);
	check(totals.hits, "%s: the target hits breakpoints", name);
	is(status, 0, "%s: the target survives the removal of its breakpoints", name);
	is(shared->spurious_signals, 0, "%s: a removed breakpoint raises no signal", name);
	is(shared->delivered_traps, shared->executed_traps,
	   "%s: each of the target's own traps raises its signal once", name);
}

int main(void)
{
	test_removals("handled signal", false);
	test_removals("blocked signal", true);
	if (!write_file(KPROBES_SWITCH, "0"))
		err(1, "cannot disarm kprobes");
	test_removals("kprobes disarmed", false);
	if (!write_file(KPROBES_SWITCH, "1"))
		err(1, "cannot arm kprobes");
	return finish();
}
