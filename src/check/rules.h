/* SPDX-License-Identifier: Apache-2.0 */
/* What `doctor` can find: each finding's code, severity and remedy. */
#ifndef SRC_CHECK_RULES_H
#define SRC_CHECK_RULES_H

#include "check/findings.h"

struct rule {
	const char *code;
	enum severity severity;
	const char *remedy;
	const char *subject; /* only for a warning of the load */
};

enum rule_id {
	GPU_LOST,
	GPU_NO_DRIVER,
	GPU_EXCLUDED,
	GPU_MEMORY_OFFLINE,
	LINK_WIDTH,
	SLOT_LIMITED,
	NIC_DOWN,
	NIC_UNUSED,
	NIC_FAR,
	ETHERNET_FAR,
	CPUSET_REMOTE,
	MEMS_REMOTE,
	CPU_QUOTA,
	ACS_REDIRECT,
	ACS_UNKNOWN,
	NO_GPU,
};

extern const struct rule rules[];

/* The load's warnings that are findings too. A NULL code ends them. */
extern const struct rule warning_rules[];

#endif
