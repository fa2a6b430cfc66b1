// SPDX-License-Identifier: GPL-2.0
/* The batches of a job, with workers that succeed, die() or are killed. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "lib/workers.h"
#include "tap.h"

#define BATCH_COUNT 64
#define FAILING_BATCH 30

struct record {
	void (*fail)(void); /* called in a worker from FAILING_BATCH on, unless it is NULL */
	size_t in_order_count;
	size_t loaded_count;
};

/* Some results are empty, and some exceed the capacity of a pipe. */
static size_t get_result_size(size_t batch)
{
	return batch % 3 ? batch * batch * batch * 8 : 0;
}

static void run_batch(void *context, size_t batch, FILE *out)
{
	struct record *record = context;
	__autofree char *result = xcalloc(get_result_size(batch), 1);

	record->in_order_count += batch == record->in_order_count;
	if (out && record->fail && batch >= FAILING_BATCH)
		record->fail();
	if (out)
		fwrite(memset(result, batch, get_result_size(batch)), 1, get_result_size(batch),
		       out);
}

static void load_batch(void *context, size_t batch, FILE *in)
{
	size_t size = get_result_size(batch);
	__autofree char *result = xcalloc(size + 1, 1);
	struct record *record = context;

	record->loaded_count++;
	record->in_order_count += batch == record->in_order_count &&
				  fread(result, 1, size + 1, in) == size &&
				  (!size || (size_t)result[size - 1] == batch);
}

static struct record run_job(void (*fail)(void))
{
	struct record record = { .fail = fail };

	run_batches(&(struct batch_job){ BATCH_COUNT, &record, run_batch, load_batch });
	return record;
}

static void fail_with_error(void)
{
	die("the batch failed");
}

static void fail_with_signal(void)
{
	raise(SIGKILL);
}

int main(void)
{
	struct record record = run_job(NULL);
	cpu_set_t cpus;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	is(record.in_order_count, BATCH_COUNT, "each batch is run or loaded whole, and in order");
	is(record.loaded_count >= BATCH_COUNT / 2, CPU_COUNT(&cpus) > 1,
	   "workers run at least half of the batches if there is more than one CPU");
	is(run_job(fail_with_error).in_order_count, BATCH_COUNT,
	   "the caller runs the batches of a worker that calls die()");
	is(run_job(fail_with_signal).in_order_count, BATCH_COUNT,
	   "the caller runs the batches of a worker that is killed");
	check(wait(NULL) < 0 && errno == ECHILD, "no worker process is left");
	return finish();
}
