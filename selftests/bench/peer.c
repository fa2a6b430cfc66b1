// SPDX-License-Identifier: GPL-2.0
/* peer COUNTERS FILE:FUNCTION... -- COMMAND...: the benchmark's job, written for libbpf. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "peer.h"

static const int events[MAX_COUNTERS] = {
	PERF_COUNT_SW_TASK_CLOCK,
	PERF_COUNT_SW_PAGE_FAULTS,
	PERF_COUNT_SW_CONTEXT_SWITCHES,
	PERF_COUNT_SW_CPU_MIGRATIONS,
};

static const char *names[MAX_FUNCTIONS];
static __u64 cookies[MAX_FUNCTIONS];

static void open_counters(struct bpf_object *object, int count, pid_t child)
{
	for (int i = 0; i < count; i++) {
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = PERF_TYPE_SOFTWARE,
			.config = events[i],
		};
		int fd = syscall(SYS_perf_event_open, &attr, child, -1, -1, 0);

		if (bpf_map_update_elem(bpf_object__find_map_fd_by_name(object, "counters"), &i,
					&fd, BPF_ANY))
			err(1, "counter %d", i);
	}
}

static bool link_functions(struct bpf_program *program, pid_t child, const char *path,
			   const char *pattern, int first, int count)
{
	LIBBPF_OPTS(bpf_uprobe_multi_opts, options,
		    .retprobe = !strcmp(bpf_program__name(program), "leave"));

	if (!pattern) {
		options.syms = names + first;
		options.cookies = cookies + first;
		options.cnt = count;
	}
	return bpf_program__attach_uprobe_multi(program, child, path, pattern, &options);
}

/* One link takes all the functions of a file, but in a stripped one libbpf finds only patterns. */
static void attach(struct bpf_object *object, pid_t child, const char *path, int first, int end)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, object) {
		if (link_functions(program, child, path, NULL, first, end - first))
			continue;
		for (int i = first; i < end; i++)
			if (!link_functions(program, child, path, names[i], i, 1))
				err(1, "%s:%s", path, names[i]);
	}
}

int main(int argc, char **argv)
{
	char **paths = argv + 2, file[] = "peer-N.bpf.o";
	struct bpf_object *object;
	int count = 0, status;
	pid_t child;

	for (; count + 3 < argc && count < MAX_FUNCTIONS && strchr(paths[count], ':'); count++) {
		char *name = paths[count];

		strsep(&name, ":");
		names[count] = name;
		cookies[count] = count;
	}
	if (!count || !strchr("14", argv[1][0]))
		errx(2, "usage: peer 1|4 FILE:FUNCTION... -- COMMAND...");
	*strchr(file, 'N') = argv[1][0];
	object = bpf_object__open(file);
	if (!object || bpf_object__load(object))
		err(1, "%s", file);

	child = fork();
	if (!child) {
		raise(SIGSTOP);
		execv(paths[count + 1], paths + count + 1);
		err(127, "%s", paths[count + 1]);
	}
	waitpid(child, &status, WUNTRACED);
	open_counters(object, atoi(argv[1]), child);
	for (int first = 0, end = 1; end <= count; end++) {
		if (end == count || strcmp(paths[end], paths[first])) {
			attach(object, child, paths[first], first, end);
			first = end;
		}
	}
	kill(child, SIGCONT);
	waitpid(child, &status, 0);

	for (int i = 0; i < count; i++) {
		struct totals totals;

		bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, "functions"), &i,
				    &totals);
		printf("%s %llu %llu\n", names[i], totals.calls, totals.sums[0]);
	}
	return !!status;
}
