/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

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

void become_keeper(const struct assignment *assignment)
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
