// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <grp.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/session/launch.h"

/* What the child sends to the helper if it cannot exec. */
struct launch_failure {
	int error;
	int changing_user;
};

/* The helper has changed PR_SET_THP_DISABLE, which a child inherits. */
static bool huge_pages_disabled;

/* What the helper inherited at the first launch, which every later run must inherit too. */
static struct {
	bool saved;
	sigset_t blocked_signals;
	sigset_t ignored_signals;
	off_t stdin_offset; /* -1 if stdin is not seekable */
	bool stdin_has_data; /* it is a pipe that has not reached its end */
} initial_state;

void launch_disable_own_huge_pages(void)
{
	huge_pages_disabled = !prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) &&
			      !prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

/* Returns the exit status for @error. */
static int print_exec_error(const char *command, int error)
{
	print_notice("cannot run '%s': %s", command, strerror(error));
	return error == ENOENT ? 127 : 126;
}

void exit_exec_failed(const char *command, int error)
{
	exit(print_exec_error(command, error));
}

static bool is_stdin_at_pipe_end(void)
{
	struct pollfd fd = { .fd = STDIN_FILENO, .events = POLLIN };

	return poll(&fd, 1, 0) > 0 && fd.revents == POLLHUP;
}

static void save_initial_state(void)
{
	initial_state.saved = true;
	sigprocmask(SIG_BLOCK, NULL, &initial_state.blocked_signals);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;

		if (!sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN)
			sigaddset(&initial_state.ignored_signals, number);
	}
	initial_state.stdin_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
	initial_state.stdin_has_data = !is_stdin_at_pipe_end();
}

static void restore_signals(void)
{
	for (int number = 1; number < NSIG; number++)
		signal(number,
		       sigismember(&initial_state.ignored_signals, number) ? SIG_IGN : SIG_DFL);
	sigprocmask(SIG_SETMASK, &initial_state.blocked_signals, NULL);
}

static void rewind_stdin(void)
{
	if (initial_state.stdin_offset >= 0) {
		lseek(STDIN_FILENO, initial_state.stdin_offset, SEEK_SET);
	} else if (initial_state.stdin_has_data && is_stdin_at_pipe_end()) {
		initial_state.stdin_has_data = false;
		print_notice("standard input is a pipe that has ended, so later runs read nothing; "
			     "redirect it from a file, which is rewound for each run");
	}
}

static const struct passwd *find_user(const char *name)
{
	const struct passwd *user = getpwnam(name);
	u64 uid;

	if (!user && parse_u64(name, &uid) && uid == (uid_t)uid)
		user = getpwuid(uid);
	if (!user)
		die("--user: there is no user '%s'; see /etc/passwd", name);
	return user;
}

static int switch_user(const struct passwd *user)
{
	return setenv("HOME", user->pw_dir, 1) || setenv("USER", user->pw_name, 1) ||
	       setenv("LOGNAME", user->pw_name, 1) || initgroups(user->pw_name, user->pw_gid) ||
	       setgid(user->pw_gid) || setuid(user->pw_uid) ||
	       prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0);
}

static __noreturn void run_child(const struct target *target, const struct passwd *user,
				 int socket_fd)
{
	struct launch_failure failure = {};
	char start_byte;

	if (read(socket_fd, &start_byte, 1) != 1)
		_exit(EXIT_TOOL_FAILURE);
	restore_signals();
	if (huge_pages_disabled)
		prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
	if (target->stdout_fd)
		dup2(target->stdout_fd, STDOUT_FILENO);
	if (target->stderr_fd)
		dup2(target->stderr_fd, STDERR_FILENO);
	failure.changing_user = user && switch_user(user);
	if (!failure.changing_user)
		execvp(target->command[0], target->command);
	failure.error = errno;
	send(socket_fd, &failure, sizeof(failure), MSG_NOSIGNAL);
	_exit(EXIT_TOOL_FAILURE);
}

pid_t launch_fork_child(const struct target *target, int *socket_fd)
{
	const struct passwd *user = target->user ? find_user(target->user) : NULL;
	int fds[2];
	pid_t child;

	if (initial_state.saved)
		rewind_stdin();
	else
		save_initial_state();
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds))
		die_errno("cannot launch '%s': socketpair", target->command[0]);
	child = fork();
	if (child < 0)
		die_errno("cannot launch '%s': fork", target->command[0]);
	close(fds[!!child]);
	if (!child)
		run_child(target, user, fds[1]);
	*socket_fd = fds[0];
	return child;
}

int launch_start_child(const struct target *target, int socket_fd)
{
	struct launch_failure failure;
	int status = EXIT_TOOL_FAILURE;

	if (send(socket_fd, "", 1, MSG_NOSIGNAL) < 0)
		print_notice("'%s' was killed before it could start", target->command[0]);
	else if (read(socket_fd, &failure, sizeof(failure)) != sizeof(failure))
		status = 0;
	else if (failure.changing_user)
		print_notice("cannot switch to the user %s: %s", target->user,
			     strerror(failure.error));
	else
		status = print_exec_error(target->command[0], failure.error);
	close(socket_fd);
	return status;
}
