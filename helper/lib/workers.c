// SPDX-License-Identifier: GPL-2.0
/* The batches are assigned round-robin.  A worker sends the size of each result, then its bytes. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/progress.h"
#include "lib/workers.h"

/* The caller is one of them.  It loads every result, so more would wait for it. */
#define MAX_PROCESSES 8
/* Fewer do not make up for fork(). */
#define MIN_BATCHES_PER_PROCESS 4
/* How far a worker can be ahead of the caller. */
#define PIPE_SIZE (1 << 20)

struct worker {
	const struct batch_job *job;
	size_t first_batch;
	size_t stride;
	pid_t pid; /* or 0 */
	FILE *pipe; /* or NULL */
};

static size_t count_processes(size_t batch_count)
{
	size_t count = MIN(batch_count / MIN_BATCHES_PER_PROCESS, MAX_PROCESSES);
	cpu_set_t cpus;

	if (count > 1 && !sched_getaffinity(0, sizeof(cpus), &cpus))
		count = MIN(count, (size_t)CPU_COUNT(&cpus));
	return MAX(count, 1);
}

static void send_results(void *context)
{
	const struct worker *worker = context;
	const struct batch_job *job = worker->job;

	for (size_t batch = worker->first_batch; batch < job->batch_count;
	     batch += worker->stride) {
		__autofree char *data = NULL;
		size_t size;
		FILE *out = open_memory_stream(&data, &size);

		job->run(job->context, batch, out);
		if (ferror(out) || fclose(out) || !fwrite(&size, sizeof(size), 1, worker->pipe) ||
		    fwrite(data, 1, size, worker->pipe) != size || fflush(worker->pipe))
			return;
	}
}

static void start_worker(struct worker *worker)
{
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return;
	fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
	pid = fork();
	close(ends[!!pid]);
	worker->pipe = fdopen(ends[!pid], pid ? "r" : "w");
	if (!pid) {
		/* The caller reports an error when it runs the same batch. */
		if (worker->pipe)
			try_call(send_results, worker);
		_exit(0);
	}
	if (!worker->pipe)
		close(ends[0]);
	worker->pid = MAX(pid, 0);
}

static bool load_result(const struct worker *worker, size_t batch)
{
	__autofree char *data = NULL;
	size_t size;
	FILE *in;

	if (!worker->pipe || !fread(&size, sizeof(size), 1, worker->pipe))
		return false;
	data = xrealloc(NULL, size, 1);
	in = fread(data, 1, size, worker->pipe) == size ? fmemopen(data, size, "r") : NULL;
	if (!in)
		return false;
	worker->job->load(worker->job->context, batch, in);
	fclose(in);
	return true;
}

void run_batches(const struct batch_job *job)
{
	size_t count = count_processes(job->batch_count);
	struct worker workers[MAX_PROCESSES] = {};

	for (size_t i = 1; i < count; i++) {
		workers[i] = (struct worker){ .job = job, .first_batch = i, .stride = count };
		start_worker(&workers[i]);
	}
	for (size_t batch = 0; batch < job->batch_count; batch++) {
		if (job->batch_count >= MIN_BATCHES_PER_PROCESS)
			progress_update(batch, job->batch_count);
		if (!load_result(&workers[batch % count], batch))
			job->run(job->context, batch, NULL);
	}
	for (size_t i = 1; i < count; i++)
		if (workers[i].pipe)
			fclose(workers[i].pipe);
	for (size_t i = 1; i < count; i++)
		while (workers[i].pid && waitpid(workers[i].pid, NULL, 0) < 0 && errno == EINTR)
			;
}
