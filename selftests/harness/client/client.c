// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"

#define ROUTINES(caller, caller_return, jumper, jumper_jump)                               \
	asm(".pushsection .text\n .balign 4\n"                                             \
	    ".globl caller, jumper\n .type caller, %function\n .type jumper, %function\n"  \
	    "test_code_start:\n caller:\n" caller "\n caller_return:\n" caller_return "\n" \
	    "jumper:\n" jumper "\n jumper_jump:\n" jumper_jump "\n test_code_end:\n"       \
	    ".popsection")

#if defined(__x86_64__)
#define DWARF_SP 7
#define FRAME_OFFSET 8
#define RETURN_FLAGS PROBESTAT_ACTION_RETURN_SAVED
ROUTINES("push %rbx; mov %rdi, %rax; mov %rsi, %rdi; call *%rax; pop %rbx", "ret",
	 "mov %rdi, %rax; mov %rsi, %rdi", "jmp *%rax");
#elif defined(__aarch64__)
#define DWARF_SP 31
#define FRAME_OFFSET 0
#define RETURN_FLAGS 0
ROUTINES("stp x29, x30, [sp, -16]!; mov x2, x0; mov x0, x1; blr x2; ldp x29, x30, [sp], 16", "ret",
	 "mov x16, x0; mov x0, x1", "br x16");
#else
#define DWARF_SP 13
#define FRAME_OFFSET 0
#define RETURN_FLAGS 0
ROUTINES("push {r4, lr}; mov r2, r0; mov r0, r1; blx r2; pop {r4, lr}", "bx lr",
	 "mov r2, r0; mov r0, r1", "bx r2");
#endif

#define LOCAL __attribute__((visibility("hidden")))
extern const char test_code_start[] LOCAL, test_code_end[] LOCAL;
extern const char caller_return[] LOCAL, jumper_jump[] LOCAL;
extern const char program_start[] asm("__executable_start");

long touch(long pages)
{
	size_t page = getpagesize();
	char *memory;

	if (!pages)
		return 0;
	memory = mmap(nullptr, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		      -1, 0);
	if (memory == MAP_FAILED)
		err(1, "mmap");
	for (long i = 0; i < pages; i++)
		__atomic_store_n(memory + i * page, 1, __ATOMIC_RELAXED);
	munmap(memory, pages * page);
	return pages;
}

int request(int session, unsigned long number, void *argument)
{
	int result = ioctl(session, number, argument);

	return result < 0 ? -errno : result;
}

int open_session(void)
{
	int session = open(PROBESTAT_DEVICE, O_RDWR | O_CLOEXEC);

	return session < 0 ? -errno : session;
}

int configure(int session, struct probestat_config config)
{
	config.size = sizeof(config);
	return request(session, PROBESTAT_CONFIGURE, &config);
}

int add_counter(int session, __u32 type, __u64 config, __u32 flags)
{
	struct probestat_counter counter = {
		.size = sizeof(counter),
		.flags = flags,
		.nr_events = 1,
		.events = { { .type = type, .config = config } },
		.name = "my counter",
	};

	return request(session, PROBESTAT_ADD_COUNTER, &counter);
}

int add_probes(int session)
{
	struct probestat_probe probes[NR_TEST_PROBES] = { { .name = "caller" },
							  { .name = "jumper" } };
	struct probestat_probes batch = {
		.size = sizeof(batch),
		.probes = { (uintptr_t)probes, NR_TEST_PROBES, sizeof(*probes) },
	};

	return request(session, PROBESTAT_ADD_PROBES, &batch);
}

void describe_test_sites(struct test_sites *test_sites, int program)
{
	const char *const addresses[] = { (const char *)caller, caller_return, (const char *)jumper,
					  jumper_jump };
	static const __u8 kinds[] = { PROBESTAT_ACTION_ENTER, PROBESTAT_ACTION_RETURN,
				      PROBESTAT_ACTION_ENTER, PROBESTAT_ACTION_TAIL };

	for (int i = 0; i < 4; i++) {
		test_sites->sites[i] = (struct probestat_site){
			.offset = addresses[i] - program_start, .nr_actions = 1
		};
		test_sites->actions[i] = (struct probestat_action){
			.kind = kinds[i],
			.frame_reg = DWARF_SP,
			.flags = RETURN_FLAGS | (i == 3 ? PROBESTAT_ACTION_LAND : 0),
			.probe = i / 2,
			.function = i / 2,
			.frame_offset = FRAME_OFFSET,
			.return_offset = -FRAME_OFFSET,
		};
	}
	test_sites->request = (struct probestat_sites){
		.size = sizeof(test_sites->request),
		.fd = program,
		.sites = { (uintptr_t)test_sites->sites, 4, sizeof(*test_sites->sites) },
		.actions = { (uintptr_t)test_sites->actions, 4, sizeof(*test_sites->actions) },
	};
}

