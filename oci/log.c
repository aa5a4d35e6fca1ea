/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Messages go to the system's log. Standard error is the container's own, and Podman loses the
 * runtime's error if the file of --log holds anything else.
 */
#include "oci.h"

#include <sys/socket.h>
#include <sys/un.h>

#define LINE_SIZE 1024

/* Engines show this much of a container's ID. */
#define ID_LENGTH 12

const char *logged_container = "-";
struct arena child_arena;

/* syslog() would wait for a log that is stuck, and no container could start. */
static void send_line(const char *line)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int size = snprintf(address.sun_path, sizeof(address.sun_path), "%s/dev/log", sysroot());
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return;
	if ((size_t)size < sizeof(address.sun_path))
		sendto(fd, line, strlen(line), 0, (struct sockaddr *)&address, sizeof(address));
	close(fd);
}

void log_line(int priority, const char *form, ...)
{
	char line[LINE_SIZE];
	int start = snprintf(line, sizeof(line), "<%d>gputopo-runc: %.*s: ", LOG_DAEMON | priority,
			     ID_LENGTH, logged_container);
	va_list arguments;

	va_start(arguments, form);
	vsnprintf(line + start, sizeof(line) - (size_t)start, form, arguments);
	va_end(arguments);

	/* Parts of the line come from the container. */
	gputopo__make_printable(line);
	send_line(line);
}

char *format(const char *form, ...)
{
	va_list arguments;

	va_start(arguments, form);
	const char *text = gputopo__vformat(&child_arena, form, arguments);
	va_end(arguments);
	if (child_arena.failed)
		LEAVE_ALONE(LOG_WARNING, "out of memory");
	return (char *)text;
}
