// SPDX-License-Identifier: GPL-2.0
/*
 * Everything at once, for DURATION seconds from SEED: sessions that come, go and are killed on the
 * same functions, targets that make threads, fork, exec and load code, the probed file being
 * replaced, CPU hotplug, debugfs readers and rmmod.  Meanwhile a program is overwritten, truncated,
 * renamed, mapped and run under overlapping sessions of the helper, and must always print its own
 * result.  The kernel's checkers do the rest.
 * needs: checkers
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

#define LIBRARY "/tmp/stress-library"
#define PROGRAM "/tmp/stress-program"
#define PROGRAM_LOCK PROGRAM ".lock"
#define NR_TARGETS 2
#define BURST 8
#define CALLS 2
#define NR_CHANGES 3

typedef long probed_function_t(long (*work)(long), long argument);

/* Shared by all the processes. */
static struct shared {
	_Atomic bool stopping;
	_Atomic bool targets_stopping;
	_Atomic bool unloading;
	_Atomic long sessions, killed, audits, threads, replaced, hotplugs, views, unloads;
	_Atomic long harmed, miscounted, refused;
	_Atomic long overwrites, truncations, renames, mappings, runs, helper_sessions,
		helper_audits;
	/* What PROGRAM prints.  PROGRAM_LOCK guards this and the file. */
	long expected_output;
} *shared;

/* The builds of guest/files/programs/factor.c. */
static const struct {
	const char *name;
	long output;
} builds[] = { { "factor", 30 }, { "factor-5", 50 }, { "factor-shifted", 70 } };

static const char *test_directory;

static pid_t targets[NR_TARGETS];
static __u64 seed;

static __u32 get_random_below(__u32 limit)
{
	return get_random(&seed) % limit;
}

static long double_value(long value)
{
	return 2 * value;
}

static long make_nested_call(long value)
{
	return jumper(double_value, value) + 1;
}

static void *make_calls(void *unused)
{
	for (long i = 0; i < CALLS; i++)
		if (caller(make_nested_call, i) != 2 * i + 1)
			_exit(1);
	return unused;
}

static void make_threads(void)
{
	pthread_t threads[BURST];

	for (int i = 0; i < BURST; i++)
		pthread_create(&threads[i], nullptr, make_calls, nullptr);
	for (int i = 0; i < BURST; i++)
		pthread_join(threads[i], nullptr);
	shared->threads += BURST;
}

static void *exec_self(void *mode)
{
	execl("/proc/self/exe", "stress", mode, (char *)nullptr);
	_exit(1);
}

static void exec_from_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, nullptr, exec_self, "calls");
	for (;;)
		make_calls(nullptr);
}

static void fork_calls(void)
{
	make_calls(nullptr);
}

static pid_t spawn_child(void (*run)(void))
{
	__u64 own = get_random(&seed);
	pid_t child = fork();

	if (child)
		return child;
	seed = own;
	run();
	_exit(0);
}

static int wait_for_exit(pid_t child)
{
	int status = -1;

	waitpid(child, &status, 0);
	return status;
}

/* Maps a copy of this program, calls into it and unmaps it, as dlopen() and dlclose() would. */
static void use_library(void)
{
	int fd = open(LIBRARY, O_RDONLY);
	struct test_sites test_sites;
	struct stat file;
	char *code;

	describe_test_sites(&test_sites, fd);
	fstat(fd, &file);
	code = mmap(nullptr, file.st_size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	close(fd);
	shared->harmed +=
		((probed_function_t *)(code + test_sites.sites[0].offset))(make_nested_call, 4) !=
		9;
	shared->harmed += ((probed_function_t *)(code + test_sites.sites[2].offset))(double_value,
										     4) != 8;
	munmap(code, file.st_size);
}

static void run_target(void)
{
	while (!shared->targets_stopping) {
		make_threads();
		use_library();
		if (!get_random_below(4))
			shared->harmed += !!wait_for_exit(
				spawn_child(get_random_below(4) ? fork_calls : exec_from_thread));
	}
}

/* Returns a running session with random options, or a negated errno. */
static int start_random_session(void)
{
	int session = open_session(), library = open(LIBRARY, O_RDONLY), result;
	struct test_sites test_sites;

	if (session < 0)
		return session;
	describe_test_sites(&test_sites, library);
	result = configure(session,
			   (struct probestat_config){
				   .flags = get_random_below(2 * PROBESTAT_CONFIG_TRACE) |
					    get_random_below(2) * PROBESTAT_CONFIG_TREE,
				   .max_calls = get_random_below(4) ? 0 : 1 + get_random_below(50),
				   .max_groups = get_random_below(8),
				   .ring_size = 1 << 16,
				   .keys = { get_random_below(PROBESTAT_KEY_VAR) },
			   });
	result = result ?:
			  add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK,
				      get_random_below(3) ? 0 : PROBESTAT_COUNTER_PER_CPU);
	result = result ?: add_test_probes(session);
	result = result ?: request(session, PROBESTAT_ADD_SITES, &test_sites.request);
	if (get_random_below(8))
		result = result ?: add_target(session, PROBESTAT_TARGET_PROCESS, targets[0]);
	else
		result = result ?: add_target(session, PROBESTAT_TARGET_ALL, 0);
	result = result ?: control(session, PROBESTAT_START);
	if (!get_random_below(4))
		result = result ?: add_target(session, PROBESTAT_TARGET_PROCESS, targets[1]);
	close(library);
	if (result)
		close(session);
	return result ?: session;
}

