// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "host/cfg/cold_parts.h"
#include "host/placement/call_sites.h"
#include "host/placement/summaries.h"
#include "lib/workers.h"

#define BATCH_SIZE 256

struct summary_job {
	struct site_selector *selector;
	const function_vec *functions;
	u64 released_address; /* for binary_release_pages() */
};

/* The elements of a vector follow the structure that has its length. */
#define write_items(vec, out) write_array(out, (vec)->items, (vec)->nr, sizeof(*(vec)->items))
#define read_items(vec, in)           \
	((vec)->capacity = (vec)->nr, \
	 (vec)->items = read_array(in, (vec)->nr, sizeof(*(vec)->items)))

static void write_array(FILE *out, const void *items, size_t count, size_t size)
{
	if (count)
		fwrite(items, size, count, out);
}

static void *read_array(FILE *in, size_t count, size_t size)
{
	void *items = count ? xrealloc(NULL, count, size) : NULL;

	if (count && fread(items, size, count, in) != count)
		die("a worker process sent an incomplete result");
	return items;
}

static void write_summary(const struct function_info *info, FILE *out)
{
	/* A message is in this process's memory, so the caller repeats such an analysis. */
	if (!info->summarised || info->entry_error || info->exit_error || info->result_error)
		return;
	fwrite(info, sizeof(*info), 1, out);
	write_items(&info->loops, out);
	write_items(&info->returns, out);
	write_items(&info->tails, out);
}

static void load_batch(void *context, size_t, FILE *in)
{
	const struct summary_job *job = context;
	struct function_info loaded;

	/* The pointers other than those of the vectors predate the worker's fork(). */
	while (fread(&loaded, sizeof(loaded), 1, in)) {
		read_items(&loaded.loops, in);
		read_items(&loaded.returns, in);
		read_items(&loaded.tails, in);
		*create_function_info(job->selector, loaded.function) = loaded;
	}
}

static void run_batch(void *context, size_t batch, FILE *out)
{
	struct summary_job *job = context;
	size_t end = MIN((batch + 1) * BATCH_SIZE, job->functions->nr);

	for (size_t i = batch * BATCH_SIZE; i < end; i++) {
		const struct function *function = job->functions->items[i];
		struct function_info info = { .function = function };

		binary_release_pages(job->selector->binary, function->entry,
				     &job->released_address);
		if (explain_not_callable(job->selector->binary, function))
			continue;
		info.is_callable = true;
		function_info_summarise(job->selector, &info);
		if (out) {
			write_summary(&info, out);
			function_info_free_summary(&info);
		} else {
			*create_function_info(job->selector, function) = info;
		}
	}
}

static int compare_entries(const void *left, const void *right)
{
	const struct function *const *a = left, *const *b = right;

	return compare_u64((*a)->entry, (*b)->entry);
}

void selector_summarise_functions(struct site_selector *selector, function_vec *functions)
{
	struct summary_job job = { .selector = selector, .functions = functions };
	size_t count = 0;

	vec_sort(functions, compare_entries);
	vec_for_each(function, functions)
		if ((!count || functions->items[count - 1]->entry != (*function)->entry) &&
		    !table_find(&selector->function_infos, (*function)->entry))
			functions->items[count++] = *function;
	functions->nr = count;
	run_batches(&(struct batch_job){ howmany(count, BATCH_SIZE), &job, run_batch, load_batch });
}
