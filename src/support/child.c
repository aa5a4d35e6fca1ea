/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/*
 * The two processes behind run_in_child(). The worker does the work. Its parent, the keeper, kills
 * it when the program hangs up. A worker that is stuck in the kernel outlives the keeper as an
 * orphan, so it never becomes a child of the command that `run` executes.
 */

/* The worker writes to these pipes. They are its descriptors 1, 2 and 3. */
enum channel {
	CHANNEL_OUTPUT,
	CHANNEL_ERRORS,
	CHANNEL_REPORT,
	CHANNEL_COUNT
};

#define WORKER_DESCRIPTOR(channel) ((int)(channel) + 1)

/* The keeper exits with the number of the signal that ended the worker, with 0, or with this. */
#define KEEPER_CANNOT_FORK 255

struct assignment {
	void (*work)(const void *data);
	const void *data;
	int channels[CHANNEL_COUNT]; /* the ends to write to */
	int lifeline;		     /* a pipe that only the program holds open */
};

/* A driver needs a moment to clean up after a process. One that is wedged never finishes. */
#define GRACE_NANOSECONDS 500000000

#define FIRST_FREE_DESCRIPTOR WORKER_DESCRIPTOR(CHANNEL_COUNT)

/* A stuck worker must not hold a launcher's pipes open. closefrom() needs too new a glibc. */
static void close_other_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	const struct dirent *entry;

	if (!folder)
		return;
	while ((entry = readdir(folder))) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd >= FIRST_FREE_DESCRIPTOR && fd != dirfd(folder))
			close(fd);
	}
	closedir(folder);
}

static void take_channels(const int *channels)
{
	int copies[CHANNEL_COUNT];

	/* One channel may be on the very descriptor that another one needs. */
	for (int i = 0; i < CHANNEL_COUNT; i++)
		copies[i] = fcntl(channels[i], F_DUPFD, FIRST_FREE_DESCRIPTOR);
	for (int i = 0; i < CHANNEL_COUNT; i++)
		dup2(copies[i], WORKER_DESCRIPTOR(i));
	close(STDIN_FILENO);
	open("/dev/null", O_RDONLY);
	close_other_descriptors();
}

