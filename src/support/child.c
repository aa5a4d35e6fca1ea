/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

/*
 * The two processes behind run_in_child(). The worker does the work. Its parent, the keeper, kills
 * it when the program hangs up. A worker that is stuck in the kernel outlives the keeper as an
 * orphan, so it never becomes a child of the command that `run` executes.
 */

/*
 * The worker writes to these pipes. Its text ends in a NUL. Only that counts as success, since a
 * driver may call exit(0).
 */
enum channel {
	CHANNEL_ERRORS,
	CHANNEL_TEXT,
	CHANNEL_COUNT
};

#define TEXT_DESCRIPTOR 3

/* The keeper exits with the number of the signal that ended the worker, with 0, or with this. */
#define KEEPER_CANNOT_FORK 255

/* A driver needs a moment to clean up after a process. One that is wedged never finishes. */
#define GRACE_NANOSECONDS 500000000

/* Memory that the worker shares with the program. */
static struct {
	int milliseconds;
	atomic_llong deadline;
	atomic_int code;
} * shared;

static int64_t now_in_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void renew_deadline(int extra_milliseconds)
{
	shared->deadline = now_in_milliseconds() + shared->milliseconds + extra_milliseconds;
}

void finish_child(int code, const char *text)
{
	shared->code = code;
	fflush(stdout);
	dprintf(TEXT_DESCRIPTOR, "%s%c", text, '\0');
	_exit(EXIT_DONE);
}

/* A stuck worker must not hold a launcher's pipes open. closefrom() needs too new a glibc. */
static void close_other_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	const struct dirent *entry;

	if (!folder)
		return;
	while ((entry = readdir(folder))) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd > TEXT_DESCRIPTOR && fd != dirfd(folder))
			close(fd);
	}
	closedir(folder);
}

static _Noreturn void become_worker(const struct task *task, const int *ends)
{
	/* One end may be on the very descriptor that another one needs. */
	int errors = fcntl(ends[CHANNEL_ERRORS], F_DUPFD, TEXT_DESCRIPTOR + 1);
	int text = fcntl(ends[CHANNEL_TEXT], F_DUPFD, TEXT_DESCRIPTOR + 1);
	sigset_t none;

	/* In a group of its own, it is killed together with any helper that a driver starts. */
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	open("/dev/null", O_RDWR);
	dup2(task->prints ? text : STDIN_FILENO, STDOUT_FILENO);
	dup2(errors, STDERR_FILENO);
	dup2(text, TEXT_DESCRIPTOR);
	close_other_descriptors();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	task->work(task->data);
	_exit(EXIT_FAILURE);
}

