// SPDX-License-Identifier: GPL-2.0
/* A thread draws the line, since a phase can be one long system call. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "lib/progress.h"

#define TICK_US 200000

/* The lock of stderr guards these. */
static struct {
	const char *label; /* NULL between phases */
	int input_fd; /* or -1 */
	off_t input_size;
	u64 start_ns; /* of this phase */
	u64 earlier_ns; /* the duration of the phases before it */
	u64 delay_seconds;
	int width; /* of the line on the terminal, or 0 */
	bool has_thread;
} progress;

/* Or -1. */
static atomic_int current_percent;

void progress_erase(void)
{
	if (progress.width)
		fprintf(stderr, "\r%*s\r", progress.width, "");
	progress.width = 0;
}

static void draw_line(void)
{
	u64 seconds = (progress.earlier_ns + get_time_ns() - progress.start_ns) / NS_PER_SECOND;
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	int percent = current_percent, width;
	char line[80], share[16] = "";

	/* A job in the background would overwrite the shell's prompt. */
	if (seconds < progress.delay_seconds || (foreground >= 0 && foreground != getpgrp()))
		return;
	if (progress.input_fd >= 0)
		percent = (int)(100 * lseek(progress.input_fd, 0, SEEK_CUR) / progress.input_size);
	if (percent >= 0)
		snprintf(share, sizeof(share), "%d%%, ", percent);
	width = snprintf(line, sizeof(line), "probestat: %s (%s%llu s)", progress.label, share,
			 seconds);
	if (width > progress.width)
		progress.width = width;
	fprintf(stderr, "\r%-*s", progress.width, line);
}

static void *draw_periodically(void *)
{
	for (bool is_running = true; is_running;) {
		usleep(TICK_US);
		flockfile(stderr);
		is_running = progress.label;
		progress.has_thread = is_running;
		if (is_running)
			draw_line();
		funlockfile(stderr);
	}
	return NULL;
}

/* The thread blocks all signals, so that the session's signalfd still receives them. */
static bool start_thread(void)
{
	sigset_t all, previous;
	pthread_t thread;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	error = pthread_create(&thread, NULL, draw_periodically, NULL);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return !error && !pthread_detach(thread);
}

static void begin_phase(const char *label, int input_fd, off_t input_size)
{
	const char *delay = getenv("PROBESTAT_PROGRESS_DELAY");

	if (!isatty(STDERR_FILENO))
		return;
	progress_end();
	flockfile(stderr);
	if (!delay || !parse_u64(delay, &progress.delay_seconds))
		progress.delay_seconds = 1;
	progress.label = label;
	progress.input_fd = input_fd;
	progress.input_size = input_size;
	progress.start_ns = get_time_ns();
	current_percent = -1;
	if (!progress.delay_seconds)
		draw_line();
	progress.has_thread = progress.has_thread || start_thread();
	funlockfile(stderr);
}

void progress_begin(const char *label)
{
	begin_phase(label, -1, 0);
}

void progress_begin_reading(const char *label, FILE *file)
{
	struct stat status;

	/* The writer of a pipe may be printing to the same terminal. */
	if (!fstat(fileno(file), &status) && S_ISREG(status.st_mode) && status.st_size)
		begin_phase(label, fileno(file), status.st_size);
}

void progress_update(size_t done, size_t total)
{
	atomic_store_explicit(&current_percent, total ? (int)(100ULL * done / total) : -1,
			      memory_order_relaxed);
}

void progress_end(void)
{
	flockfile(stderr);
	if (progress.label)
		progress.earlier_ns += get_time_ns() - progress.start_ns;
	progress.label = NULL;
	progress_erase();
	funlockfile(stderr);
}
