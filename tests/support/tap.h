/* SPDX-License-Identifier: Apache-2.0 */
/* TAP for the test programs that must run where Check is not installed. */
#ifndef TESTS_SUPPORT_TAP_H
#define TESTS_SUPPORT_TAP_H

#include <stdbool.h>
#include <stdio.h>

static int tap_count;

static inline void tap_report(bool is_ok, const char *what)
{
	printf("%sok %d - %s\n", is_ok ? "" : "not ", ++tap_count, what);
}

#define EXPECT(condition) tap_report((condition), #condition)

static inline int tap_skip_all(const char *reason)
{
	printf("1..0 # SKIP %s\n", reason);
	return 0;
}

static inline int tap_finish(void)
{
	printf("1..%d\n", tap_count);
	return 0;
}

#endif