int add_test_probes(int session)
{
	int program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC), result;
	struct test_sites test_sites;

	if (program < 0)
		return -errno;
	describe_test_sites(&test_sites, program);
	result = add_probes(session) ?: request(session, PROBESTAT_ADD_SITES, &test_sites.request);
	close(program);
	return result;
}

int add_target(int session, enum probestat_target_kind kind, pid_t pid)
{
	struct probestat_target target = { .size = sizeof(target), .kind = kind, .pid = pid };

	return request(session, PROBESTAT_ADD_TARGET, &target);
}

int control(int session, unsigned long number)
{
	struct probestat_control argument = { .size = sizeof(argument) };

	return request(session, number, &argument);
}

static void add_row(struct totals *totals, const struct probestat_row *row)
{
	const struct probestat_summary *summary = (const void *)(row + 1);

	totals->hits += row->hits;
	for (int i = 0; i < PROBESTAT_REASON_SLOTS; i++) {
		totals->unmeasured[i] += row->unmeasured[i];
		totals->all_unmeasured += row->unmeasured[i];
	}
	if (row->measured && row->item.size > sizeof(*row)) {
		totals->sum += summary->sum;
		if (!totals->measured || summary->min < totals->min)
			totals->min = summary->min;
		if (summary->max > totals->max)
			totals->max = summary->max;
	}
	totals->measured += row->measured;
}

int get_totals(int session, __u32 probe, struct totals *totals)
{
	struct probestat_stats stats = { .size = sizeof(stats), .out_length = 2048 };
	const struct probestat_item *item;
	char *buffer = nullptr;
	int result;

	do {
		stats.length = 2 * stats.out_length;
		buffer = realloc(buffer, stats.length);
		stats.buffer = (uintptr_t)buffer;
		result = request(session, PROBESTAT_GET_STATS, &stats);
	} while (result == -EMSGSIZE);

	memset(totals, 0, sizeof(*totals));
	for (size_t at = 0; !result && at < stats.out_length; at += item->size) {
		const struct probestat_probe_status *status = (const void *)(buffer + at);
		const struct probestat_row *row = (const void *)(buffer + at);

		item = &row->item;
		if (item->type == PROBESTAT_ITEM_ROW && row->probe == probe)
			add_row(totals, row);
		if (item->type == PROBESTAT_ITEM_PROBE && status->probe == probe) {
			totals->flags = status->flags;
			totals->error = status->error;
		}
	}
	free(buffer);
	return result;
}

int get_status(int session, struct probestat_status *status)
{
	status->size = sizeof(*status);
	return request(session, PROBESTAT_GET_STATUS, status);
}

int start_fault_session(enum probestat_target_kind kind, pid_t pid)
{
	int session = open_session(), result = session < 0 ? session : 0;

	result = result ?: add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0);
	result = result ?: add_test_probes(session);
	result = result ?: add_target(session, kind, pid);
	result = result ?: control(session, PROBESTAT_START);
	if (result)
		errx(1, "cannot start a session: %s", strerror(-result));
	return session;
}

bool is_code_unmodified(const char *start, const char *end)
{
	int program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	char built[end - start];
	bool same;

	same = pread(program, built, end - start, start - program_start) == end - start &&
	       !memcmp(built, start, end - start);
	close(program);
	return same;
}

bool is_test_code_unmodified(void)
{
	return is_code_unmodified(test_code_start, test_code_end);
}

/* SplitMix64. */
__u64 get_random(__u64 *state)
{
	__u64 mixed = *state += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
	return mixed ^ mixed >> 31;
}

long get_setting(const char *variable, long fallback)
{
	const char *text = getenv(variable);

	return text ? strtol(text, nullptr, 0) : fallback;
}

bool write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool written = write(fd, text, strlen(text)) > 0;

	close(fd);
	return written;
}

long move_to_cpu(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set);
}

__u64 find_kernel_symbol(const char *name)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	char line[1024];
	__u64 address = 0;

	while (file && !address && fgets(line, sizeof(line), file)) {
		line[strcspn(line, "\n")] = 0;
		if (!strcmp(strrchr(line, ' ') + 1, name))
			address = strtoull(line, nullptr, 16);
	}
	if (file)
		fclose(file);
	return address;
}
