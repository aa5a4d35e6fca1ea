/* SPDX-License-Identifier: Apache-2.0 */
/* What a process in one of rig.sh's machines can see, written as recording.py reads it. */
#ifndef TESTS_SYSTEM_REPORT_H
#define TESTS_SYSTEM_REPORT_H

#include <stdio.h>

#define REPORTS "/run/reports"

/* Opens this process's report, to add to it. */
FILE *open_report(void);

/* Its mask, its cgroup and the GPUs that it can open. */
void report_limits(FILE *report);

void report_variables(FILE *report, char *const *variables);

/* A section for each ancestor, from the parent on. */
void report_ancestors(FILE *report);

#endif
