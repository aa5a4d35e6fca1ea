/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo cuda */
#include "commands/commands.h"

#include <gputopo/cuda.h>
#include <limits.h>

/* What is printed of every device. */
struct summary {
	char description[GPUTOPO_CUDA_DESCRIPTION_SIZE];
	char name[GPUTOPO_CUDA_NAME_SIZE];
	char uuid[GPUTOPO_CUDA_UUID_TEXT_SIZE];
	char address[GPUTOPO_CUDA_ADDRESS_SIZE];
	uint64_t memory;
	int capability;
	int sm_count;
	int64_t cuda_cores;
};

static void check(int status)
{
	if (status < 0)
		fail(EXIT_FAILED, "%s", gputopo_cuda_last_error()->message);
}

static const struct summary *summarize(struct gputopo_cuda_device device)
{
	struct summary *summary = allocate(1, sizeof(*summary));

	check(gputopo_cuda_device_describe(device, summary->description,
					   sizeof(summary->description)));
	check(gputopo_cuda_device_name(device, summary->name, sizeof(summary->name)));
	check(gputopo_cuda_device_uuid_text(device, summary->uuid, sizeof(summary->uuid)));
	check(gputopo_cuda_device_address(device, summary->address, sizeof(summary->address)));
	check(gputopo_cuda_device_memory(device, &summary->memory));
	check(gputopo_cuda_device_capability(device, &summary->capability));
	check(gputopo_cuda_device_sm_count(device, &summary->sm_count));

	const struct gputopo_arch *arch = gputopo_arch_find(summary->capability);
	summary->cuda_cores = arch ? (int64_t)arch->cores_per_sm * summary->sm_count : -ENODATA;
	return summary;
}

/* False if the driver lacks it. */
static bool read_attribute(struct gputopo_cuda_device device,
			   const struct gputopo_cuda_attribute_info *info, int *value)
{
	int status = gputopo_cuda_device_attribute(device, info->number, value);

	if (status != GPUTOPO_CUDA_UNSUPPORTED)
		check(status);
	return status == 0;
}

static const char *attribute_text(struct gputopo_cuda_device device,
				  const struct gputopo_cuda_attribute_info *info)
{
	const char *name;
	int value;

	if (!read_attribute(device, info, &value))
		return "unsupported";
	if (info->type == GPUTOPO_CUDA_TYPE_ENUM &&
	    gputopo_cuda_device_enumerator(device, (enum gputopo_cuda_attribute)info->number,
					   &name) == 0)
		return name;
	switch (info->type) {
	case GPUTOPO_CUDA_TYPE_BOOLEAN:
		return value ? "yes" : "no";
	case GPUTOPO_CUDA_TYPE_BYTES:
		return format("%d bytes", value);
	case GPUTOPO_CUDA_TYPE_KILOHERTZ:
		return format("%d kHz", value);
	case GPUTOPO_CUDA_TYPE_BITS:
		return format("%d bits", value);
	case GPUTOPO_CUDA_TYPE_MASK:
		return format("0x%x", (unsigned int)value);
	case GPUTOPO_CUDA_TYPE_NODE:
		return value < 0 ? "none" : format("%d", value);
	default:
		return format("%d", value);
	}
}

static struct gputopo_cuda_device *peers_of(struct gputopo_cuda_device device, size_t *count)
{
	check(gputopo_cuda_device_peers(device, NULL, 0, count));

	struct gputopo_cuda_device *peers = allocate(*count, sizeof(*peers));
	check(gputopo_cuda_device_peers(device, peers, *count, count));
	return peers;
}

static int peer_attribute(struct gputopo_cuda_device device, struct gputopo_cuda_device peer,
			  enum gputopo_cuda_peer_attribute attribute)
{
	int value;

	if (gputopo_cuda_device_peer_attribute(device, peer, attribute, &value) < 0)
		return -ENODATA;
	return value;
}

static const char *peer_text(struct gputopo_cuda_device device, struct gputopo_cuda_device peer)
{
	int rank = peer_attribute(device, peer, GPUTOPO_CUDA_PEER_PERFORMANCE_RANK);
	int atomics = peer_attribute(device, peer, GPUTOPO_CUDA_PEER_NATIVE_ATOMIC_SUPPORTED);

	return PHRASE(", ", format("device %d", peer.ordinal),
		      labelled("performance rank", number_text(rank)),
		      atomics > 0 ? "native atomics" : NULL);
}

static void add_peer_rows(struct table *table, struct gputopo_cuda_device device)
{
	size_t count;
	const struct gputopo_cuda_device *peers = peers_of(device, &count);

	if (count == 0)
		TABLE_ADD(table, "  Peers", "none");
	for (size_t i = 0; i < count; i++)
		TABLE_ADD(table, "  Peer", peer_text(device, peers[i]));
}

static void add_attribute_rows(struct table *table, struct gputopo_cuda_device device)
{
	for (size_t i = 0; i < gputopo_cuda_attribute_count(); i++) {
		const struct gputopo_cuda_attribute_info *info = gputopo_cuda_attribute_at(i);

		TABLE_ADD(table, format("  %s", lower_case(info->name)),
			  attribute_text(device, info));
	}
}

