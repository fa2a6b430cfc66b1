// SPDX-License-Identifier: GPL-2.0
/*
 * A target keeps running while a reader of its rows is blocked in a fault on the buffer.
 * needs: x86_64 stock once
 */
#include <err.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define BUFFER_SIZE (64 << 10)
#define TIMEOUT_SECONDS 30

static int session;

static void *read_rows(void *rows)
{
	return (void *)(long)request(session, PROBESTAT_GET_ROWS, rows);
}

static void *call_probe(void *pages)
{
	return (void *)caller(touch, (long)pages);
}

/* Returns a userfaultfd.  Until it is closed, an access to @buffer blocks. */
static int block_faults(void *buffer)
{
	struct uffdio_api api = { .api = UFFD_API };
	struct uffdio_register range = { .range = { (uintptr_t)buffer, BUFFER_SIZE },
					 .mode = UFFDIO_REGISTER_MODE_MISSING };
	int fd = syscall(SYS_userfaultfd, O_CLOEXEC);

	if (fd < 0 || ioctl(fd, UFFDIO_API, &api) || ioctl(fd, UFFDIO_REGISTER, &range))
		err(1, "userfaultfd");
	return fd;
}

/* Returns the reader's buffer.  Meanwhile the target makes a call with @pages page faults. */
static void *check_stalled_reader(enum probestat_rows_kind kind, const char *name, long pages)
{
	void *buffer = mmap(nullptr, BUFFER_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct probestat_rows rows = { .size = sizeof(rows),
				       .kind = kind,
				       .buffer = (uintptr_t)buffer,
				       .length = BUFFER_SIZE };
	int fault_fd = block_faults(buffer), join_error;
	struct timespec deadline;
	struct uffd_msg message;
	pthread_t reader, target;
	void *result;

	pthread_create(&reader, nullptr, read_rows, &rows);
	if (read(fault_fd, &message, sizeof(message)) < 0)
		err(1, "cannot wait for the reader's fault");
	pthread_create(&target, nullptr, call_probe, (void *)pages);
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += TIMEOUT_SECONDS;
	join_error = pthread_timedjoin_np(target, nullptr, &deadline);
	is(join_error, 0, "a probed call returns while a reader of %s is blocked in a fault", name);

	close(fault_fd);
	if (join_error)
		pthread_join(target, nullptr);
	pthread_join(reader, &result);
	is((long)result, 0, "the reader of %s succeeds after its fault", name);
	return buffer;
}

int main(void)
{
	const struct probestat_hit *slowest;

	touch(1);
	session = open_session();
	configure(session, (struct probestat_config){ .slowest = 1 });
	add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0);
	add_test_probes(session);
	add_target(session, PROBESTAT_TARGET_PROCESS, getpid());
	if (control(session, PROBESTAT_START))
		errx(1, "cannot start a session");
	caller(touch, 3);

	slowest = check_stalled_reader(PROBESTAT_ROWS_SLOWEST, "the slowest calls", 20);
	is(slowest->data[0], 3, "a slow call that is displaced while it is read arrives intact");
	check_stalled_reader(PROBESTAT_ROWS_TOTALS, "the totals", 40);
	check_stalled_reader(PROBESTAT_ROWS_GROUPS, "the groups", 60);
	close(session);
	return finish();
}
