/* SPDX-License-Identifier: Apache-2.0 */
/* KFD's files: its nodes, their memory and xGMI links, and the processes that use them. */
#include "source/amd/amd.h"

#define MOST_NODES (GPUTOPO_MAX_NODES + GPUTOPO_MAX_GPUS * MOST_PARTITIONS)
#define MOST_SIMDS (1 << 20)
#define MOST_BANK_BYTES (INT64_C(1) << 50)
#define MOST_ID_BYTES 32
#define MEGABYTE INT64_C(1000000)
#define TYPE_XGMI 11

/* The values of heap_type that mean the GPU's own memory. */
#define HEAP_PUBLIC 1
#define HEAP_PRIVATE 2

/* A link between whole GPUs weighs this for each hop. Those of partitions weigh 13 or 41. */
#define HOP_WEIGHT 15

const char *gputopo__amd_uuid(struct arena *arena, uint64_t id)
{
	return id ? gputopo__format(arena, AMD_UUID_PREFIX "%016" PRIx64, id) : NULL;
}

/* Ids fill all 64 bits. */
static bool find_property(const char *text, const char *key, uint64_t *number)
{
	for (const char *line = text; line && *line; line += *line == '\n') {
		const char *digits = gputopo__after(gputopo__after(line, key), " ");
		char *end;

		line = strchrnul(line, '\n');
		if (!digits || !isdigit((unsigned char)*digits))
			continue;
		errno = 0;
		*number = strtoull(digits, &end, 10);
		return errno == 0 && end + strspn(end, " \r") == line;
	}
	return false;
}

/* The value of a line "KEY VALUE", from 0 to `most`, or UNKNOWN. `text` may be NULL. */
static int64_t property(const char *text, const char *key, int64_t most)
{
	uint64_t number;

	if (!find_property(text, key, &number) || number > (uint64_t)most)
		return UNKNOWN;
	return (int64_t)number;
}

/* KFD writes 0 for what it does not know. */
static int nonzero_property(const char *text, const char *key, int most)
{
	int number = (int)property(text, key, most);

	return number ? number : UNKNOWN;
}

static enum kfd_kind parse_node(struct arena *arena, const char *text, struct kfd_node *node)
{
	int simds = (int)property(text, "simd_count", MOST_SIMDS);
	int simds_per_unit = nonzero_property(text, "simd_per_cu", MOST_SIMDS);
	int64_t location = property(text, "location_id", UINT16_MAX);
	int64_t domain = property(text, "domain", UINT32_MAX);
	uint64_t id;

	if (simds == 0)
		return KFD_CPU;
	node->minor = nonzero_property(text, "drm_render_minor", INT_MAX);
	if (simds < 0 || location < 0 || node->minor < 0)
		return KFD_DAMAGED;

	/* Old kernels give no domain, and their runtimes take it to be 0. */
	node->location = (pci_address)location;
	if (domain > 0)
		node->location |= (pci_address)domain << 16;
	node->compute_units = simds_per_unit > 0 ? simds / simds_per_unit : UNKNOWN;
	node->gfx_version = nonzero_property(text, "gfx_target_version", INT_MAX);
	node->clock_mhz = nonzero_property(text, "max_engine_clk_fcompute", INT_MAX);
	if (find_property(text, "unique_id", &id))
		node->uuid = gputopo__amd_uuid(arena, id);
	return KFD_GPU;
}

static enum kfd_kind read_node(struct load *load, struct kfd_node *node)
{
	struct reader *reader = load->reader;
	const char *text = gputopo__read(reader, QUIET, KFD_NODES "/%d/properties", node->number);

	if (reader->status == -EPERM)
		return KFD_REFUSED;
	if (reader->status < 0) {
		/* Reading it again gives the warning that names the cause. */
		gputopo__read(reader, NEEDED, KFD_NODES "/%d/properties", node->number);
		return KFD_DAMAGED;
	}

	enum kfd_kind kind = parse_node(load->arena, text, node);
	if (kind == KFD_DAMAGED)
		gputopo__reader_garbled(reader);
	return kind;
}

static const struct kfd_node *find_node(const struct kfd *kfd, int64_t number)
{
	list_for_each(const struct kfd_node *, node, &kfd->nodes)
		if (node->number == number)
			return node;
	return NULL;
}

struct kfd *gputopo__kfd_read(struct load *load)
{
	struct kfd *kfd = gputopo__alloc(load->arena, 1, sizeof(*kfd));

	if (!kfd)
		return NULL;

	/* The names come sorted by their numbers. */
	struct list names = gputopo__read_directory(load->reader, KFD_NODES);
	kfd->is_present = load->reader->status != -ENOENT;
	kfd->has_damaged_nodes = kfd->is_present && load->reader->status < 0;
	list_for_each(const char *, name, &names) {
		int number = (int)gputopo__parse_number(name, 10, MOST_NODES);

		if (number < 0 || find_node(kfd, number))
			continue;

		struct kfd_node *node = gputopo__list_new(load->arena, &kfd->nodes, sizeof(*node));
		if (!node)
			return NULL;
		node->number = number;
		node->kind = read_node(load, node);
		kfd->refused_nodes += node->kind == KFD_REFUSED;
		kfd->has_damaged_nodes |= node->kind == KFD_DAMAGED;
	}
	return kfd;
}

