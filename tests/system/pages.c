/* SPDX-License-Identifier: Apache-2.0 */
#include "pages.h"

#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LINE_SIZE 4096

/* What follows `start` on the line that begins with it. */
static char *find_line(const char *path, const char *start, char line[LINE_SIZE])
{
	FILE *file = fopen(path, "r");

	if (!file)
		err(1, "%s", path);
	do {
		if (!fgets(line, LINE_SIZE, file))
			errx(1, "%s has no line \"%s\"", path, start);
	} while (strncmp(line, start, strlen(start)) != 0);
	fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line + strlen(start);
}

/* A closed page on each side keeps the kernel from merging the mapping with a neighbour. */
static char *touch_pages(size_t count)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *area = mmap(NULL, (count + 2) * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED || mprotect(area + page, count * page, PROT_READ | PROT_WRITE) < 0)
		err(1, "cannot map pages");
	return memset(area + page, 1, count * page);
}

void print_pages(FILE *output, size_t count)
{
	char line[LINE_SIZE], address[32];

	snprintf(address, sizeof(address), "%08jx ", (uintmax_t)(uintptr_t)touch_pages(count));
	for (char *rest = find_line("/proc/self/numa_maps", address, line); rest;) {
		const char *word = strsep(&rest, " ");

		if (*word == 'N' || !strchr(word, '='))
			fprintf(output, " %s", word);
	}
}

void print_cpus_and_pages(size_t count)
{
	char line[LINE_SIZE];

	fputs(find_line("/proc/self/status", "Cpus_allowed_list:\t", line), stdout);
	print_pages(stdout, count);
}
