// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: late-shadow-stack direct|indirect [traced]
 *
 * Runs a call of that kind three times, and enables a simulated shadow stack after the first.  With
 * "traced", it has a uprobe of its own there.  After each run it prints the instruction, and the
 * number of calls that arrived.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

extern const unsigned char __executable_start[];

static int call_count;

__attribute__((noipa)) void record_call(void)
{
	call_count++;
}

void (*call_pointer)(void) = record_call;

__attribute__((noipa)) int make_calls(void)
{
	record_call();
	record_call(); /* direct call */
	call_pointer(); /* indirect call */
	record_call();
	return 0;
}

static void add_uprobe(const char *path, const unsigned char *address)
{
	FILE *file = fopen("/sys/bus/event_source/devices/uprobe/type", "r");
	struct perf_event_attr attributes = { .size = sizeof(attributes),
					      .uprobe_path = (uintptr_t)path,
					      .probe_offset = address - __executable_start };

	if (!file || fscanf(file, "%u", &attributes.type) != 1 ||
	    syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0) < 0)
		err(1, "cannot add a uprobe");
	fclose(file);
}

/* The call in make_calls() that follows @index others, which have five bytes each. */
static const unsigned char *find_call(int index)
{
	return (const unsigned char *)memchr(make_calls, 0xe8, 16) + 5 * index;
}

int main(int argc, char **argv)
{
	const unsigned char *call = find_call(strcmp(argv[1], "direct") ? 2 : 1);
	int device = open("/dev/probestat_test_shadow_stack", O_RDONLY);

	if (argc > 2)
		add_uprobe(argv[0], call);
	for (int run = 0; run < 3; run++) {
		if (run == 1 && mmap(nullptr, 1, PROT_READ, MAP_PRIVATE, device, 0) == MAP_FAILED)
			err(1, "cannot enable the shadow stack");
		call_count = 0;
		make_calls();
		printf("%s%s %d", run ? ", " : "",
		       *(const volatile unsigned char *)call == 0xcc ? "int3" : "call", call_count);
	}
	return 0;
}
