/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

#include <string.h>

void add_finding(struct checkup *checkup, const struct rule *rule, const char *subject,
		 const char *message)
{
	for (size_t i = 0; i < checkup->findings.count; i++) {
		const struct finding *known = checkup->findings.items[i];

		if (strcmp(known->subject, subject) == 0 && strcmp(known->message, message) == 0)
			return;
	}

	struct finding *finding = push_new(&checkup->findings, sizeof(*finding));
	*finding = (struct finding){ rule->code, rule->severity, subject, message, rule->remedy };
}

void find(struct checkup *checkup, enum rule_id id, const char *subject, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	add_finding(checkup, rule_of(id), subject, vformat(pattern, arguments));
	va_end(arguments);
}

bool is_same_model(const struct gputopo_pci *a, const struct gputopo_pci *b)
{
	if (gputopo_pci_device(a) < 0 || gputopo_pci_device(a) != gputopo_pci_device(b))
		return false;
	return gputopo_pci_vendor(a) == gputopo_pci_vendor(b);
}

bool is_bond(const struct gputopo_topology *topology, const struct gputopo_nic *nic)
{
	const char *name = gputopo_nic_name(nic);

	for (size_t i = 0; name && i < gputopo_nic_count(topology); i++) {
		const char *bond = gputopo_nic_bond(gputopo_nic_at(topology, i));

		if (bond && strcmp(bond, name) == 0)
			return true;
	}
	return false;
}
