// SPDX-License-Identifier: GPL-2.0
/*
 * A probed instruction does exactly what the CPU does with it.  Random instructions run on random
 * registers, first unprobed and then probed, and must leave the same registers, flags, memory and
 * signal.  SEED chooses other instructions.
 *
 * needs: x86_64|arm64
 */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#ifdef __x86_64__
#include "emulate/x86.h"
#else
#include "emulate/arm64.h"
#endif

#define NR_SLOTS 500
#define NR_TRIES 6

struct outcome {
	uint64_t registers[NR_REGISTERS];
	uint64_t pc, flags, signal, memory;
};

static uint64_t initial_data[DATA_SIZE / 8];
static uint8_t code[NR_SLOTS][SLOT];
static struct outcome unprobed[NR_SLOTS][NR_TRIES];

static unsigned int slot;
static struct outcome outcome;
static sigjmp_buf finished;

static uint64_t random_pointer(void)
{
	return DATA + 1024 + 16 * get_random_below(256);
}

/* Pointers, some at the edge of the data, and the numbers at which flags change. */
static uint64_t random_value(void)
{
	switch (get_random_below(8)) {
	case 0:
		return random_bits();
	case 1:
		return get_random_below(4);
	case 2:
		return (1ULL << ((8 << get_random_below(4)) - get_random_below(2)) % 64) -
		       get_random_below(3);
	case 3:
		return get_random_below(4) ? random_pointer() + get_random_below(16) :
					     DATA + DATA_SIZE - get_random_below(16);
	}
	return random_pointer();
}

/* The return from this signal loads every register. */
static void enter_slot([[maybe_unused]] int signal, [[maybe_unused]] siginfo_t *info,
		       void *argument)
{
	ucontext_t *context = argument;

	for (int n = 0; n < NR_REGISTERS; n++)
		REGISTER(context, n) = slot < ARRAY_SIZE(one_trap) ? random_pointer() :
								     random_value();
	FLAGS(context) = (FLAGS(context) & ~RANDOM_FLAGS) | (random_bits() & RANDOM_FLAGS);
	PC(context) = CODE + slot * SLOT;
}

static void capture_outcome(int signal, [[maybe_unused]] siginfo_t *info, void *argument)
{
	ucontext_t *context = argument;

	outcome = (struct outcome){
		.pc = PC(context),
		.flags = FLAGS(context) & COMPARED_FLAGS,
		.signal = signal,
	};
	for (int n = 0; n < NR_REGISTERS; n++)
		outcome.registers[n] = REGISTER(context, n);
	for (int i = 0; i < DATA_SIZE / 8; i++)
		outcome.memory = outcome.memory * 1099511628211 + ((uint64_t *)DATA)[i];
	siglongjmp(finished, 1);
}

static void run_slot(unsigned int try)
{
	random_state = slot * NR_TRIES + try;
	memcpy((void *)DATA, initial_data, DATA_SIZE);
	if (!sigsetjmp(finished, 1))
		raise(SIGUSR1);
}

static void catch_signals(void)
{
	static const int traps[] = { SIGSEGV, SIGILL, SIGBUS, SIGTRAP };
	static char stack[1 << 16];
	struct sigaction action = { .sa_sigaction = enter_slot,
				    .sa_flags = SA_SIGINFO | SA_ONSTACK };

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, nullptr);
	sigaction(SIGUSR1, &action, nullptr);
	action.sa_sigaction = capture_outcome;
	for (size_t i = 0; i < ARRAY_SIZE(traps); i++)
		sigaction(traps[i], &action, nullptr);
}

static int map_code_and_data(void)
{
	int fd = memfd_create("instructions", 0);

	random_state = ~(__u64)get_setting("SEED", 0) << 32;
	/* An aligned stack has a pointer at its top. */
	for (int i = 0; i < DATA_SIZE / 8; i++)
		initial_data[i] = i % 2 ? random_value() : random_pointer();
	memset(code, TRAP_BYTE, sizeof(code));
	for (size_t i = 0; i < NR_SLOTS; i++) {
		if (i < ARRAY_SIZE(one_trap))
			memcpy(code[i], one_trap[i].bytes, one_trap[i].size);
		else
			random_instruction(code[i], CODE + i * SLOT);
	}
	check(write(fd, code, sizeof(code)) == sizeof(code) &&
		      mmap((void *)CODE, sizeof(code), PROT_READ | PROT_EXEC,
			   MAP_PRIVATE | MAP_FIXED_NOREPLACE, fd, 0) == (void *)CODE &&
		      mmap((void *)DATA, DATA_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
			   0) == (void *)DATA,
	      "code and data are mapped");
	return fd;
}

