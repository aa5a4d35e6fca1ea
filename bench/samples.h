/* SPDX-License-Identifier: Apache-2.0 */
/* Timings, and the line that sums them up. */
#ifndef BENCH_SAMPLES_H
#define BENCH_SAMPLES_H

#include <stddef.h>

double milliseconds(void);

/* This sorts the samples. */
double median_of(double *samples, size_t count);

/*
 * Sorts the samples, prints their median and spread without ending
 * the line, and returns the median.
 */
double print_samples(const char *label, double *samples, size_t count);

#endif