static void print_device(const struct arguments *arguments, struct gputopo_cuda_device device)
{
	static const struct column columns[] = { { NULL, 0 }, { NULL, 0 } };
	const struct summary *summary = summarize(device);
	struct table table = TABLE(columns);

	TABLE_ADD(&table, "  UUID", summary->uuid);
	TABLE_ADD(&table, "  PCI", summary->address);
	TABLE_ADD(&table, "  Memory", size_text((int64_t)summary->memory));
	TABLE_ADD(&table, "  SMs", number_text(summary->sm_count));
	TABLE_ADD(&table, "  CUDA cores", number_text(summary->cuda_cores));
	if (flag(arguments, "peers"))
		add_peer_rows(&table, device);
	if (flag(arguments, "attributes"))
		add_attribute_rows(&table, device);
	puts(summary->description);
	table_print(&table);
}

static void add_attributes(struct json_t *object, struct gputopo_cuda_device device)
{
	for (size_t i = 0; i < gputopo_cuda_attribute_count(); i++) {
		const struct gputopo_cuda_attribute_info *info = gputopo_cuda_attribute_at(i);
		int value;

		if (read_attribute(device, info, &value))
			doc_signed(object, lower_case(info->name), value);
		else
			doc_text(object, lower_case(info->name), NULL);
	}
}

static void add_peers(struct json_t *list, struct gputopo_cuda_device device)
{
	size_t count;
	const struct gputopo_cuda_device *peers = peers_of(device, &count);

	for (size_t i = 0; i < count; i++) {
		struct json_t *peer = doc_object(list, NULL);

		doc_number(peer, "cuda_ordinal", peers[i].ordinal);
		doc_number(peer, "performance_rank",
			   peer_attribute(device, peers[i], GPUTOPO_CUDA_PEER_PERFORMANCE_RANK));
		doc_flag(peer, "native_atomics",
			 peer_attribute(device, peers[i],
					GPUTOPO_CUDA_PEER_NATIVE_ATOMIC_SUPPORTED));
	}
}

static void add_device(const struct arguments *arguments, struct json_t *object,
		       struct gputopo_cuda_device device)
{
	const struct summary *summary = summarize(device);

	doc_number(object, "cuda_ordinal", device.ordinal);
	doc_text(object, "name", summary->name);
	doc_text(object, "uuid", summary->uuid);
	doc_text(object, "pci", summary->address);
	doc_text(object, "compute_capability", capability_text(summary->capability));
	doc_number(object, "memory", (int64_t)summary->memory);
	doc_number(object, "sm_count", summary->sm_count);
	doc_number(object, "cuda_cores", summary->cuda_cores);
	if (flag(arguments, "peers"))
		add_peers(doc_array(object, "peers"), device);
	if (flag(arguments, "attributes"))
		add_attributes(doc_object(object, "attributes"), device);
}

static int named_ordinal(const struct arguments *arguments, const char *name, int count)
{
	struct gputopo_cuda_device device;
	char uuid[GPUTOPO_CUDA_UUID_TEXT_SIZE];

	if (!name[strspn(name, "0123456789")]) {
		int ordinal = parse_count(arguments, "an ordinal", name, 0, INT_MAX);

		if (ordinal >= count)
			fail(EXIT_USAGE, "there is no GPU %d: CUDA shows this process %d", ordinal,
			     count);
		return ordinal;
	}

	/* Slices of one GPU differ only in this. */
	gputopo_cuda_for_each_device(slice)
		if (gputopo_cuda_device_uuid_text(slice, uuid, sizeof(uuid)) == 0 &&
		    strcmp(uuid, name) == 0)
			return slice.ordinal;

	const struct gputopo_topology *topology =
		load_in_this_process(arguments, GPUTOPO_LOAD_IDENTITY | GPUTOPO_LOAD_CUDA);
	if (gputopo_cuda_device_of_gpu(find_gpu(topology, name), &device) < 0)
		fail(EXIT_USAGE, "%s", gputopo_cuda_last_error()->message);
	return device.ordinal;
}

static void print_json(const struct arguments *arguments, int first, int last)
{
	int version;

	check(gputopo_cuda_driver_version(&version));

	struct json_t *doc = doc_begin();
	doc_text(doc, "cuda_version", format("%d.%d", version / 1000, version % 1000 / 10));

	struct json_t *list = doc_array(doc, "devices");
	gputopo_cuda_for_each_device(device)
		if (device.ordinal >= first && device.ordinal <= last)
			add_device(arguments, doc_object(list, NULL), device);
	doc_print(doc);
}

static void print_text(const struct arguments *arguments, int first, int last)
{
	gputopo_cuda_for_each_device(device)
		if (device.ordinal >= first && device.ordinal <= last)
			print_device(arguments, device);
}

static int cuda(const struct arguments *arguments)
{
	const char *name = arguments->operands[0];
	int count;

	check(gputopo_cuda_device_count(&count));

	int first = name ? named_ordinal(arguments, name, count) : 0;
	int last = name ? first : count - 1;
	if (arguments->json)
		print_json(arguments, first, last);
	else
		print_text(arguments, first, last);
	return EXIT_DONE;
}

const struct command cuda_command = {
	.name = "cuda",
	.operands = "[GPU]",
	.most_operands = 1,
	.summary = "Print what the CUDA driver says of each device",
	.calls_cuda = true,
	.run = cuda,
};
