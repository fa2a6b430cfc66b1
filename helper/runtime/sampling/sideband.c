// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#include "runtime/sampling/sideband.h"

/* Each record ends in its time. */
union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		u32 pid, tid;
		u64 start, length, offset;
		u32 major, minor;
		u64 inode, generation;
		u32 protection, flags;
		char path[PATH_MAX + 2 * sizeof(u64)];
	} mmap;
	struct {
		struct perf_event_header header;
		u32 pid, parent;
	} task; /* also how a record of an exec starts */
	struct {
		struct perf_event_header header;
		u64 id, count;
	} lost;
};

void sideband_open(struct sideband *sideband, pid_t pid, size_t ring_size)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.inherit = pid > 0,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);

	*sideband = (struct sideband){ .ring_size = ring_size };
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		int fd = syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
		void *ring;

		/* The CPU is offline. */
		if (fd < 0 && errno == ENODEV)
			continue;
		if (fd < 0)
			die_errno("cannot follow the target's mappings: perf_event_open");
		ring = mmap(NULL, getpagesize() + ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			    0);
		if (ring == MAP_FAILED)
			die_errno("cannot map a ring for CPU %d; lower --ring-size", cpu);
		/* The mapping keeps the event alive. */
		close(fd);
		*vec_add(&sideband->rings) = ring;
	}
}

static struct sideband_event *add_change(struct sideband *sideband, enum change_kind kind, u64 time,
					 pid_t pid)
{
	struct sideband_event *change = vec_add(&sideband->changes);

	*change = (struct sideband_event){ .kind = kind, .time = time, .pid = pid };
	change->order = sideband->count++;
	return change;
}

static void add_record(struct sideband *sideband, const union record *record, u64 time)
{
	switch (record->header.type) {
	case PERF_RECORD_MMAP2:
		add_change(sideband, CHANGE_MAP, time, record->mmap.pid)->map =
			(struct code_mapping){
				.start = record->mmap.start,
				.end = record->mmap.start + record->mmap.length,
				.offset = record->mmap.offset,
				.device = makedev(record->mmap.major, record->mmap.minor),
				.inode = record->mmap.inode,
				.path = xstrdup(record->mmap.path),
			};
		break;
	case PERF_RECORD_FORK:
		if (record->task.pid != record->task.parent)
			add_change(sideband, CHANGE_FORK, time, record->task.pid)->parent =
				record->task.parent;
		break;
	case PERF_RECORD_COMM:
		if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
			add_change(sideband, CHANGE_EXEC, time, record->task.pid);
		break;
	case PERF_RECORD_LOST:
		sideband->lost += record->lost.count;
		break;
	default:
		break;
	}
}

static void copy_from_ring(void *to, const struct perf_event_mmap_page *ring, u64 position,
			   size_t length)
{
	const char *data = (const char *)ring + ring->data_offset;
	size_t start = position & (ring->data_size - 1);
	size_t first = length < ring->data_size - start ? length : ring->data_size - start;

	memcpy(to, data + start, first);
	memcpy((char *)to + first, data, length - first);
}

static void collect_ring(struct sideband *sideband, struct perf_event_mmap_page *ring)
{
	u64 first = ring->data_tail, tail = first, time = 0;
	union record record;

	while (tail != __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) {
		copy_from_ring(&record.header, ring, tail, sizeof(record.header));
		if (record.header.size <= sizeof(record)) {
			copy_from_ring(&record, ring, tail, record.header.size);
			copy_from_ring(&time, ring, tail + record.header.size - sizeof(time),
				       sizeof(time));
			add_record(sideband, &record, time);
		}
		tail += record.header.size;
	}
	__atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
	/* The kernel reports a loss only with its next record, too late for the samples between. */
	if (tail - first > sideband->ring_size - sizeof(record)) {
		add_change(sideband, CHANGE_LOST, time, 0);
		sideband->overflowed = true;
	}
}

static int compare_event_times(const void *a, const void *b)
{
	const struct sideband_event *x = a, *y = b;

	return compare_u64(x->time, y->time) ?: compare_u64(x->order, y->order);
}

static void remove_consumed(struct sideband *sideband)
{
	for (size_t i = 0; i < sideband->changes.nr; i++) {
		if (i < sideband->consumed_count)
			free(sideband->changes.items[i].map.path);
		else
			sideband->changes.items[i - sideband->consumed_count] =
				sideband->changes.items[i];
	}
	sideband->changes.nr -= sideband->consumed_count;
	sideband->consumed_count = 0;
}

void sideband_collect(struct sideband *sideband)
{
	remove_consumed(sideband);
	vec_for_each(ring, &sideband->rings)
		collect_ring(sideband, *ring);
	vec_sort(&sideband->changes, compare_event_times);
}

const struct sideband_event *sideband_take(struct sideband *sideband, u64 time)
{
	if (sideband->consumed_count == sideband->changes.nr ||
	    sideband->changes.items[sideband->consumed_count].time > time)
		return NULL;
	return &sideband->changes.items[sideband->consumed_count++];
}

void sideband_close(struct sideband *sideband)
{
	vec_for_each(ring, &sideband->rings)
		munmap(*ring, getpagesize() + sideband->ring_size);
	sideband->consumed_count = sideband->changes.nr;
	remove_consumed(sideband);
	free(sideband->changes.items);
	free(sideband->rings.items);
}
