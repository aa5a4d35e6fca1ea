/* SPDX-License-Identifier: Apache-2.0 */
#ifndef GPUTOPO_TESTS_PAGES_H
#define GPUTOPO_TESTS_PAGES_H

#include <stddef.h>
#include <stdio.h>

/*
 * Touches fresh pages, and prints what the kernel says of this process's CPUs, the pages' policy
 * and their nodes: "4-7 prefer:1 N1=1024". It exits if the kernel does not say.
 */
void print_cpus_and_pages(size_t count);

/* The same without the CPUs: " prefer:1 N1=1024". */
void print_pages(FILE *output, size_t count);

#endif