static _Noreturn void become_worker(const struct assignment *assignment)
{
	sigset_t none;

	/* In a group of its own, it is killed together with any helper that a driver starts. */
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	take_channels(assignment->channels);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	assignment->work(assignment->data);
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

/* For a process that was just forked. */
static _Noreturn void become_keeper(const struct assignment *assignment)
{
	sigset_t all;
	char byte;

	/* A signal to the whole job must leave the keeper alive to end the worker. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);

	pid_t worker = fork();
	if (worker < 0)
		_exit(KEEPER_CANNOT_FORK);
	if (worker == 0)
		become_worker(assignment);
	for (int i = 0; i < CHANNEL_COUNT; i++)
		close(assignment->channels[i]);
	while (read(assignment->lifeline, &byte, 1) < 0 && errno == EINTR)
		continue;
	_exit(end_worker(worker));
}

/*
 * The worker's report is any number of lines "+MILLISECONDS", then "=CODE", a newline, a text and
 * a NUL. Only that NUL counts as success, since a driver may call exit(0).
 */
#define REPORT_DESCRIPTOR WORKER_DESCRIPTOR(CHANNEL_REPORT)

enum pipe_end {
	READ_END,
	WRITE_END
};

/* The program's side. */
struct watch {
	struct pollfd channels[CHANNEL_COUNT];
	int lifeline;
	struct buffer *output;
	struct buffer *report;
	size_t report_used; /* by the lines that renewed the deadline */
	int milliseconds;
	int64_t deadline;
};

static int64_t now_in_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void finish_child(int code, const char *text)
{
	fflush(stdout);
	dprintf(REPORT_DESCRIPTOR, "=%d\n%s%c", code, text, '\0');
	_exit(EXIT_DONE);
}

void renew_deadline(int extra_milliseconds)
{
	dprintf(REPORT_DESCRIPTOR, "+%d\n", extra_milliseconds);
}

static void close_all(int (*pipes)[2], size_t count, enum pipe_end end)
{
	for (size_t i = 0; i < count; i++)
		close(pipes[i][end]);
}

/* Returns the keeper's pid, or a negative errno. */
static pid_t start(struct watch *watch, struct assignment *assignment)
{
	int pipes[CHANNEL_COUNT + 1][2];
	int *lifeline = pipes[CHANNEL_COUNT];
	size_t count = 0;
	pid_t keeper = -1;

	while (count < ARRAY_SIZE(pipes) && pipe2(pipes[count], O_CLOEXEC) == 0)
		count++;
	if (count == ARRAY_SIZE(pipes))
		keeper = fork();
	if (keeper < 0) {
		int error = errno;

		close_all(pipes, count, READ_END);
		close_all(pipes, count, WRITE_END);
		return -error;
	}

	for (int i = 0; i < CHANNEL_COUNT; i++) {
		watch->channels[i] = (struct pollfd){ .fd = pipes[i][READ_END], .events = POLLIN };
		assignment->channels[i] = pipes[i][WRITE_END];
	}
	watch->lifeline = lifeline[WRITE_END];
	assignment->lifeline = lifeline[READ_END];
	if (keeper == 0) {
		close_all(pipes, CHANNEL_COUNT, READ_END);
		close(watch->lifeline);
		become_keeper(assignment);
	}
	close_all(pipes, CHANNEL_COUNT, WRITE_END);
	close(assignment->lifeline);
	return keeper;
}

static void take_report(struct watch *watch, const char *bytes, size_t size)
{
	struct buffer *report = watch->report;

	fwrite(bytes, 1, size, report->out);
	if (fflush(report->out) != 0)
		fail_for_memory();

	const char *line = report->bytes.data + watch->report_used;
	while (*line == '+' && strchr(line, '\n')) {
		watch->deadline =
			now_in_milliseconds() + watch->milliseconds + strtol(line, NULL, 10);
		line = strchr(line, '\n') + 1;
	}
	watch->report_used = (size_t)(line - report->bytes.data);
}

static void hang_up(struct pollfd *channel)
{
	if (channel->fd >= 0)
		close(channel->fd);
	channel->fd = -1;
}

static void read_channel(struct watch *watch, enum channel channel)
{
	char bytes[65536];
	ssize_t size = read(watch->channels[channel].fd, bytes, sizeof(bytes));

	if (size <= 0)
		hang_up(&watch->channels[channel]);
	else if (channel == CHANNEL_OUTPUT)
		fwrite(bytes, 1, (size_t)size, watch->output->out);
	else if (channel == CHANNEL_ERRORS)
		write_to_standard_error(bytes, (size_t)size);
	else
		take_report(watch, bytes, (size_t)size);
}

static bool has_whole_report(const struct watch *watch)
{
	const struct buffer *report = watch->report;

	return report->bytes.size > 0 && report->bytes.data[report->bytes.size - 1] == '\0';
}

/* Waits that long for any channel, and reads each that is ready. */
static void read_channels(struct watch *watch, int milliseconds)
{
	if (poll(watch->channels, CHANNEL_COUNT, milliseconds) <= 0)
		return;
	for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++)
		if (watch->channels[channel].revents)
			read_channel(watch, channel);
}

static enum child_end await_report(struct watch *watch)
{
	for (;;) {
		int64_t left = watch->deadline - now_in_milliseconds();

		/*
		 * A job that was stopped for a while may find its answer
		 * waiting past the deadline.
		 */
		read_channels(watch, left > 0 ? (int)left : 0);
		if (has_whole_report(watch))
			break;
		if (watch->channels[CHANNEL_REPORT].fd < 0)
			return CHILD_DIED;
		if (left <= 0 && watch->deadline <= now_in_milliseconds())
			return CHILD_TIMED_OUT;
	}

	/*
	 * The last of the output was written before the report, but
	 * may have been polled earlier.
	 */
	read_channels(watch, 0);
	return CHILD_FINISHED;
}

/* Returns the keeper's exit code. This never takes long, since the keeper calls no driver. */
static int dismiss(struct watch *watch, pid_t keeper)
{
	int status = 0;

	close(watch->lifeline);
	while (waitpid(keeper, &status, 0) < 0 && errno == EINTR)
		continue;
	for (int i = 0; i < CHANNEL_COUNT; i++)
		hang_up(&watch->channels[i]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : SIGKILL;
}

static struct child_result not_started(int error)
{
	return (struct child_result){
		.end = CHILD_NOT_STARTED,
		.cause = format("no process could be started to ask it (%s)", strerror(error)),
	};
}

static struct child_result supervise(struct watch *watch, pid_t keeper)
{
	struct child_result result = { .end = await_report(watch) };
	int keeper_code = dismiss(watch, keeper);

	if (keeper_code == KEEPER_CANNOT_FORK)
		return not_started(EAGAIN);
	if (result.end == CHILD_TIMED_OUT)
		result.cause = format("it took more than %g s", watch->milliseconds / 1000.0);
	else if (result.end == CHILD_DIED && keeper_code)
		result.cause = format("it crashed (%s)", strsignal(keeper_code));
	else if (result.end == CHILD_DIED)
		result.cause = "it ended the process that asked it";
	return result;
}

static void unpack_report(const struct watch *watch, struct child_result *result)
{
	const char *last_part = watch->report->bytes.data + watch->report_used;
	const char *newline = strchr(last_part, '\n');

	result->code = (int)strtol(last_part + strspn(last_part, "="), NULL, 10);
	result->text = newline ? newline + 1 : "";
	result->output = watch->output->bytes.data;
}

struct child_result run_in_child(void (*work)(const void *data), const void *data, int milliseconds)
{
	const struct sigaction by_default = { .sa_handler = SIG_DFL };
	struct assignment assignment = { .work = work, .data = data };
	struct sigaction inherited;
	struct watch watch = {
		.output = buffer_begin(),
		.report = buffer_begin(),
		.milliseconds = milliseconds,
		.deadline = now_in_milliseconds() + milliseconds,
	};

	/* The child must not print our buffer again. An ignored SIGCHLD would lose its status. */
	fflush(stdout);
	sigaction(SIGCHLD, &by_default, &inherited);

	pid_t keeper = start(&watch, &assignment);
	struct child_result result = keeper < 0 ? not_started(-keeper) : supervise(&watch, keeper);

	/* This also discards a SIGCHLD that is blocked and pending. */
	sigaction(SIGCHLD, &inherited, NULL);
	buffer_end(watch.output);
	buffer_end(watch.report);
	if (result.end == CHILD_FINISHED)
		unpack_report(&watch, &result);
	return result;
}
