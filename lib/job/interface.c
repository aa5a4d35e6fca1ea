/* SPDX-License-Identifier: Apache-2.0 */
#include "job/interface.h"

#include <ifaddrs.h>
#include <netinet/in.h>
#include <string.h>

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

bool gputopo__lacks_ip_address(const char *interface)
{
	struct ifaddrs *entries;
	bool exists = false;
	bool has_address = false;

	if (getifaddrs(&entries) < 0)
		return false;
	for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
		if (strcmp(entry->ifa_name, interface) != 0)
			continue;
		exists = true;
		if (is_usable(entry->ifa_addr))
			has_address = true;
	}
	freeifaddrs(entries);
	return exists && !has_address;
}