static void check_sums(int session)
{
	struct totals totals;

	for (int probe = 0; probe < NR_TEST_PROBES; probe++)
		if (get_totals(session, probe, &totals) || totals.error ||
		    totals.hits != totals.measured + totals.all_unmeasured)
			shared->miscounted++;
}

/* Only the module's absence may keep a session from starting. */
static bool is_running(int session)
{
	if (session >= 0) {
		shared->sessions++;
	} else if (session != -ENOENT && session != -ENODEV && session != -ENXIO) {
		note("a session fails: %s", strerror(-session));
		shared->refused++;
	}
	return session >= 0;
}

static void run_session(void)
{
	int session = start_random_session();
	char records[4096];

	if (!is_running(session))
		return;
	usleep(get_random_below(20000));
	shared->miscounted += read(session, records, sizeof(records)) < 0;
	if (get_random_below(2))
		control(session, PROBESTAT_STOP);
	check_sums(session);
}

static void churn_sessions(void)
{
	pid_t child = spawn_child(run_session);

	if (!get_random_below(3)) {
		usleep(get_random_below(100000));
		kill(child, SIGKILL);
	}
	shared->killed += WIFSIGNALED(wait_for_exit(child));
}

/* Sessions as short as they come, so that starting and stopping meet all the rest more often. */
static void run_short_session(void)
{
	int session = open_session(), library, result;
	struct test_sites test_sites;

	if (session < 0)
		return (void)is_running(session);
	library = open(LIBRARY, O_RDONLY);
	describe_test_sites(&test_sites, library);
	test_sites.request.sites.count = 2;
	test_sites.request.actions.count = 2;
	result = add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 0);
	result = result ?: add_probes(session);
	result = result ?: request(session, PROBESTAT_ADD_SITES, &test_sites.request);
	result = result ?:
			  add_target(session, PROBESTAT_TARGET_THREAD,
				     targets[get_random_below(NR_TARGETS)]);
	result = result ?: control(session, PROBESTAT_START);
	if (is_running(result))
		check_sums(session);
	close(library);
	close(session);
}

/* Amid all the rest, a session on a known number of calls must find exactly that many. */
static void audit_session(void)
{
	int session = open_session();
	struct totals totals;

	if (!is_running(session))
		return;
	add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 0);
	add_test_probes(session);
	add_target(session, PROBESTAT_TARGET_PROCESS, 0);
	control(session, PROBESTAT_START);
	make_threads();
	shared->harmed += !!wait_for_exit(spawn_child(fork_calls));

	for (int probe = 0; probe < NR_TEST_PROBES; probe++) {
		get_totals(session, probe, &totals);
		if (totals.hits == (BURST + 1) * CALLS && totals.measured == totals.hits)
			continue;
		note("probe %d has %llu hits, %llu measured", probe, totals.hits, totals.measured);
		for (int i = 0; i < PROBESTAT_NR_REASONS; i++)
			if (totals.unmeasured[i])
				note("%llu for reason %d", totals.unmeasured[i], i);
		shared->miscounted++;
	}
	shared->audits++;
	close(session);
}

/* Returns false if the file is being executed. */
static bool copy_file(const char *source_path, const char *target_path)
{
	int from = open(source_path, O_RDONLY | O_CLOEXEC);
	int to = open(target_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);

	while (sendfile(to, from, nullptr, 1 << 20) > 0)
		;
	close(from);
	close(to);
	return from >= 0 && to >= 0;
}

static void replace_library(void)
{
	copy_file("/proc/self/exe", LIBRARY ".new");
	shared->replaced += !rename(LIBRARY ".new", LIBRARY);
}

