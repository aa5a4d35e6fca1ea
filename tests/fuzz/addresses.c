/* SPDX-License-Identifier: Apache-2.0 */
/* PCI addresses: whatever parses must print as one that parses to the same. */
#include "base/base.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = as_text(data, size), spelled[ADDRESS_TEXT_SIZE];
	pci_address address, again;

	if (gputopo__address_parse(text, &address) || gputopo__address_parse_bus(text, &address)) {
		gputopo__address_format(address, spelled);
		REQUIRE(gputopo__address_parse(spelled, &again) && again == address);
	}
	free(text);
	return 0;
}
