/* SPDX-License-Identifier: Apache-2.0 */
#include "samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

double median_of(double *samples, size_t count)
{
	qsort(samples, count, sizeof(*samples), ascending);
	return samples[count / 2];
}

double print_samples(const char *label, double *samples, size_t count)
{
	double median = median_of(samples, count);

	printf("  %-30s %9.3f ms  (%8.3f to %8.3f)", label, median, samples[count / 10],
	       samples[count - 1 - count / 10]);
	return median;
}
