// SPDX-License-Identifier: GPL-2.0
/* The least that does the job in BPF: no recursion, no histogram, and one thread's counters. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "peer.h"

char LICENSE[] SEC("license") = "GPL";

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(max_entries, MAX_COUNTERS);
	__type(key, int);
	__type(value, int);
} counters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct totals);
} starts SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, MAX_FUNCTIONS);
	__type(key, int);
	__type(value, struct totals);
} functions SEC(".maps");

static __always_inline struct totals *thread_start(void)
{
	return bpf_task_storage_get(&starts, bpf_get_current_task_btf(), 0,
				    BPF_LOCAL_STORAGE_GET_F_CREATE);
}

SEC("uprobe.multi")
int enter(void *context)
{
	struct totals *start = thread_start();

	for (int i = 0; start && i < NR_COUNTERS; i++)
		start->sums[i] = bpf_perf_event_read(&counters, i);
	return 0;
}

SEC("uretprobe.multi")
int leave(void *context)
{
	int function = bpf_get_attach_cookie(context);
	struct totals *start = thread_start();
	struct totals *totals = bpf_map_lookup_elem(&functions, &function);

	if (!start || !totals)
		return 0;
	for (int i = 0; i < NR_COUNTERS; i++)
		totals->sums[i] += bpf_perf_event_read(&counters, i) - start->sums[i];
	totals->calls++;
	return 0;
}
