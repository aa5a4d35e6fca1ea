/* SPDX-License-Identifier: Apache-2.0 */
/* What decides whether UCX and NCCL can be given NICs, and is not in the graph. */
#include "job/job.h"

#include <ifaddrs.h>
#include <netinet/in.h>

/* Every interface that is up has a link-local IPv6 address, which UCX passes over. */
static bool is_usable(const struct sockaddr *address)
{
	struct sockaddr_in6 ipv6;

	if (!address)
		return false;
	if (address->sa_family != AF_INET6)
		return address->sa_family == AF_INET;
	memcpy(&ipv6, address, sizeof(ipv6));
	return !IN6_IS_ADDR_LINKLOCAL(&ipv6.sin6_addr);
}

static bool lacks_address(const struct ifaddrs *entries, const char *interface)
{
	bool exists = false;

	for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
		if (strcmp(entry->ifa_name, interface) != 0)
			continue;
		if (is_usable(entry->ifa_addr))
			return false;
		exists = true;
	}
	return exists;
}

void gputopo__observe_network(struct job *job)
{
	const struct process *process = job->process;
	const struct request *request = &process->request;
	struct ifaddrs *entries = NULL;

	if (!process->topology->is_this_machine)
		return;
	for_each_nic(nic, process->topology) {
		if (!(request->set_env & SET_ENV_UCX) || nic->is_rdma || !nic->netdev)
			continue;
		if ((entries || getifaddrs(&entries) == 0) && lacks_address(entries, nic->netdev))
			gputopo__list_add(process->arena, &job->unreachable_nics, nic);
	}
	if (entries)
		freeifaddrs(entries);
	if (request->set_env & SET_ENV_NCCL)
		job->nccl_file_chooses_nics = gputopo__nccl_file_setting(
			process->arena, request->environment, NCCL_NICS_VARIABLE);
}
