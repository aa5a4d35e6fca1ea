/* SPDX-License-Identifier: Apache-2.0 */
/* What `doctor` can find: each finding's code, severity and remedy. */
#ifndef SRC_HEALTH_RULES_H
#define SRC_HEALTH_RULES_H

#include <stdbool.h>

/* The gravest comes first. */
enum severity {
	SEVERITY_FAULT, /* certain: no healthy machine looks like this */
	SEVERITY_WARNING,
	SEVERITY_NOTE,
	SEVERITY_COUNT
};

struct rule {
	const char *code;
	enum severity severity;
	const char *remedy;
	const char *subject; /* only for a warning of the load */
};

/* One code may have several rules, where the evidence can be more or less certain. */
enum rule_id {
	GPU_LOST,
	GPU_NO_DRIVER,
	GPU_EXCLUDED,
	GPU_MEMORY_OFFLINE,
	NO_GPU,
	NVLINKS_MISSING,
	NVLINKS_MAYBE_OFF,
	FABRIC_UNHEALTHY,
	FABRIC_LIMITED,
	FABRIC_JOINING,
	LINK_WIDTH,
	LINK_WIDTH_IDLE,
	LINK_WIDTH_NO_PORT,
	LINK_SPEED,
	SLOT_LIMITED,
	PCIE_ERRORS,
	NIC_DOWN,
	NIC_UNUSED,
	NIC_SLOW,
	NIC_FAR,
	ETHERNET_FAR,
	ACS_REDIRECT,
	ACS_UNKNOWN,
	NODE_NO_MEMORY,
	NUMA_BALANCING,
	CPUSET_REMOTE,
	MEMS_REMOTE,
	CPU_QUOTA,
	MASK_NARROW,
	PEERS_ISOLATED,
	UNEXPECTED,
};

const struct rule *rule_of(enum rule_id id);

/* The rule for a warning of the load; NULL if that warning is no finding. */
const struct rule *rule_of_warning(const char *code);

bool is_finding_code(const char *code);

const char *severity_name(enum severity severity);

#endif
