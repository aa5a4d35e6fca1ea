/* SPDX-License-Identifier: Apache-2.0 */
#include "base/base.h"

/* Takes up to `digits` hexadecimal digits and the character that must follow them. */
static bool take_hex(const char **cursor, size_t digits, char follower, uint64_t *value)
{
	size_t length = strspn(*cursor, "0123456789abcdefABCDEF");

	if (length == 0 || length > digits || (*cursor)[length] != follower)
		return false;
	*value = strtoull(*cursor, NULL, 16);
	*cursor += length + 1;
	return true;
}

bool gputopo__address_parse(const char *text, pci_address *address)
{
	uint64_t domain = 0, bus, slot, function;

	if (!text)
		return false;
	if (strchr(text, ':') != strrchr(text, ':') && !take_hex(&text, 8, ':', &domain))
		return false;
	if (!take_hex(&text, 2, ':', &bus) || !take_hex(&text, 2, '.', &slot) ||
	    !take_hex(&text, 1, '\0', &function) || slot > 0x1f || function > 7)
		return false;
	*address = domain << 16 | bus << 8 | slot << 3 | function;
	return true;
}

bool gputopo__address_parse_bus(const char *text, pci_address *address)
{
	uint64_t domain, bus;

	if (!text || !take_hex(&text, 8, ':', &domain) || !take_hex(&text, 2, '\0', &bus))
		return false;
	*address = domain << 16 | bus << 8;
	return true;
}

void gputopo__address_format(pci_address address, char text[ADDRESS_TEXT_SIZE])
{
	text = gputopo__put_number(text, ADDRESS_DOMAIN(address), 16, 4);
	text = gputopo__put_number(stpcpy(text, ":"), address >> 8 & 0xff, 16, 2);
	text = gputopo__put_number(stpcpy(text, ":"), address >> 3 & 0x1f, 16, 2);
	gputopo__put_number(stpcpy(text, "."), address & 7, 16, 1);
}
