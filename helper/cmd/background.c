// SPDX-License-Identifier: GPL-2.0
/*
 * Background sessions.  `start` forks a daemon, which holds the session's descriptor and serves
 * requests on the Unix socket /run/probestat/ID.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/param.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/background.h"
#include "cmd/measure.h"
#include "lib/output.h"
#include "runtime/session/run.h"

#define RUN_DIRECTORY "/run/probestat"

enum request_kind {
	REQUEST_STATE, /* the reply is a struct background_state */
	REQUEST_STOP, /* the reply is the report, in chunks; the daemon exits when acknowledged */
};

/* A chunk is a u64 length and the data.  All but the last have this bit set in the length. */
#define CHUNK_CONTINUES (1ULL << 63)

struct daemon_request {
	u32 kind;
	u32 format; /* enum format */
	u32 hist;
};

static struct sockaddr_un get_socket_address(u32 id)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), RUN_DIRECTORY "/%u", id);
	return address;
}

static int create_socket(void)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		die_errno("cannot create a socket");
	return fd;
}

static bool receive_all(int fd, void *data, size_t size)
{
	return recv(fd, data, size, MSG_WAITALL) == (ssize_t)size;
}

static bool send_all(int fd, const void *data, size_t size)
{
	return send(fd, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static int create_listener(u32 id)
{
	struct sockaddr_un address = get_socket_address(id);
	int fd = create_socket();

	mkdir("/run", 0755);
	mkdir(RUN_DIRECTORY, 0700);
	/* Session ids are unique, so an existing socket is from a daemon that was killed. */
	unlink(address.sun_path);
	if (bind(fd, (struct sockaddr *)&address, sizeof(address)) || listen(fd, SOMAXCONN))
		die_errno("start needs a writable /run: %s", address.sun_path);
	return fd;
}

/* The file that receives the report if the daemon is terminated before `stop`. */
static char *get_recovery_path(u32 id)
{
	return xasprintf(RUN_DIRECTORY "/%u.json", id);
}

struct daemon_state {
	struct measurement *measurement;
	struct output *saved; /* the -o of `start`, or NULL */
	bool is_saved; /* the report is in @saved */
	u32 id;
};

struct report_job {
	struct measurement *measurement;
	struct report_style style;
	FILE *file;
};

static void print_report(void *context)
{
	struct report_job *job = context;

	measure_report(job->measurement, NULL, &job->style, job->file);
}

/* Returns false on failure.  It must not exit, since the daemon has the only copy of the report. */
static bool save_report(struct daemon_state *daemon, struct output *out, struct report_style style)
{
	struct report_job job = { daemon->measurement, style, out->file };

	if (!try_call(print_report, &job))
		return false;
	output_commit(out);
	/* This removes an incomplete file.  The daemon's stderr is /dev/null. */
	output_fall_back(out);
	return !out->failed;
}

static void end_session(struct daemon_state *daemon)
{
	if (daemon->measurement->session.stop_ns)
		return;
	session_stop(&daemon->measurement->session);
	if (daemon->saved)
		daemon->is_saved = save_report(daemon, daemon->saved,
					       measure_get_style(daemon->measurement->options));
}

static void send_state(const struct daemon_state *daemon, int client)
{
	const struct measurement *measurement = daemon->measurement;
	const struct session *session = &measurement->session;
	struct background_state state = {
		.id = daemon->id,
		.pid = getpid(),
		.ended = session->stop_ns != 0,
		.elapsed_ns = MAX(session->stop_ns ?: get_time_ns(), session->start_ns) -
			      session->start_ns,
		.nr_probes = measurement->plan.probes.nr,
	};

	snprintf(state.target, sizeof(state.target), "%s", measurement->title);
	send_all(client, &state, sizeof(state));
}

static ssize_t send_chunk(void *cookie, const char *data, size_t length)
{
	int client = *(int *)cookie;
	u64 header = length | CHUNK_CONTINUES;

	if (!send_all(client, &header, sizeof(header)) || !send_all(client, data, length))
		return 0;
	return (ssize_t)length;
}

/* Returns true if @client acknowledged the report.  Otherwise it is kept for the next `stop`. */
static bool send_report(struct daemon_state *daemon, int client,
			const struct daemon_request *request)
{
	struct options options = *daemon->measurement->options;
	struct report_job job = { .measurement = daemon->measurement };
	char ack;
	bool sent;

	options.format = request->format ?: options.format;
	options.hist |= request->hist;
	job.style = measure_get_style(&options);
	end_session(daemon);
	job.file = fopencookie(&client, "w", (cookie_io_functions_t){ .write = send_chunk });
	if (!job.file)
		return false;
	sent = try_call(print_report, &job) && !ferror(job.file);
	return !fclose(job.file) && sent && send_all(client, &(u64){ 0 }, sizeof(u64)) &&
	       receive_all(client, &ack, 1);
}

/*
 * Returns true once the report is delivered.  That client's socket stays open, so that the client
 * can wait for EOF, which is the daemon's exit.
 */
static bool serve_request(struct daemon_state *daemon, int listener)
{
	int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	struct daemon_request request;

	if (client < 0)
		return false;
	if (receive_all(client, &request, sizeof(request))) {
		if (request.kind == REQUEST_STATE)
			send_state(daemon, client);
		else if (request.format <= FORMAT_CSV && send_report(daemon, client, &request))
			return true;
	}
	close(client);
	return false;
}

/*
 * Replaces inherited descriptors with /dev/null, so that readers of inherited pipes see EOF.  The
 * helper's own descriptors have FD_CLOEXEC.
 */
static void drop_inherited_descriptors(void)
{
	int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);

	for (int fd = 0; null_fd >= 0 && fd < FD_SETSIZE; fd++)
		if (!fcntl(fd, F_GETFD))
			dup2(null_fd, fd);
	close(null_fd);
}

static int run_daemon(const struct options *options, int parent_fd)
{
	struct daemon_state daemon = { .measurement = measure_prepare(options) };
	struct session *session = &daemon.measurement->session;
	bool delivered = false;

	if (options->output)
		daemon.saved = measure_open_output(options);
	if (daemon.saved && output_is_standard(daemon.saved))
		die("start has no report to print; give -o a file, or leave that to stop");
	daemon.id = session_get_status(session).out_id;
	session->watch_fd = create_listener(daemon.id);
	session_start(session);
	drop_inherited_descriptors();
	send_all(parent_fd, &daemon.id, sizeof(daemon.id));
	close(parent_fd);

	while (!delivered && !session->signal) {
		enum session_event event = session_wait(session, -1);

		if (event == SESSION_ENDED)
			end_session(&daemon);
		else if (event == SESSION_WATCHED)
			delivered = serve_request(&daemon, session->watch_fd);
	}
	if (!delivered && !daemon.is_saved)
		save_report(&daemon, output_open(get_recovery_path(daemon.id), STDERR_FILENO),
			    (struct report_style){ .format = FORMAT_JSON });
	unlink(get_socket_address(daemon.id).sun_path);
	close(session->fd);
	return 0;
}

/*
 * stdout is for the id alone, and the reader of a pipe would wait for the command's exit.  So the
 * command writes to stderr, or if that is a pipe or a socket, to a new file.  Returns its path.
 */
static char *redirect_command_output(struct target *target)
{
	const char *directory = getenv("TMPDIR") ?: "/tmp";
	struct stat status;
	char *path;

	target->stdout_fd = STDERR_FILENO;
	if (!target->command || fstat(STDERR_FILENO, &status) ||
	    !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
		return NULL;
	path = xasprintf("%s/probestat-XXXXXX.log", directory);
	target->stdout_fd = mkostemps(path, strlen(".log"), O_CLOEXEC | O_APPEND);
	if (target->stdout_fd < 0)
		die_errno("redirect stderr to a file, since the command's log cannot be made in %s",
			  directory);
	target->stderr_fd = target->stdout_fd;
	return path;
}

static bool is_stderr_also_stdout(void)
{
	struct stat out;

	return !fstat(STDOUT_FILENO, &out) && is_open_as(STDERR_FILENO, &out);
}

int cmd_start(const struct options *options)
{
	/* The session refers to it until exit. */
	static struct options redirected;
	__autofree char *log_path = NULL;
	int fds[2], status;
	pid_t pid;
	u32 id;

	if (options->output && !strcmp(options->output, "-"))
		die("start has no report to print; give -o a file, or leave that to stop");
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds))
		die_errno("cannot start the session's daemon: socketpair");
	redirected = *options;
	log_path = redirect_command_output(&redirected.target);
	pid = fork();
	if (pid < 0)
		die_errno("cannot start the session's daemon: fork");
	close(fds[!!pid]);
	if (!pid) {
		setsid();
		return run_daemon(&redirected, fds[1]);
	}

	if (receive_all(fds[0], &id, sizeof(id))) {
		if (log_path && !is_stderr_also_stdout())
			print_notice("the command's output is in %s", log_path);
		printf("%u\n", id);
		return 0;
	}
	if (log_path)
		unlink(log_path);
	/* The daemon has printed the error. */
	if (waitpid(pid, &status, 0) < 0 || !WIFEXITED(status))
		return EXIT_TOOL_FAILURE;
	return WEXITSTATUS(status);
}