#define ARRAY(array) { (uintptr_t)(array), count, sizeof((array)[0]) }

/* Each slot is a probe, so that one that is refused takes no other with it. */
static bool probe_slots(int session, int fd, unsigned int count)
{
	static struct probestat_probe points[NR_SLOTS];
	static struct probestat_action actions[NR_SLOTS];
	static struct probestat_site addresses[NR_SLOTS];
	struct probestat_probes probes = { .size = sizeof(probes), .probes = ARRAY(points) };
	struct probestat_sites sites = {
		.size = sizeof(sites),
		.fd = fd,
		.sites = ARRAY(addresses),
		.actions = ARRAY(actions),
	};

	for (unsigned int i = 0; i < count; i++) {
		points[i].kind = PROBESTAT_PROBE_POINT;
		actions[i] = (struct probestat_action){ .kind = PROBESTAT_ACTION_POINT,
							.probe = i };
		addresses[i] = (struct probestat_site){ .offset = i * SLOT, .nr_actions = 1 };
	}
	addresses[0].flags = PROBESTAT_SITE_TRIAL;
	return !ioctl(session, PROBESTAT_ADD_PROBES, &probes) &&
	       !ioctl(session, PROBESTAT_ADD_SITES, &sites) &&
	       !add_target(session, PROBESTAT_TARGET_PROCESS, 0) &&
	       !control(session, PROBESTAT_START);
}

/* In a child, since the trial steps its instruction. */
static void run_trial(int fd)
{
	if (!fork()) {
		probe_slots(open_session(), fd, 1);
		run_slot(0);
		run_slot(0);
		_exit(0);
	}
	wait(nullptr);
}

static void describe_difference(const struct outcome *expected)
{
	const uint64_t *expected_words = (const void *)expected, *got = (const void *)&outcome;
	char bytes[3 * 12 + 1];

	for (int i = 0; i < 12; i++)
		sprintf(bytes + 3 * i, " %02x", code[slot][i]);
	for (size_t i = 0; i < sizeof(outcome) / 8; i++)
		if (got[i] != expected_words[i])
			note("slot %u:%s: word %zu of the outcome is %#lx, not %#lx", slot, bytes,
			     i, got[i], expected_words[i]);
}

static unsigned int count_differences(unsigned int first, unsigned int end)
{
	unsigned int differences = 0;

	for (slot = first; slot < end; slot++) {
		for (int try = 0; try < NR_TRIES; try++) {
			run_slot(try);
			if (memcmp(&outcome, &unprobed[slot][try], sizeof(outcome)) &&
			    differences++ < 10)
				describe_difference(&unprobed[slot][try]);
		}
	}
	return differences;
}

/* The kernel maps this page for the first instruction that it steps. */
static bool has_stepped(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	bool found = false;
	char line[512];

	while (fgets(line, sizeof(line), maps))
		found |= !!strstr(line, "[uprobes]");
	fclose(maps);
	return found;
}

static void check_hits(int session)
{
	static uint64_t buffer[NR_SLOTS * 64];
	struct probestat_stats stats = {
		.size = sizeof(stats),
		.buffer = (uintptr_t)buffer,
		.length = sizeof(buffer),
	};
	uint64_t accepted = 0, hits = 0;

	ioctl(session, PROBESTAT_GET_STATS, &stats);
	for (uint64_t at = 0; at < stats.out_length;) {
		const struct probestat_item *item = (const void *)(buffer + at / 8);

		if (item->type == PROBESTAT_ITEM_PROBE)
			accepted += !((const struct probestat_probe_status *)item)->error;
		else
			hits += ((const struct probestat_row *)item)->hits;
		at += item->size;
	}
	check(accepted > NR_SLOTS * 9 / 10, "most instructions can be probed");
	is(hits, accepted * NR_TRIES, "each run of a probed instruction is a hit");
}

int main(void)
{
	struct probestat_status status = {};
	int session = open_session(), fd = map_code_and_data();

	catch_signals();
	run_trial(fd);
	for (slot = 0; slot < NR_SLOTS; slot++) {
		for (int try = 0; try < NR_TRIES; try++) {
			run_slot(try);
			unprobed[slot][try] = outcome;
		}
	}
	check(probe_slots(session, fd, NR_SLOTS), "the session starts");

	is(count_differences(0, ARRAY_SIZE(one_trap)), 0, "prologues and epilogues are unchanged");
	get_status(session, &status);
	is(has_stepped(), !(status.out_features & PROBESTAT_FEATURE_EMULATE),
	   "prologues and epilogues take one trap where the kernel allows it");
	is(count_differences(ARRAY_SIZE(one_trap), NR_SLOTS), 0,
	   "random instructions are unchanged");
	check_hits(session);
	return finish();
}
