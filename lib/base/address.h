/* SPDX-License-Identifier: Apache-2.0 */
/* PCI addresses. */
#ifndef LIB_BASE_ADDRESS_H
#define LIB_BASE_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Domain (32 bits), bus (8), slot (5) and function (3), so that numeric order is PCI order. */
typedef uint64_t pci_address;

#define ADDRESS_TEXT_SIZE sizeof("ffffffff:ff:1f.7")
#define ADDRESS_DOMAIN(address) ((uint32_t)((address) >> 16))
#define ADDRESS_BUS(address) ((address) & ~(pci_address)0xff)
#define ADDRESS_SLOT(address) ((address) & ~(pci_address)0x07)

/* Takes "[DOMAIN:]BUS:SLOT.FUNCTION" in any case. NULL is no address. */
bool gputopo__address_parse(const char *text, pci_address *address);

/* Takes "DOMAIN:BUS", which names a host bridge. */
bool gputopo__address_parse_bus(const char *text, pci_address *address);

/* Spells it as sysfs does. */
void gputopo__address_format(pci_address address, char text[ADDRESS_TEXT_SIZE]);

#endif