/* Returns the signal that ended the worker, or 0. */
static int end_worker(pid_t worker)
{
	const struct timespec grace = { .tv_nsec = GRACE_NANOSECONDS };
	sigset_t child_ended;
	int status;

	kill(-worker, SIGKILL);
	kill(worker, SIGKILL);
	sigemptyset(&child_ended);
	sigaddset(&child_ended, SIGCHLD);
	while (waitpid(worker, &status, WNOHANG) != worker)
		if (sigtimedwait(&child_ended, NULL, &grace) < 0 && errno != EINTR)
			return 0;
	return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static _Noreturn void become_keeper(const struct task *task, const int *ends)
{
	/* The end of a pipe that has lost its reader reports an error. */
	struct pollfd lifeline = { .fd = ends[CHANNEL_ERRORS] };
	sigset_t all;

	/* A signal to the whole job must leave the keeper alive to end the worker. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);

	pid_t worker = fork();
	if (worker < 0)
		_exit(KEEPER_CANNOT_FORK);
	if (worker == 0)
		become_worker(task, ends);
	close(ends[CHANNEL_TEXT]);
	while (poll(&lifeline, 1, -1) < 0 && errno == EINTR)
		continue;
	_exit(end_worker(worker));
}

/* Returns the keeper's pid, or a negative errno. */
static pid_t start(const struct task *task, struct pollfd *channels)
{
	int ends[CHANNEL_COUNT];
	int pair[2];
	int count = 0;

	for (; count < CHANNEL_COUNT && pipe2(pair, O_CLOEXEC) == 0; count++) {
		channels[count] = (struct pollfd){ .fd = pair[0], .events = POLLIN };
		ends[count] = pair[1];
	}

	pid_t keeper = count == CHANNEL_COUNT ? fork() : -1;
	int error = errno;
	for (int i = 0; i < count; i++) {
		if (keeper <= 0)
			close(channels[i].fd);
		if (keeper != 0)
			close(ends[i]);
	}
	if (keeper == 0)
		become_keeper(task, ends);
	return keeper < 0 ? -error : keeper;
}

/* Waits that long for any channel, and reads each that is ready. False once the worker is gone. */
static bool read_channels(struct pollfd *channels, int milliseconds, struct buffer *text)
{
	char bytes[65536];
	ssize_t size;

	if (poll(channels, CHANNEL_COUNT, milliseconds) <= 0)
		return true;
	if (channels[CHANNEL_ERRORS].revents) {
		size = read(channels[CHANNEL_ERRORS].fd, bytes, sizeof(bytes));
		write_to_standard_error(bytes, (size_t)MAX(size, 0));
	}
	if (!channels[CHANNEL_TEXT].revents)
		return true;
	size = read(channels[CHANNEL_TEXT].fd, bytes, sizeof(bytes));
	fwrite(bytes, 1, (size_t)MAX(size, 0), text->out);
	if (fflush(text->out) != 0)
		fail_for_memory();
	return size > 0;
}

static bool is_whole(const struct buffer *text)
{
	return text->bytes.size > 0 && text->bytes.data[text->bytes.size - 1] == '\0';
}

static int await_text(struct pollfd *channels, struct buffer *text)
{
	while (!is_whole(text)) {
		int64_t left = shared->deadline - now_in_milliseconds();

		/* A renewal may bring the deadline forward, but never nearer than this. */
		int wait = (int)MIN(MAX(left, 0), shared->milliseconds);

		/* A job that was stopped may find its answer waiting past the deadline. */
		if (!read_channels(channels, wait, text))
			return -ECONNRESET;
		if (left <= 0 && !is_whole(text) && shared->deadline <= now_in_milliseconds())
			return -ETIMEDOUT;
	}

	/* The last errors were written before the NUL, but may have been polled earlier. */
	read_channels(channels, 0, text);
	return 0;
}

/* Returns the keeper's exit code. This never takes long, since the keeper calls no driver. */
static int dismiss(const struct pollfd *channels, pid_t keeper)
{
	int status = 0;

	for (int i = 0; i < CHANNEL_COUNT; i++)
		close(channels[i].fd);
	while (waitpid(keeper, &status, 0) < 0 && errno == EINTR)
		continue;
	return WIFEXITED(status) ? WEXITSTATUS(status) : SIGKILL;
}

static int not_started(int error, const char **text)
{
	*text = format("no process could be started to ask it (%s)", strerror(error));
	return -EIO;
}

static int supervise(const struct task *task, const char **text)
{
	struct pollfd channels[CHANNEL_COUNT];
	pid_t keeper = start(task, channels);

	if (keeper < 0)
		return not_started(-keeper, text);

	struct buffer *answer = buffer_begin();
	int status = await_text(channels, answer);
	int keeper_code = dismiss(channels, keeper);

	*text = buffer_end(answer);
	if (keeper_code == KEEPER_CANNOT_FORK)
		return not_started(EAGAIN, text);
	if (status == 0)
		return shared->code;
	if (status == -ETIMEDOUT)
		*text = format("it took more than %g s", task->milliseconds / 1000.0);
	else if (keeper_code)
		*text = format("it crashed (%s)", strsignal(keeper_code));
	else
		*text = "it ended the process that asked it";
	return status;
}

int run_in_child(const struct task *task, const char **text)
{
	const struct sigaction by_default = { .sa_handler = SIG_DFL };
	struct sigaction inherited;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (shared == MAP_FAILED)
		return not_started(errno, text);
	shared->milliseconds = task->milliseconds;
	renew_deadline(0);

	/* The child must not print our buffer again. An ignored SIGCHLD would lose its status. */
	fflush(stdout);
	sigaction(SIGCHLD, &by_default, &inherited);
	int code = supervise(task, text);

	/* This also discards a SIGCHLD that is blocked and pending. */
	sigaction(SIGCHLD, &inherited, NULL);
	return code;
}