/* Returns a socket on which @request was sent, or -1 if session @id does not exist. */
static int send_request(u32 id, struct daemon_request request)
{
	struct sockaddr_un address = get_socket_address(id);
	int fd = create_socket();

	if (!connect(fd, (struct sockaddr *)&address, sizeof(address))) {
		if (send_all(fd, &request, sizeof(request)))
			return fd;
	} else if (errno == EACCES) {
		die("permission denied: sessions belong to root; run as root");
	}
	close(fd);
	return -1;
}

/* Copies the chunks of a report from @fd to @file.  False if they end too early. */
static bool receive_report(int fd, FILE *file)
{
	char buffer[BUFSIZ];
	u64 header;

	do {
		if (!receive_all(fd, &header, sizeof(header)))
			return false;
		for (u64 remaining = header & ~CHUNK_CONTINUES; remaining;) {
			size_t size = MIN(remaining, sizeof(buffer));

			if (!receive_all(fd, buffer, size))
				return false;
			fwrite(buffer, 1, size, file);
			remaining -= size;
		}
	} while (header & CHUNK_CONTINUES);
	return true;
}

static __noreturn void die_no_session(u32 id)
{
	char *path = get_recovery_path(id);

	if (!access(path, F_OK))
		die("session %u was ended by a signal; print its report with `probestat report %s`",
		    id, path);
	die("there is no session %u; see `probestat list sessions`", id);
}

