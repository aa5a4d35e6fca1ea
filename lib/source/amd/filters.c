/* SPDX-License-Identifier: Apache-2.0 */
/* docs/amd.md lists these rules. They are those of ROCr's and HIP's source code. */
#include "source/amd/amd.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct filter {
	const char *variable;
	/* The device that an entry names, or NULL. It may change the entry's text. */
	struct partition *(*find)(const struct list *devices, char *entry);
	bool skips_repeats; /* otherwise a repeated device ends the list */
};

static char *trim(char *text)
{
	while (isspace((unsigned char)*text))
		text++;

	size_t length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text;
}

static struct partition *only_match(const struct list *devices, const char *start)
{
	struct partition *found = NULL;
	struct partition *device;

	list_for_each(device, devices) {
		if (!gputopo__amd_starts_uuid(start, device->public.uuid))
			continue;
		if (found)
			return NULL;
		found = device;
	}
	return found;
}

static struct partition *find_as_rocr(const struct list *devices, char *entry)
{
	char *end;

	entry = trim(entry);
	if (gputopo__amd_is_uuid(entry))
		return only_match(devices, entry);

	long index = strtol(entry, &end, 0);
	if (end == entry || *end || index < 0)
		return NULL;
	return gputopo__list_at(devices, (size_t)index);
}

static struct partition *first_match(const struct list *devices, const char *start)
{
	struct partition *device;

	list_for_each(device, devices)
		if (gputopo__after(device->public.uuid, start))
			return device;
	return NULL;
}

static struct partition *find_as_hip(const struct list *devices, char *entry)
{
	int index = gputopo__parse_int(entry);
	bool has_leading_zero = entry[0] == '0' && entry[1];

	if (gputopo__after(entry, AMD_UUID_PREFIX))
		return first_match(devices, entry);
	if (index < 0 || has_leading_zero)
		return NULL;
	return gputopo__list_at(devices, (size_t)index);
}

static const struct filter rocr = { ROCR_VARIABLE, find_as_rocr, false };
static const struct filter hip = { HIP_VARIABLE, find_as_hip, true };
static const struct filter hip_fallback = { HIP_FALLBACK_VARIABLE, find_as_hip, true };

/* `why_bad` ends the sentence "... ends at ENTRY, which". */
static struct list follow(struct gputopo_topology *topology, const struct filter *filter,
			  const char *value, const struct list *devices, const char *why_bad)
{
	char *rest = gputopo__copy(&topology->arena, value, strlen(value));
	struct list kept = { 0 };

	if (devices->count == 0)
		return kept;
	if (!*value)
		WARN(topology, "visible-devices",
		     "%s is empty, so no GPU is visible; unset it to see them all",
		     filter->variable);
	while (rest && *rest) {
		char *entry = strsep(&rest, ",");
		struct partition *device = filter->find(devices, entry);

		if (device && !gputopo__list_has(&kept, device)) {
			gputopo__list_add(&topology->arena, &kept, device);
			continue;
		}
		if (device && filter->skips_repeats)
			continue;
		WARN(topology, "visible-devices", "%s ends at \"%s\", which %s; %s",
		     filter->variable, entry, device ? "repeats a GPU" : why_bad,
		     kept.count ? "what follows is ignored" : "no GPU is visible");
		break;
	}
	return kept;
}

bool gputopo__amd_filter(struct gputopo_topology *topology, const struct environment *environment,
			 struct list *devices)
{
	const struct filter *second =
		gputopo__variable(environment, hip.variable) ? &hip : &hip_fallback;
	const char *first_value = gputopo__variable(environment, rocr.variable);
	const char *second_value = gputopo__variable(environment, second->variable);
	const char *why_bad = "names no usable GPU";

	if (first_value) {
		*devices = follow(topology, &rocr, first_value, devices,
				  "names no usable GPU, or more than one device");

		/* Launchers often set both to the same list. */
		why_bad = gputopo__format(&topology->arena,
					  "is not among the %zu that " ROCR_VARIABLE
					  " leaves and numbers from 0, so set only one of the two",
					  devices->count);
	}
	if (second_value)
		*devices = follow(topology, second, second_value, devices, why_bad);
	return first_value || second_value;
}
