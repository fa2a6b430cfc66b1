// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/host/sampling.h"
#include "cmd/record.h"
#include "lib/output.h"
#include "lib/progress.h"
#include "runtime/plan/checksum.h"
#include "runtime/session/run.h"

static bool has_sampled_code(const struct sample_file *file, int fd)
{
	struct elf_image image;
	u64 checksum;

	if (!image_open(&image, fd))
		return false;
	if (file->build_id)
		return !strcmp(image_read_build_id(&image).hex, file->build_id);
	return plan_checksum_code(&image, &checksum) && checksum == file->checksum;
}

struct binary_candidate {
	const struct sample_file *file;
	int fd;
	const char *root;
	const char *path;
	struct binary *binary; /* the result */
};

static void open_candidate(void *context)
{
	struct binary_candidate *candidate = context;

	if (has_sampled_code(candidate->file, candidate->fd) && binary_is_loadable(candidate->fd))
		candidate->binary = binary_open_fd(candidate->fd, candidate->root, candidate->path);
	else
		close(candidate->fd);
}

/* Takes ownership of @fd.  Returns NULL unless it has the code of @file. */
static struct binary *open_if_sampled(const struct sample_file *file, int fd, const char *root,
				      const char *path)
{
	struct binary_candidate candidate = { file, fd, root, path, NULL };

	return fd >= 0 && try_call(open_candidate, &candidate) ? candidate.binary : NULL;
}

/* @path may come from another machine, and opening a device can have side effects. */
static struct binary *try_path(const struct sample_file *file, const char *root, const char *path)
{
	__autofree char *full_path = xasprintf("%s%s", root ?: "", path);
	struct stat status;

	if (!stat(full_path, &status) && !S_ISREG(status.st_mode))
		return NULL;
	return open_if_sampled(file, open_in_root(root, path), root, path);
}

static struct binary *find_binary(const struct sample_file *file, const struct options *options)
{
	struct binary *binary = NULL;

	vec_for_each(path, &options->paths)
		binary = binary ?: try_path(file, NULL, *path);
	if (!binary && options->sysroot)
		binary = try_path(file, options->sysroot, file->path);
	if (!binary && file->fd >= 0)
		binary = open_if_sampled(file, dup(file->fd), NULL, file->path);
	if (!binary)
		binary = try_path(file, NULL, file->path);
	if (!binary && options->input)
		binary = try_path(file, NULL, get_basename(file->path));
	return binary;
}

static bool contains_path(const char *path, struct binary **binaries, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		if (binaries[i] && !strcmp(binaries[i]->path, path))
			return true;
	return false;
}

/* Returns an array parallel to samples->files, with NULL for each file that is not found. */
static struct binary **find_binaries(const struct samples *samples, const struct options *options,
				     int *status)
{
	struct binary **binaries = xcalloc(samples->files.nr, sizeof(struct binary *));

	for (size_t i = 0; i < samples->files.nr; i++) {
		const struct sample_file *file = &samples->files.items[i];

		binaries[i] = find_binary(file, options);
		if (!binaries[i])
			print_notice("%s is not here as it was sampled (build-id %s);\n"
				     "give -x FILE or --sysroot DIR",
				     file->path, file->build_id ?: "none");
	}
	vec_for_each(path, &options->paths) {
		if (contains_path(*path, binaries, samples->files.nr))
			continue;
		print_notice(
			"%s matches no sampled file by build-id or content; give the build that ran",
			*path);
		/* Exit early only with -i, where no samples are lost. */
		if (options->input)
			exit(EXIT_TOOL_FAILURE);
		*status = EXIT_TOOL_FAILURE;
	}
	return binaries;
}

static void load_samples(struct samples *samples, const struct options *options)
{
	const struct target *target = &options->target;
	FILE *in;

	if (target->command || target_get_pid(target) || target->all || options->events.nr ||
	    options->period || options->frequency)
		die("-i reads samples that were taken already;\n"
		    "drop the target, -e, -c and -F, or -i");
	in = strcmp(options->input, "-") ? fopen(options->input, "re") : stdin;
	if (!in)
		die_errno("cannot open %s", options->input);
	progress_begin_reading("reading samples", in);
	samples_load(samples, in, options->input);
	progress_end();
	fclose(in);
}

struct render_job {
	const struct options *options;
	sample_renderer *render;
	struct samples *samples;
	struct binary **binaries;
	char *error_message; /* from @render */
	char *text;
	size_t length;
};

static void render_profile(void *context)
{
	struct render_job *job = context;
	FILE *file = open_memory_stream(&job->text, &job->length);

	job->error_message = job->render(file, job->samples, job->binaries, job->options);
	if (fclose(file))
		die("out of memory");
}

static bool drop_modified_binaries(struct binary **binaries, size_t count)
{
	bool dropped = false;

	for (size_t i = 0; i < count; i++) {
		if (!binaries[i] || !binary_is_modified(binaries[i]))
			continue;
		print_notice(
			"%s was modified while it was being read, so its samples have no types or names",
			binaries[i]->path);
		binaries[i] = NULL;
		dropped = true;
	}
	return dropped;
}

/* Renders again, without the affected binaries, if any was modified while it was read. */
static void render_until_stable(struct render_job *job)
{
	for (;;) {
		bool succeeded = try_call(render_profile, job);

		if (!drop_modified_binaries(job->binaries, job->samples->files.nr)) {
			if (!succeeded)
				die("%s", xstrdup(die_message));
			return;
		}
		types_clear_cache();
	}
}

int run_sampling_command(const struct options *options, sample_renderer *render)
{
	static struct session session;
	static struct samples samples;
	struct render_job job = { .options = options, .render = render, .samples = &samples };
	struct output *out;
	int status = 0;

	vec_for_each(path, &options->paths)
		if (access(*path, R_OK))
			die_errno("cannot open %s", *path);
	if (options->input)
		load_samples(&samples, options);
	else
		record_prepare(&session, options);
	out = output_open(options->output, options->target.command ? STDERR_FILENO : STDOUT_FILENO);
	if (!options->input) {
		record_run(&samples, &session, options);
		status = session_finish(&session);
	}

	job.binaries = find_binaries(&samples, options, &status);
	progress_begin("analysing samples");
	render_until_stable(&job);
	progress_end();
	free(job.binaries);
	/* After a live run, print the profile even if the type was not found. */
	if (job.error_message && options->input)
		die("%s", job.error_message);
	do {
		fwrite(job.text, 1, job.length, out->file);
		output_commit(out);
	} while (!options->input && output_fall_back(out));
	free(job.text);
	if (!out->failed)
		output_close(out);
	if (job.error_message)
		die("%s", job.error_message);
	return out->failed ? EXIT_TOOL_FAILURE : status;
}
