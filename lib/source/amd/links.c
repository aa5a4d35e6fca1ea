/* SPDX-License-Identifier: Apache-2.0 */
#include "source/amd/amd.h"

#define TYPE_XGMI 11
#define MEGABYTE INT64_C(1000000)

/* A link between whole GPUs weighs this for each hop. Those of partitions weigh 13 or 41. */
#define HOP_WEIGHT 15

/* The minimum is what one link carries, and the maximum what all do. Either may be 0. */
static struct gputopo_nvlink measure(const char *text)
{
	int64_t one = gputopo__kfd_property(text, "min_bandwidth", INT_MAX);
	int64_t all = gputopo__kfd_property(text, "max_bandwidth", INT_MAX);
	struct gputopo_nvlink links = { .count = 1, .bandwidth = UNKNOWN };

	if (all > 0)
		links.bandwidth = all * MEGABYTE;
	if (one > 0 && all > one)
		links.count = (int)(all / one);
	return links;
}

static void add_link(const struct kfd *kfd, struct gputopo_gpu *gpu, const char *text)
{
	const struct kfd_node *far =
		gputopo__kfd_node(kfd, gputopo__kfd_property(text, "node_to", INT_MAX));
	int64_t weight = gputopo__kfd_property(text, "weight", INT_MAX);
	bool passes_other_gpus = weight > HOP_WEIGHT && weight % HOP_WEIGHT == 0;
	struct gputopo_nvlink links = measure(text);

	if (!far || passes_other_gpus || gputopo__kfd_property(text, "type", INT_MAX) != TYPE_XGMI)
		return;
	if (far->kind == KFD_CPU)
		links.kind = GPUTOPO_NVLINK_TO_CPU;
	else if (far->partition && far->partition->gpu != gpu)
		links.peer = far->partition->gpu;
	else
		return;

	/* Each partition of the peer repeats the same links. */
	const struct gputopo_nvlink *known;
	list_for_each(known, &gpu->nvlinks)
		if (known->kind == links.kind && known->peer == links.peer && known->count != 0)
			return;
	gputopo__gpu_add_nvlinks(gpu->topology, gpu, links);
}

static bool is_whole(const char *text)
{
	static const char *const keys[] = { "type", "node_to", "weight", "min_bandwidth",
					    "max_bandwidth" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (gputopo__kfd_property(text, keys[i], UINT32_MAX) < 0)
			return false;
	return true;
}

static bool read_links(struct load *load, const struct kfd *kfd, struct gputopo_gpu *gpu, int node)
{
	struct reader *reader = load->reader;
	struct list names = gputopo__read_directory(reader, KFD_NODES "/%d/io_links", node);
	const char *name;

	list_for_each(name, &names) {
		const char *text = gputopo__read(
			reader, NEEDED, KFD_NODES "/%d/io_links/%s/properties", node, name);

		if (reader->status < 0)
			return false;
		if (!is_whole(text)) {
			gputopo__reader_garbled(reader);
			return false;
		}
		add_link(kfd, gpu, text);
	}

	/* Every GPU has at least its link to a CPU. */
	return names.count > 0;
}

/* All partitions of a GPU have its links, and 64 partitions have 4,000 files for them. */
static int first_node_of(const struct gputopo_gpu *gpu)
{
	const struct partition *partition;

	for_each_partition(partition, gpu)
		if (partition->numbers[BY_RUNTIME] >= 0)
			return partition->numbers[BY_RUNTIME];
	return UNKNOWN;
}

void gputopo__amd_find_links(struct load *load)
{
	const struct kfd *kfd = load->topology->vendor_data;
	struct gputopo_gpu *gpu;

	/* A damaged node may be the far end of any link. */
	if (!kfd || kfd->has_damaged_nodes || !WANTS(load, GPUTOPO_LOAD_NVML))
		return;
	for_each_gpu(gpu, load->topology) {
		int node = first_node_of(gpu);

		if (node >= 0 && read_links(load, kfd, gpu, node))
			gpu->facts[GPUTOPO_FACT_NVLINKS].source = GPUTOPO_SOURCE_SYSFS;
		else
			gpu->nvlinks.count = 0;
	}
}
