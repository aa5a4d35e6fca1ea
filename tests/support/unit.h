/* SPDX-License-Identifier: Apache-2.0 */
/* What the Check suites share. Each test runs in a process and a folder of its own. */
#ifndef TESTS_SUPPORT_UNIT_H
#define TESTS_SUPPORT_UNIT_H

#include "builder.h"

#include <check.h>
#include <gputopo.h>

/* Defines a test and adds it to the program's suite. A loop's test gets its turn in `_i`. */
#define TEST_LOOP(name, turns)                                    \
	static const TTest *name;                                 \
	__attribute__((constructor)) static void add_##name(void) \
	{                                                         \
		add_test((name), (turns));                        \
	}                                                         \
	START_TEST(name)
#define TEST(name) TEST_LOOP(name, 1)

void add_test(const TTest *test, int turns);

/* Builds a machine in the test's folder, and makes it the one that a load and the stand-ins see. */
const char *use_machine(const char *spec);

/* Two sockets of four cores and two threads, with two GPUs and a NIC on each. */
extern const char small_machine[];

/* These live until the test ends. */
const struct gputopo_topology *load(unsigned int flags);
const struct gputopo_set *set_of(const char *list);

/* The path of a stand-in driver, such as "cuda-old". */
const char *standin(const char *name);

#define assert_set(set, list) ck_assert_pstr_eq(gputopo_set_text(set), (list))

#endif
