/* SPDX-License-Identifier: Apache-2.0 */
/* A SPANK plugin that changes nothing. It adds to each task's report what a plugin can see. */
#include "report.h"

#include <slurm/spank.h>
#include <stdlib.h>
#include <unistd.h>

SPANK_PLUGIN(report, 1)

/* Tasks inherit this from their slurmstepd. */
static char *step_section;

static void report_view(FILE *report, const char *section, spank_t spank)
{
	char **variables;

	fprintf(report, "[%s]\n", section);
	report_limits(report);
	if (spank_get_item(spank, S_JOB_ENV, &variables) == ESPANK_SUCCESS)
		report_variables(report, variables);
}

int slurm_spank_user_init(spank_t spank, int count, char *arguments[])
{
	size_t size;
	FILE *text = open_memstream(&step_section, &size);

	(void)count;
	(void)arguments;
	if (!text)
		return ESPANK_ERROR;
	report_view(text, "user_init", spank);
	fclose(text);
	return ESPANK_SUCCESS;
}

/* The process keeps its ID, and so its report, when it becomes report-rank. */
int slurm_spank_task_init(spank_t spank, int count, char *arguments[])
{
	FILE *report = open_report();

	(void)count;
	(void)arguments;
	fputs(step_section, report);
	report_view(report, "task_init", spank);
	fprintf(report, "pid %d\n", getpid());
	fclose(report);
	return ESPANK_SUCCESS;
}
