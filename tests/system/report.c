/* SPDX-License-Identifier: Apache-2.0 */
#include "report.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_GPUS 8

FILE *open_report(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), REPORTS "/%d", getpid());

	FILE *report = fopen(path, "ae");
	if (!report)
		err(1, "%s", path);
	return report;
}

/* What follows `key` on the first line that has it. It lasts until the next call. */
static const char *find(const char *path, const char *key)
{
	static char line[PATH_MAX];
	FILE *file = fopen(path, "re");
	const char *found = NULL;

	if (!file)
		return NULL;
	while (!found && fgets(line, sizeof(line), file))
		found = strstr(line, key);
	fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return found ? found + strlen(key) : NULL;
}

static const char *status_of(int pid, const char *key)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/proc/%d/status", pid);

	const char *value = find(path, key);
	if (!value)
		errx(1, "%s has no %s", path, key);
	return value;
}

/* The cgroup of the cpuset, and the CPUs of that one and of each above it. */
static void report_cgroup(FILE *report)
{
	const char *old = find("/proc/self/cgroup", ":cpuset:");
	const char *pattern = old ? "/sys/fs/cgroup/cpuset%s/cpuset.effective_cpus"
				  : "/sys/fs/cgroup%s/cpuset.cpus.effective";
	char group[PATH_MAX], path[2 * PATH_MAX];

	snprintf(group, sizeof(group), "%s", old ? old : find("/proc/self/cgroup", "0::"));
	fprintf(report, "cgroup %s%s\ncpusets", old ? "1:cpuset:" : "0::", group);
	for (;;) {
		snprintf(path, sizeof(path), pattern, group);

		const char *cpus = find(path, "");
		fprintf(report, " %s", cpus ? cpus : "-");

		char *slash = strrchr(group, '/');
		if (!slash || !slash[1])
			break;
		*slash = '\0';
	}
	fputc('\n', report);
}

/* No driver is behind these files, so ENXIO means that the device cgroup let the call pass. */
static bool can_open(int gpu)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/dev/nvidia%d", gpu);
	return open(path, O_RDWR | O_CLOEXEC) < 0 && errno == ENXIO;
}

void report_limits(FILE *report)
{
	fprintf(report, "cpus %s\n", status_of(getpid(), "Cpus_allowed_list:\t"));
	fprintf(report, "mems %s\n", status_of(getpid(), "Mems_allowed_list:\t"));
	report_cgroup(report);
	fputs("can-open", report);
	for (int gpu = 0; gpu < MOST_GPUS; gpu++)
		if (can_open(gpu))
			fprintf(report, " %d", gpu);
	fputc('\n', report);
}

static void report_variable(FILE *report, const char *variable)
{
	const char *equals = strchr(variable, '=');

	if (equals && !strchr(variable, '\n'))
		fprintf(report, "$%.*s %s\n", (int)(equals - variable), variable, equals + 1);
}

void report_variables(FILE *report, char *const *variables)
{
	for (; *variables; variables++)
		report_variable(report, *variables);
}

/* Backslashes keep each word whole, as in the shell. */
static void report_word(FILE *report, const char *word)
{
	if (*word)
		fputc(' ', report);
	for (; *word; word++) {
		if (strchr(" \n'\"\\", *word))
			fputc('\\', report);
		fputc(*word == '\n' ? ' ' : *word, report);
	}
}

/* Reports each string of a file such as /proc/PID/environ. Returns false if it cannot be read. */
static bool report_strings(FILE *report, int pid, const char *name,
			   void (*report_one)(FILE *, const char *))
{
	char path[PATH_MAX], *string = NULL;
	size_t size = 0;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);

	FILE *file = fopen(path, "re");
	if (!file)
		return false;
	while (getdelim(&string, &size, '\0', file) > 0)
		report_one(report, string);
	free(string);
	fclose(file);
	return true;
}

void report_ancestors(FILE *report)
{
	int pid = getppid();

	for (int depth = 1; pid > 1; depth++) {
		fprintf(report, "[parent %d]\npid %d\n", depth, pid);
		fprintf(report, "name %s\n", status_of(pid, "Name:\t"));
		fprintf(report, "cpus %s\n", status_of(pid, "Cpus_allowed_list:\t"));
		fputs("command", report);
		report_strings(report, pid, "cmdline", report_word);
		fputc('\n', report);
		if (!report_strings(report, pid, "environ", report_variable))
			fputs("environ unreadable\n", report);
		pid = (int)strtol(status_of(pid, "PPid:\t"), NULL, 10);
	}
}