int cmd_stop(const struct options *options)
{
	struct daemon_request request = { REQUEST_STOP, options->format, options->hist };
	struct output *out;
	char end;
	u64 id;
	int fd;

	if (options->operands.nr != 1 || !parse_u64(options->operands.items[0].text, &id) ||
	    id > UINT32_MAX)
		die("stop takes the one number that start printed; see `probestat list sessions`");
	out = measure_open_output(options);
	fd = send_request(id, request);
	if (fd < 0)
		die_no_session(id);
	if (!receive_report(fd, out->file))
		die("the report of session %llu is incomplete; if `probestat list sessions` still\n"
		    "shows it, free some memory and stop it again",
		    id);
	output_commit(out);
	if (out->error)
		die("%s\nthe report is kept; run `probestat stop %llu` again", out->error, id);

	send_all(fd, "", 1);
	receive_all(fd, &end, 1);
	close(fd);
	return 0;
}

static int compare_ids(const void *a, const void *b)
{
	return compare_u64(((const struct background_state *)a)->id,
			   ((const struct background_state *)b)->id);
}

void background_list(background_states *states)
{
	glob_t found = {};

	if (access(RUN_DIRECTORY, R_OK) && errno == EACCES)
		die("permission denied: sessions belong to root; run as root");
	glob(RUN_DIRECTORY "/*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct background_state state;
		u64 id;
		int fd;

		if (!parse_u64(get_basename(found.gl_pathv[i]), &id))
			continue;
		fd = send_request(id, (struct daemon_request){ .kind = REQUEST_STATE });
		if (fd < 0)
			continue;
		if (receive_all(fd, &state, sizeof(state)))
			*vec_add(states) = state;
		close(fd);
	}
	globfree(&found);
	vec_sort(states, compare_ids);
}
