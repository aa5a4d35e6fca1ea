/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo cuda */
#include "commands/commands.h"

#include <gputopo/cuda.h>

static void check(int status)
{
	if (status < 0)
		fail(EXIT_FAILED, "%s", gputopo_cuda_last_error()->message);
}

static const char *attribute_text(struct gputopo_cuda_device device,
				  const struct gputopo_cuda_attribute_info *info, int value)
{
	const char *name;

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

/* These add to a JSON object, or else to a table. */
static void add_attributes(struct gputopo_cuda_device device, struct json_t *object,
			   struct list *table)
{
	const struct gputopo_cuda_attribute_info *info;

	for (size_t i = 0; (info = gputopo_cuda_attribute_at(i)); i++) {
		int value;
		int status = gputopo_cuda_device_attribute(device, info->number, &value);

		if (status != GPUTOPO_CUDA_UNSUPPORTED)
			check(status);
		if (!object)
			add_pair(table, format("  %s", lower_case(info->name)),
				 status ? "unsupported" : attribute_text(device, info, value));
		else if (status)
			doc_text(object, lower_case(info->name), NULL);
		else
			doc_signed(object, lower_case(info->name), value);
	}
}

static int peer_attribute(struct gputopo_cuda_device device, struct gputopo_cuda_device peer,
			  enum gputopo_cuda_peer_attribute attribute)
{
	int value;

	if (gputopo_cuda_device_peer_attribute(device, peer, attribute, &value) < 0)
		return -ENODATA;
	return value;
}

static void add_peers(struct gputopo_cuda_device device, struct json_t *array, struct list *table)
{
	size_t count;

	check(gputopo_cuda_device_peers(device, NULL, 0, &count));

	struct gputopo_cuda_device *peers = allocate(count, sizeof(*peers));
	check(gputopo_cuda_device_peers(device, peers, count, &count));
	if (!array && count == 0)
		add_pair(table, "  Peers", "none");
	for (const struct gputopo_cuda_device *peer = peers; peer < peers + count; peer++) {
		int rank = peer_attribute(device, *peer, GPUTOPO_CUDA_PEER_PERFORMANCE_RANK);
		int atomics =
			peer_attribute(device, *peer, GPUTOPO_CUDA_PEER_NATIVE_ATOMIC_SUPPORTED);

		if (array) {
			struct json_t *object = doc_object(array, NULL);

			doc_number(object, "cuda_ordinal", peer->ordinal);
			doc_number(object, "performance_rank", rank);
			doc_flag(object, "native_atomics", atomics);
		} else {
			add_pair(table, "  Peer",
				 PHRASE(", ", format("device %d", peer->ordinal),
					labelled("performance rank", number_text(rank)),
					atomics > 0 ? "native atomics" : NULL));
		}
	}
}

/* Without a JSON object to add to, it prints. */
static void describe(const struct arguments *arguments, struct gputopo_cuda_device device,
		     struct json_t *object)
{
	struct list table = { 0 };
	char description[GPUTOPO_CUDA_DESCRIPTION_SIZE];
	char name[GPUTOPO_CUDA_NAME_SIZE];
	char uuid[GPUTOPO_CUDA_UUID_TEXT_SIZE];
	char address[GPUTOPO_CUDA_ADDRESS_SIZE];
	uint64_t memory;
	int capability;
	int sm_count;

	check(gputopo_cuda_device_describe(device, description, sizeof(description)));
	check(gputopo_cuda_device_name(device, name, sizeof(name)));
	check(gputopo_cuda_device_uuid_text(device, uuid, sizeof(uuid)));
	check(gputopo_cuda_device_address(device, address, sizeof(address)));
	check(gputopo_cuda_device_memory(device, &memory));
	check(gputopo_cuda_device_capability(device, &capability));
	check(gputopo_cuda_device_sm_count(device, &sm_count));

	const struct gputopo_arch *arch = gputopo_arch_find(capability);
	int64_t cores = arch ? (int64_t)arch->cores_per_sm * sm_count : -ENODATA;
	if (object) {
		doc_number(object, "cuda_ordinal", device.ordinal);
		doc_text(object, "name", name);
		doc_text(object, "uuid", uuid);
		doc_text(object, "pci", address);
		doc_text(object, "compute_capability", capability_text(capability));
		doc_number(object, "memory", (int64_t)memory);
		doc_number(object, "sm_count", sm_count);
		doc_number(object, "cuda_cores", cores);
	} else {
		add_pair(&table, "  UUID", uuid);
		add_pair(&table, "  PCI", address);
		add_pair(&table, "  Memory", size_text((int64_t)memory));
		add_pair(&table, "  SMs", number_text(sm_count));
		add_pair(&table, "  CUDA cores", number_text(cores));
	}
	if (flag(arguments, "peers"))
		add_peers(device, object ? doc_array(object, "peers") : NULL, &table);
	if (flag(arguments, "attributes"))
		add_attributes(device, object ? doc_object(object, "attributes") : NULL, &table);
	if (!object)
		puts(description);
	table_print(&table);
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
		load_machine(arguments, GPUTOPO_LOAD_IDENTITY | GPUTOPO_LOAD_CUDA);
	if (gputopo_cuda_device_of_gpu(find_gpu(topology, name), &device) < 0)
		fail(EXIT_USAGE, "%s", gputopo_cuda_last_error()->message);
	return device.ordinal;
}

static int cuda(const struct arguments *arguments)
{
	const char *name = arguments->operands[0];
	struct json_t *doc = arguments->json;
	struct json_t *devices = NULL;
	int count;
	int version;

	check(gputopo_cuda_device_count(&count));

	int only = name ? named_ordinal(arguments, name, count) : -1;
	if (doc) {
		check(gputopo_cuda_driver_version(&version));
		doc_text(doc, "cuda_version", format("%d.%d", version / 1000, version % 1000 / 10));
		devices = doc_array(doc, "devices");
	}
	gputopo_cuda_for_each_device(device)
		if (!name || device.ordinal == only)
			describe(arguments, device, doc ? doc_object(devices, NULL) : NULL);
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