/* Returns a descriptor whose closing unlocks.  Sessions on all processes do not take the lock. */
static int lock_program(void)
{
	int lock = open(PROGRAM_LOCK, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);

	flock(lock, LOCK_EX);
	return lock;
}

static bool install_build(const char *path)
{
	__u32 index = get_random_below(sizeof(builds) / sizeof(*builds));
	char source_path[PATH_MAX];

	snprintf(source_path, sizeof(source_path), "%s/../../programs/%s", test_directory,
		 builds[index].name);
	if (!copy_file(source_path, path))
		return false;
	shared->expected_output = builds[index].output;
	return true;
}

/* The caller holds PROGRAM_LOCK. */
static void apply_change(unsigned int step)
{
	switch (step % NR_CHANGES) {
	case 0:
		shared->overwrites += install_build(PROGRAM);
		break;
	case 1:
		shared->truncations += !truncate(PROGRAM, get_random_below(2) * getpagesize());
		usleep(get_random_below(500000));
		install_build(PROGRAM);
		break;
	default:
		shared->renames += install_build(PROGRAM ".new") &&
				   !rename(PROGRAM ".new", PROGRAM);
	}
}

static void change_program(void)
{
	static unsigned int step;
	int lock = lock_program();

	/* A slow guest gets the lock rarely, so the second call completes the first cycle. */
	do
		apply_change(step++);
	while (step > 1 && step < NR_CHANGES);
	close(lock);
}

/* Reads PROGRAM through a private mapping, which then stays while the file may be truncated. */
static void map_program(void)
{
	int lock = lock_program(), fd = open(PROGRAM, O_RDONLY);
	off_t size = lseek(fd, 0, SEEK_END);
	char *mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0),
	     *contents = malloc(size);

	usleep(get_random_below(50000));
	if (pread(fd, contents, size, 0) != size || memcmp(mapping, contents, size)) {
		note("a mapping of %s differs from the file", PROGRAM);
		shared->harmed++;
	}
	shared->mappings++;
	close(lock);
	usleep(get_random_below(1000000));
	munmap(mapping, size);
	free(contents);
	close(fd);
}

/* Returns the wait status of the shell command @command, with its stdout in @output. */
static int run_command(const char *command, char *output, size_t size)
{
	FILE *stream = popen(command, "re");

	output[fread(output, 1, size - 1, stream)] = '\0';
	return pclose(stream);
}

/* The caller holds PROGRAM_LOCK. */
static void check_output(int status, const char *output)
{
	if (!status && atol(output) == shared->expected_output)
		return;
	note("%s should print %ld, but has status %#x and printed: %s", PROGRAM,
	     shared->expected_output, status, output);
	shared->harmed++;
}

static void run_program(void)
{
	int lock = lock_program(), status;
	char output[64];

	status = run_command("exec " PROGRAM, output, sizeof(output));
	check_output(status, output);
	shared->runs++;
	close(lock);
}

static bool is_helper_error(int status)
{
	return WIFEXITED(status) && WEXITSTATUS(status) == 125;
}

/* The file can change at any moment, so the helper may refuse it, but must not crash. */
static void run_system_wide_helper(void)
{
	char command[256], output[4096];
	int status;

	snprintf(command, sizeof(command),
		 "exec probestat stat --raw -e page-faults -a -d %u -x %s %s 2>&1",
		 1 + get_random_below(4), PROGRAM,
		 get_random_below(2) ? "multiply" : "--by caller multiply main");
	status = run_command(command, output, sizeof(output));
	shared->helper_sessions += !status;
	if (status && !is_helper_error(status)) {
		note("'%s' has status %#x: %s", command, status, output);
		shared->refused++;
	}
}

/* Beside the other sessions and their outdated sites, this one must count the program's call. */
static void audit_with_helper(void)
{
	int lock = lock_program(), status;
	long unloads = shared->unloads;
	char output[4096];

	status = run_command("exec probestat stat --raw --csv -e page-faults multiply -- " PROGRAM
			     " 2>&1",
			     output, sizeof(output));
	if (!is_helper_error(status) || (!shared->unloading && unloads == shared->unloads)) {
		check_output(status, output);
		if (!strstr(output, ",armed,1,1,0,")) {
			note("expected one measured call: %s", output);
			shared->miscounted++;
		}
		shared->helper_audits++;
	}
	close(lock);
}

static void hotplug_cpu(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online",
		 1 + get_random_below(sysconf(_SC_NPROCESSORS_CONF) - 1));
	shared->hotplugs += write_file(path, "0");
	usleep(get_random_below(100000));
	write_file(path, "1");
}

