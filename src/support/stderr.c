/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <poll.h>
#include <signal.h>

#define FOR_EVER (-1)
#define PATIENCE_MILLISECONDS 500
#define SIGNAL_COUNT 3

/* From a closed pipe, from a file past `ulimit -f`, and from a terminal under `stty tostop`. */
static const int signals[SIGNAL_COUNT] = { SIGPIPE, SIGXFSZ, SIGTTOU };

static int patience = FOR_EVER;

void never_wait_for_standard_error(void)
{
	patience = PATIENCE_MILLISECONDS;
}

static bool await_room(void)
{
	struct pollfd target = { .fd = STDERR_FILENO, .events = POLLOUT };

	if (poll(&target, 1, patience) != 0)
		return true;
	patience = 0;
	return false;
}

static void write_all(const char *bytes, size_t size)
{
	while (size > 0 && await_room()) {
		/* A pipe that has any room takes this much without blocking. */
		ssize_t written = write(STDERR_FILENO, bytes, size < PIPE_BUF ? size : PIPE_BUF);

		if (written <= 0)
			return;
		bytes += written;
		size -= (size_t)written;
	}
}

void write_to_standard_error(const char *bytes, size_t size)
{
	const struct sigaction ignore = { .sa_handler = SIG_IGN };
	struct sigaction inherited[SIGNAL_COUNT];
	int callers_errno = errno;

	for (int i = 0; i < SIGNAL_COUNT; i++)
		sigaction(signals[i], &ignore, &inherited[i]);
	write_all(bytes, size);
	for (int i = 0; i < SIGNAL_COUNT; i++) {
		/* A blocked signal is kept even while ignored. Ignoring it anew discards it. */
		sigaction(signals[i], &ignore, NULL);
		sigaction(signals[i], &inherited[i], NULL);
	}
	errno = callers_errno;
}
