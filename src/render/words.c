/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

const char *number_text(int64_t number)
{
	return number < 0 ? NULL : format("%" PRId64, number);
}

const char *flag_text(int64_t flag, const char *set, const char *clear)
{
	if (flag < 0)
		return NULL;
	return flag ? set : clear;
}

const char *count_text(int64_t count, const char *noun)
{
	if (count < 0)
		return NULL;
	return format("%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *size_text(int64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB" };
	double size = (double)bytes;
	size_t unit = 0;

	if (bytes < 0)
		return NULL;
	for (; size >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		size /= 1024;

	/* Three digits would round 999.5 to "1e+03". */
	return format(size < 999 ? "%.3g %s" : "%.0f %s", size, units[unit]);
}

const char *bandwidth_text(int64_t bytes_per_second)
{
	return bytes_per_second < 0 ? NULL : format("%.1f GB/s", (double)bytes_per_second / 1e9);
}

const char *rate_text(int64_t bytes_per_second)
{
	return bytes_per_second < 0 ? NULL : format("%g Gb/s", (double)bytes_per_second * 8 / 1e9);
}

const char *capability_text(int capability)
{
	return capability < 0 ? NULL : format("%d.%d", capability / 10, capability % 10);
}

const char *generation_text(int speed)
{
	static const int speeds[] = { 2500, 5000, 8000, 16000, 32000, 64000, 128000 };

	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++)
		if (speeds[i] == speed)
			return format("Gen%zu", i + 1);
	return speed < 0 ? NULL : format("%g GT/s", speed / 1000.0);
}

const char *link_text(const struct gputopo_pci *pci)
{
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);

	if (link.usable_speed < 0 || link.usable_width < 0)
		return bandwidth_text(link.bandwidth);
	return format("%s x%d", generation_text(link.usable_speed), link.usable_width);
}

int known_partitions(const struct gputopo_gpu *gpu)
{
	if (!gputopo_gpu_source(gpu, GPUTOPO_FACT_PARTITIONS))
		return -ENODATA;
	return (int)gputopo_gpu_partition_count(gpu);
}

const char *no_gpu_text(const struct gputopo_topology *topology)
{
	if (!gputopo_host_source(topology, GPUTOPO_HOST_GPUS))
		return "The GPUs could not be listed.";
	return format("No %s GPU was found.", gputopo_vendor_term(topology, GPUTOPO_TERM_MAKER));
}

static const char *partition_ordinals(const struct gputopo_gpu *gpu)
{
	int *ordinals = allocate(gputopo_gpu_partition_count(gpu), sizeof(*ordinals));
	size_t count = 0;

	for_each_partition(partition, gpu)
		if (partition->ordinal >= 0)
			ordinals[count++] = partition->ordinal;
	return count ? gputopo_set_text(make_set(ordinals, count)) : NULL;
}

const char *ordinal_text(const struct gputopo_gpu *gpu)
{
	if (gputopo_gpu_get_state(gpu) != GPUTOPO_GPU_OK)
		return gputopo_gpu_state_name(gputopo_gpu_get_state(gpu));
	if (gputopo_gpu_partition_count(gpu) > 1)
		return partition_ordinals(gpu);
	return number_text(gputopo_gpu_ordinal(gpu));
}

const char *known_address(const struct gputopo_pci *pci)
{
	return strchr(gputopo_pci_address(pci), ':') ? gputopo_pci_address(pci) : NULL;
}

const char *nic_label(const struct gputopo_nic *nic)
{
	return gputopo_nic_name(nic) ? gputopo_nic_name(nic)
				     : gputopo_pci_address(gputopo_nic_pci(nic));
}

const char *disk_label(const struct gputopo_disk *disk)
{
	return gputopo_disk_name(disk) ? gputopo_disk_name(disk)
				       : gputopo_pci_address(gputopo_disk_pci(disk));
}

struct list nic_labels(const struct gputopo_gpu *gpu)
{
	struct list labels = { 0 };

	for (size_t i = 0; i < gputopo_gpu_nic_count(gpu); i++)
		push(&labels, nic_label(gputopo_gpu_nic_at(gpu, i)));
	return labels;
}

struct list gpu_addresses(const struct gputopo_gpu *const *gpus, size_t count)
{
	struct list addresses = { 0 };

	for (size_t i = 0; i < count; i++)
		push(&addresses, gputopo_gpu_address(gpus[i]));
	return addresses;
}

const char *text_or(const char *text, const char *otherwise)
{
	return text && *text ? text : otherwise;
}

const char *labelled(const char *label, const char *value)
{
	return value ? format("%s %s", label, value) : NULL;
}

const char *phrase(const char *separator, const char *const *parts, size_t count)
{
	struct list known = { 0 };

	for (size_t i = 0; i < count; i++)
		if (parts[i])
			push(&known, parts[i]);
	return join(known, separator);
}

static size_t byte_width(char byte)
{
	bool is_ascii = (unsigned char)byte < 0x80;
	bool starts_a_character = (unsigned char)byte >= 0xc0;

	if (is_ascii)
		return 1;
	return starts_a_character ? 2 : 0;
}

size_t text_width(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += byte_width(*text);
	return width;
}

const char *shorten(const char *text, size_t width)
{
	size_t length = 0;

	if (text_width(text) <= width)
		return text;
	for (size_t used = strlen("..."); used + byte_width(text[length]) <= width; length++)
		used += byte_width(text[length]);

	const char *comma = memrchr(text, ',', length);
	return format("%.*s...", (int)(comma ? (size_t)(comma - text) + 1 : length), text);
}

/* The bytes of the first line: up to the last comma or space that fits, or else all that fit. */
static size_t first_line_length(const char *text, size_t width)
{
	size_t length = 0;
	size_t to_last_break = 0;

	for (size_t used = 0; text[length]; length++) {
		used += byte_width(text[length]);
		if (text[length] == ' ')
			to_last_break = length + 1;
		if (used > width && length > 0)
			return to_last_break ? to_last_break : length;
		if (text[length] == ',' && text[length + 1] != ' ')
			to_last_break = length + 1;
	}
	return length;
}

struct list wrap(const char *text, size_t width)
{
	struct list lines = { 0 };

	do {
		size_t length = first_line_length(text, width);
		bool ends_in_space = length && text[length - 1] == ' ';

		push(&lines, format("%.*s", (int)(length - ends_in_space), text));
		text += length;
	} while (*text);
	return lines;
}

const char *escaped(const char *text, const char *special, const char *const *replacements)
{
	size_t plain = strcspn(text, special);
	struct list parts = { 0 };

	for (; text[plain]; text += plain + 1, plain = strcspn(text, special))
		push(&parts, format("%.*s%s", (int)plain, text,
				    replacements[strchr(special, text[plain]) - special]));
	push(&parts, text);
	return join(parts, "");
}

const char *xml_text(const char *text)
{
	static const char *const entities[] = { "&amp;", "&lt;", "&gt;", "&quot;" };

	return escaped(text, "&<>\"", entities);
}