int64_t gputopo__kfd_memory(struct load *load, int node)
{
	struct list banks = gputopo__read_directory(load->reader, KFD_NODES "/%d/mem_banks", node);
	int64_t sum = 0;

	list_for_each(const char *, bank, &banks) {
		const char *text = gputopo__read(
			load->reader, NEEDED, KFD_NODES "/%d/mem_banks/%s/properties", node, bank);
		int64_t heap = property(text, "heap_type", INT_MAX);
		int64_t size = property(text, "size_in_bytes", MOST_BANK_BYTES - sum);

		if (heap < 0 || size < 0)
			return UNKNOWN;
		if (heap == HEAP_PUBLIC || heap == HEAP_PRIVATE)
			sum += size;
	}
	return sum ? sum : UNKNOWN;
}

/* Gives false if the text is not whole. */
static bool add_link(const struct kfd *kfd, struct gputopo_gpu *gpu, const char *text)
{
	int64_t type = property(text, "type", UINT32_MAX);
	int64_t to = property(text, "node_to", UINT32_MAX);
	int64_t weight = property(text, "weight", UINT32_MAX);

	/* The minimum is what one link carries, and the maximum what all do. Either may be 0. */
	int64_t one = property(text, "min_bandwidth", UINT32_MAX);
	int64_t all = property(text, "max_bandwidth", UINT32_MAX);
	struct gputopo_nvlink links = { .count = 1, .bandwidth = UNKNOWN };
	const struct kfd_node *far = find_node(kfd, to);
	bool passes_other_gpus = weight > HOP_WEIGHT && weight % HOP_WEIGHT == 0;

	if (type < 0 || to < 0 || weight < 0 || one < 0 || all < 0)
		return false;
	if (!far || passes_other_gpus || type != TYPE_XGMI)
		return true;
	if (all > 0 && all <= INT_MAX)
		links.bandwidth = all * MEGABYTE;
	if (one > 0 && all > one && all <= INT_MAX)
		links.count = (int)(all / one);
	if (far->kind == KFD_CPU)
		links.kind = GPUTOPO_NVLINK_TO_CPU;
	else if (far->partition && far->partition->gpu != gpu)
		links.peer = far->partition->gpu;
	else
		return true;

	/* Each partition of the peer repeats the same links. */
	list_for_each(const struct gputopo_nvlink *, known, &gpu->nvlinks)
		if (known->kind == links.kind && known->peer == links.peer && known->count != 0)
			return true;
	gputopo__gpu_add_nvlinks(gpu->topology, gpu, links);
	return true;
}

static bool read_links(struct load *load, const struct kfd *kfd, struct gputopo_gpu *gpu, int node)
{
	struct reader *reader = load->reader;
	struct list names = gputopo__read_directory(reader, KFD_NODES "/%d/io_links", node);

	list_for_each(const char *, name, &names) {
		const char *text = gputopo__read(
			reader, NEEDED, KFD_NODES "/%d/io_links/%s/properties", node, name);

		if (reader->status < 0)
			return false;
		if (!add_link(kfd, gpu, text)) {
			gputopo__reader_garbled(reader);
			return false;
		}
	}

	/* Every GPU has at least its link to a CPU. */
	return names.count > 0;
}

/* All partitions of a GPU have its links, and 64 partitions have 4,000 files for them. */
static int first_node_of(const struct gputopo_gpu *gpu)
{
	for_each_partition(partition, gpu)
		if (partition->numbers[BY_RUNTIME] >= 0)
			return partition->numbers[BY_RUNTIME];
	return UNKNOWN;
}

void gputopo__amd_find_links(struct load *load)
{
	const struct kfd *kfd = load->topology->vendor_data;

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

/* The kernel writes this file without a newline, which the reader would take for damage. */
static int read_queue_gpu(struct load *load, const char *pid, const char *queue)
{
	const struct bytes *id = gputopo__read_bytes(
		load->reader, MOST_ID_BYTES, KFD_DIR "/proc/%s/queues/%s/gpuid", pid, queue);

	if (!id)
		return UNKNOWN;
	id->data[strcspn(id->data, "\n")] = '\0';
	return gputopo__parse_int(id->data);
}

/*
 * The runtime opens the device file of every GPU, even of those that a variable hides. A process
 * has queues only on the GPUs that it uses.
 */
static void add_process(struct load *load, const struct kfd *kfd, const char *pid)
{
	struct list queues = gputopo__read_directory(load->reader, KFD_DIR "/proc/%s/queues", pid);

	list_for_each(const char *, queue, &queues) {
		int id = read_queue_gpu(load, pid, queue);

		list_for_each(const struct kfd_node *, node, &kfd->nodes)
			if (node->partition && id > 0 && node->gpu_id == id &&
			    !gputopo__list_has(&node->partition->gpu->pids, pid))
				gputopo__list_add(load->arena, &node->partition->gpu->pids, pid);
	}
}

void gputopo__kfd_list_processes(struct load *load, const struct kfd *kfd)
{
	struct list pids = gputopo__read_directory(load->reader, KFD_DIR "/proc");

	if (pids.count == 0)
		return;
	list_for_each(struct kfd_node *, node, &kfd->nodes)
		if (node->partition)
			node->gpu_id = gputopo__read_number(load->reader, OPTIONAL,
							    KFD_NODES "/%d/gpu_id", node->number);
	list_for_each(const char *, pid, &pids)
		add_process(load, kfd, pid);
	load->driver_lists_processes = true;
}
