/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Messages go to the system's log. Standard error is the container's own, and Podman loses the
 * runtime's error if the file of --log holds anything else.
 */
#include "oci.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define LINE_SIZE 1024

/* Engines show this much of a container's ID. */
#define ID_LENGTH 12

static const char *subject = "-";

void log_about(const char *container)
{
	subject = container;
}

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

static void log_message(int priority, const char *prefix, const char *form, va_list arguments)
{
	char line[LINE_SIZE];
	int start = snprintf(line, sizeof(line), "<%d>gputopo-runc: %.*s: %s",
			     LOG_DAEMON | priority, ID_LENGTH, subject, prefix);

	vsnprintf(line + start, sizeof(line) - (size_t)start, form, arguments);

	/* Parts of the line come from the container. */
	gputopo__make_printable(line);
	send_line(line);
}

void log_line(int priority, const char *form, ...)
{
	va_list arguments;

	va_start(arguments, form);
	log_message(priority, "", form, arguments);
	va_end(arguments);
}

void leave_alone(int priority, const char *form, ...)
{
	va_list arguments;

	va_start(arguments, form);
	log_message(priority, "left alone: ", form, arguments);
	va_end(arguments);
	_exit(0);
}

char *format(const char *form, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, form);
	if (vasprintf(&text, form, arguments) < 0)
		leave_alone(LOG_WARNING, "out of memory");
	va_end(arguments);
	return text;
}

void *allocate(size_t size)
{
	void *memory = malloc(size);

	if (!memory)
		leave_alone(LOG_WARNING, "out of memory");
	return memory;
}
