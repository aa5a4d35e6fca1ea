/* SPDX-License-Identifier: Apache-2.0 */
/* What the checks share: the machine under examination, and the findings so far. */
#ifndef SRC_HEALTH_EXAM_H
#define SRC_HEALTH_EXAM_H

#include "health/findings.h"

struct exam {
	const struct gputopo_topology *topology;
	struct vector findings;
};

/* Both pass over a finding that is there already, since many devices may lead to one switch. */
void add_finding(struct exam *exam, const struct rule *rule, const char *subject,
		 const char *message);
void find(struct exam *exam, enum rule_id id, const char *subject, const char *pattern, ...)
	PRINTF_LIKE(4, 5);

/* Whether two functions are known to have the same vendor and device ids. */
bool is_same_model(const struct gputopo_pci *a, const struct gputopo_pci *b);

/* Whether a NIC is only a name for several others. */
bool is_bond(const struct gputopo_topology *topology, const struct gputopo_nic *nic);

#endif