static void read_views(void)
{
	char text[4096];
	glob_t found;

	if (glob("/sys/kernel/debug/probestat/*/*", 0, nullptr, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = open(found.gl_pathv[i], O_RDONLY);

		shared->views += read(fd, text, sizeof(text)) > 0;
		close(fd);
	}
	globfree(&found);
}

/* Tries until the moment that the last session has gone, while the targets run on. */
static void reload_module(void)
{
	char *path;
	int fd;

	if (asprintf(&path, "%s/probestat.ko", getenv("GUEST")) < 0)
		return;
	shared->unloading = true;
	while (syscall(SYS_delete_module, "probestat", O_NONBLOCK) && errno == EWOULDBLOCK)
		usleep(1000);
	fd = open(path, O_RDONLY);
	shared->unloads += !syscall(SYS_finit_module, fd, "", 0);
	shared->unloading = false;
	close(fd);
	free(path);
}

static const struct workload {
	void (*step)(void);
	int process_count;
	int pause_ms;
} workloads[] = {
	{ churn_sessions, 2, 200 },
	{ run_short_session, 3, 0 },
	{ audit_session, 1, 2000 },
	{ replace_library, 1, 1000 },
	{ hotplug_cpu, 1, 3000 },
	{ read_views, 1, 1000 },
	{ reload_module, 1, 20000 },
	{ change_program, 1, 3000 },
	{ map_program, 1, 200 },
	{ run_program, 1, 200 },
	{ run_system_wide_helper, 2, 200 },
	{ audit_with_helper, 1, 2000 },
};

#define NR_WORKLOADS (sizeof(workloads) / sizeof(*workloads))
#define MAX_WORKERS 32

static const struct workload *workload;

static void run_workload(void)
{
	do {
		while (shared->unloading)
			usleep(10000);
		workload->step();
		for (int waited = 0; waited < workload->pause_ms && !shared->stopping;
		     waited += 100)
			usleep(100000);
	} while (!shared->stopping);
}

static bool has_seen_everything(void)
{
	return shared->killed && shared->audits && shared->hotplugs && shared->views &&
	       shared->unloads && shared->overwrites && shared->truncations && shared->renames &&
	       shared->mappings && shared->runs && shared->helper_sessions && shared->helper_audits;
}

int main(int argc, char **argv)
{
	int process_count = 0, failed = 0;
	pid_t workers[MAX_WORKERS];

	if (argc > 1 && !strcmp(argv[1], "calls"))
		return !!make_calls(nullptr);
	seed = get_setting("SEED", 1);
	shared = mmap(nullptr, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	setvbuf(stdout, nullptr, _IOLBF, 0);
	test_directory = dirname(realpath("/proc/self/exe", nullptr));
	replace_library();
	install_build(PROGRAM);

	for (int i = 0; i < NR_TARGETS; i++)
		targets[i] = spawn_child(run_target);
	for (workload = workloads; workload < workloads + NR_WORKLOADS; workload++)
		for (int i = 0; i < workload->process_count; i++)
			workers[process_count++] = spawn_child(run_workload);
	sleep(get_setting("DURATION", 60));
	for (int i = 0; i < 100 && !has_seen_everything(); i++)
		sleep(1);
	shared->stopping = true;
	while (process_count--)
		failed += !!wait_for_exit(workers[process_count]);
	shared->targets_stopping = true;
	for (int i = 0; i < NR_TARGETS; i++)
		shared->harmed += !!wait_for_exit(targets[i]);
	unlink(LIBRARY);
	unlink(PROGRAM);
	unlink(PROGRAM_LOCK);

	note("%ld sessions (%ld killed, %ld audits), %ld threads", shared->sessions, shared->killed,
	     shared->audits, shared->threads);
	note("%ld files replaced, %ld hotplugs, %ld views read, %ld unloads", shared->replaced,
	     shared->hotplugs, shared->views, shared->unloads);
	note("the program: %ld overwrites, %ld truncations, %ld renames, %ld mappings, %ld runs",
	     shared->overwrites, shared->truncations, shared->renames, shared->mappings,
	     shared->runs);
	note("the helper: %ld sessions on all processes, %ld audits", shared->helper_sessions,
	     shared->helper_audits);
	check(has_seen_everything(), "each workload ran");
	is(shared->harmed + failed, 0, "no target was harmed");
	is(shared->refused, 0, "every session started");
	is(shared->miscounted, 0, "the counts add up");
	return finish();
}
