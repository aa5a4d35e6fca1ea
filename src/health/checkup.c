/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

void add_finding(struct checkup *checkup, const struct rule *rule, const char *subject,
		 const char *message)
{
	if (++*index_entry(&checkup->times_found, format("%s: %s", subject, message)) > 1)
		return;

	push(&checkup->findings,
	     NEW(struct finding, rule->code, rule->severity, subject, message, rule->remedy));
}

void find(struct checkup *checkup, enum rule_id id, const char *subject, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	add_finding(checkup, rule_of(id), subject, vformat(pattern, arguments));
	va_end(arguments);
}

const char *model_of(const struct gputopo_pci *pci)
{
	struct gputopo_pci_identity identity = gputopo_pci_get_identity(pci);

	if (identity.device < 0)
		return NULL;
	return format("%d:%d", identity.vendor, identity.device);
}

struct index find_bonds(const struct gputopo_topology *topology)
{
	struct index bonds = { 0 };

	for_each_nic(nic, topology) {
		const char *bond = gputopo_nic_get_status(nic).bond;

		if (bond)
			++*index_entry(&bonds, bond);
	}
	return bonds;
}

bool is_bond(struct index *bonds, const struct gputopo_nic *nic)
{
	return gputopo_nic_name(nic) && *index_entry(bonds, gputopo_nic_name(nic)) > 0;
}
