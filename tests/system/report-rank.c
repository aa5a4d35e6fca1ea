/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Stands for a job's program in rig.sh's machines, and knows nothing of gputopo. It reports what it
 * sees, and then waits for the job's other ranks, so that all hold their resources at one time.
 */
#include "pages.h"
#include "report.h"

#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#define PAGES 64
#define PAUSE_MICROSECONDS 500000
#define MOST_PAUSES 400

static long expected_ranks(void)
{
	FILE *file = fopen(REPORTS "/.expected", "re");
	char text[16];

	if (!file || !fgets(text, sizeof(text), file))
		err(1, REPORTS "/.expected");
	fclose(file);
	return strtol(text, NULL, 10);
}

/* Each rank adds one byte to a file. */
static void await_the_others(void)
{
	FILE *started = fopen(REPORTS "/.started", "ae");
	long expected = expected_ranks();

	if (!started || fputc('.', started) == EOF)
		err(1, REPORTS "/.started");
	for (int pauses = 0; fseek(started, 0, SEEK_END) != 0 || ftell(started) < expected;
	     pauses++) {
		if (pauses == MOST_PAUSES)
			errx(1, "error: the other ranks did not start");
		usleep(PAUSE_MICROSECONDS);
	}
	fclose(started);
}

int main(void)
{
	FILE *report = open_report();

	fprintf(report, "[task]\npid %d\nmemory", getpid());
	print_pages(report, PAGES);
	fputc('\n', report);
	report_limits(report);
	report_variables(report, environ);
	report_ancestors(report);
	fputs("[end]\n", report);
	fclose(report);
	await_the_others();
	return 0;
}
