// SPDX-License-Identifier: GPL-2.0
/* Configures a session, and reads its results.  run.c starts and stops it. */
#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "runtime/kernel/sites.h"
#include "runtime/session/items.h"
#include "runtime/session/restriction.h"

#define DEFAULT_RING_SIZE (4U << 20)
#define MIN_RING_SIZE (64U << 10)
/* Small enough to stay in the cache between the copy and the formatting. */
#define READ_SIZE (64U << 10)
#define READS_BETWEEN_WAITS 64

#define ARRAY_OF(vec) \
	((struct probestat_array){ (uintptr_t)(vec)->items, (vec)->nr, sizeof(*(vec)->items) })

u64 get_physical_memory(void)
{
	return (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

u32 choose_ring_size(u64 requested)
{
	u64 share = get_physical_memory() / 32 / sysconf(_SC_NPROCESSORS_CONF);
	u32 size = DEFAULT_RING_SIZE;

	while (size > share && size > MIN_RING_SIZE)
		size /= 2;
	return requested ?: size;
}

void session_open(struct session *session)
{
	int error;

	/* The module requires room for several stacks. */
	while (session->config.ring_size &&
	       session->config.ring_size / 4 < session->config.stack_size)
		session->config.ring_size *= 2;
	session->fd = device_open();
	error = session_ioctl(session, PROBESTAT_CONFIGURE, &session->config);
	if (error)
		die("cannot set up a session: %s%s", strerror(error),
		    error == ENOMEM && session->config.ring_size ? "; try a smaller --ring-size" :
								   "");
	session_restrict(session);
}

static const char *describe_add_error(int error)
{
	return error == ENOSPC || error == ENOMEM ? "there are too many; name fewer functions" :
						    strerror(error);
}

static void add_file(struct session *session, const struct plan_file *file)
{
	struct probestat_sites sites = {
		.flags = (file->kernel ? PROBESTAT_SITES_KERNEL : 0) |
			 (file->by_address ? PROBESTAT_SITES_FUNCTIONS : 0),
		.fd = file->kernel ? -1 : file->fd,
		.sites = ARRAY_OF(&file->sites),
		.actions = ARRAY_OF(&file->actions),
		.fetch = ARRAY_OF(&session->plan->fetch),
	};
	int error = session_ioctl(session, PROBESTAT_ADD_SITES, &sites);

	if (error == EOPNOTSUPP && file->kernel)
		die("probes in the kernel need CONFIG_KPROBES and CONFIG_KRETPROBES, and\n"
		    "cannot read an uncore event; rebuild the kernel, or drop that event");
	if (error)
		die("the module refuses the probes in %s: %s", file->path,
		    describe_add_error(error));
}

void session_add_plan(struct session *session, const struct plan *plan)
{
	VEC(struct probestat_probe) defs = {};
	struct probestat_probes probes = { .fetch = ARRAY_OF(&plan->fetch) };
	int error;

	session->plan = plan;
	vec_for_each(probe, &plan->probes) {
		struct probestat_probe *def = vec_add(&defs);

		*def = probe->def;
		snprintf(def->name, sizeof(def->name), "%s", probe->name);
	}
	probes.probes = ARRAY_OF(&defs);
	error = session_ioctl(session, PROBESTAT_ADD_PROBES, &probes);
	free(defs.items);
	if (error)
		die("the module refuses the %zu probes: %s", plan->probes.nr,
		    describe_add_error(error));

	vec_for_each(file, &plan->files)
		if (file->sites.nr)
			add_file(session, file);
}

u32 session_check_kernel_functions(const struct session *session)
{
	struct probestat_probe_status buffer[64];
	struct probestat_rows request = {
		.kind = PROBESTAT_ROWS_STATUSES,
		.out_more = session->plan && plan_find_kernel_functions(session->plan),
		.buffer = (uintptr_t)buffer,
		.length = sizeof(buffer),
	};
	u32 kprobes = 0;

	while (request.out_more) {
		const struct probestat_probe_status *status;
		size_t offset = 0;

		check_module_data(!session_ioctl(session, PROBESTAT_GET_ROWS, &request));
		while ((status = (const void *)item_next(buffer, request.out_length, &offset))) {
			const struct plan_probe *probe;

			check_module_data(status->probe < session->plan->probes.nr);
			probe = &session->plan->probes.items[status->probe];
			if (!status->error)
				kprobes |= status->kprobes;
			else if (probe->required)
				die("cannot probe %s: %s", probe->name,
				    describe_kernel_refusal(status->error));
		}
	}
	return kprobes;
}

void session_read(struct session *session, batch_consumer *consume, void *context)
{
	size_t capacity = READ_SIZE + session->config.stack_size;
	__autofree u64 *buffer = xrealloc(NULL, capacity, 1);

	for (unsigned int i = 0; session->stop_ns || i < READS_BETWEEN_WAITS; i++) {
		ssize_t length = read(session->fd, buffer, capacity);

		if (length < 0)
			die_errno("cannot read the records");
		if (length)
			consume(buffer, length, context);
		/* Draining a nearly empty ring would cost a read and a write for each record. */
		if (!length || (!session->stop_ns && (size_t)length < READ_SIZE / 2))
			return;
	}
}

struct probestat_windows session_set_windows(const struct session *session,
					     struct probestat_window *windows, size_t count,
					     u32 flags)
{
	struct probestat_windows request = {
		.flags = flags,
		.windows = { (uintptr_t)windows, count, sizeof(*windows) },
	};

	if (session_ioctl(session, PROBESTAT_SET_WINDOWS, &request))
		die_errno("cannot enable or disable probes");
	return request;
}

struct probestat_status session_get_status(const struct session *session)
{
	struct probestat_status status = {};

	if (session_ioctl(session, PROBESTAT_GET_STATUS, &status))
		die_errno("cannot read the session's status");
	return status;
}

struct probestat_reading session_read_totals(const struct session *session)
{
	struct probestat_reading reading = { .scope = PROBESTAT_SCOPE_TOTAL };

	if (session_ioctl(session, PROBESTAT_READ_COUNTERS, &reading))
		die_errno("cannot read the counters");
	for (size_t i = 0; i < PROBESTAT_MAX_COUNTERS; i++)
		reading.out_values[i] -= MIN(reading.out_values[i], session->start_totals[i]);
	return reading;
}

void session_control(const struct session *session, unsigned int request, const char *action)
{
	struct probestat_control control = {};

	if (session_ioctl(session, request, &control))
		die_errno("cannot %s", action);
}
