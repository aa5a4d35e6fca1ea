/* SPDX-License-Identifier: Apache-2.0 */
/* No file that is read here wakes a GPU. */
#include "source/amd/amd.h"

static struct gputopo_gpu *add_gpu(struct load *load, pci_address address)
{
	struct gputopo_topology *topology = load->topology;

	if (topology->gpus.count > GPUTOPO_MAX_GPUS)
		return NULL;
	return gputopo__gpu_add(topology, gputopo__pci_add(topology, address),
				GPUTOPO_SOURCE_SYSFS);
}

/*
 * KFD puts a partition's number where the PCI function belongs, and no such function is on the bus.
 * A virtual function may really have a number other than 0.
 */
static pci_address address_of(struct load *load, const struct kfd_node *node)
{
	pci_address slot = ADDRESS_SLOT(node->location);
	const struct gputopo_pci *first = gputopo__pci_find(load->topology, slot);
	char text[ADDRESS_TEXT_SIZE];

	if (node->location == slot)
		return slot;
	if (first && first->gpu && first->gpu->partitions.count > 1)
		return slot;
	gputopo__address_format(node->location, text);
	if (gputopo__can_access(load->reader, F_OK, PCI_DIR "/%s", text))
		return node->location;
	return slot;
}

static void add_node(struct load *load, struct kfd *kfd, struct kfd_node *node)
{
	const struct gputopo_options *options = load->options;

	if (options->has_only_gpu &&
	    ADDRESS_SLOT(options->only_gpu) != ADDRESS_SLOT(node->location))
		return;

	pci_address address = address_of(load, node);
	if (options->has_only_gpu && options->only_gpu != address)
		return;

	struct gputopo_gpu *gpu = add_gpu(load, address);
	struct partition *partition =
		gpu ? gputopo__partition_add(gpu, (size_t)(node->location - address)) : NULL;
	if (!partition)
		return;
	if (partition->numbers[BY_RUNTIME] >= 0) {
		WARN(load->topology, "topology-inconsistent",
		     "KFD's nodes %d and %d have the same place on the bus",
		     partition->numbers[BY_RUNTIME], node->number);
		kfd->has_damaged_nodes = true;
		return;
	}
	partition->numbers[BY_RUNTIME] = node->number;
	partition->public.minor = node->minor;
	partition->public.compute_units = node->compute_units;
	partition->public.uuid = node->uuid;
	node->partition = partition;
	gputopo__amd_learn_gfx(gpu, node->gfx_version, GPUTOPO_SOURCE_SYSFS);
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_CLOCK, node->clock_mhz, GPUTOPO_SOURCE_SYSFS);
	gpu->is_integrated_graphics = gputopo__amd_is_integrated_graphics(node->gfx_version);
}

/* Whether KFD refuses more nodes than the hidden Instinct GPUs, which surely have one, explain. */
static bool may_hide_radeons(struct load *load, const struct kfd *kfd, const struct list *unlisted)
{
	int unexplained = kfd->refused_nodes;

	for (size_t i = 0; i < unlisted->count && unexplained > 0; i++) {
		const char *name = unlisted->items[i];
		int class = gputopo__read_id(load, QUIET, name, "class");
		int device = gputopo__read_id(load, QUIET, name, "device");

		if (gputopo__amd_is_accelerator(class, device) &&
		    gputopo__is_module(load, gputopo__read_pci_link(load, name, "driver")))
			unexplained--;
	}
	return unexplained > 0;
}

/* Adds a GPU of the bus that no readable node of KFD names, unless it only drives a display. */
static void add_unlisted(struct load *load, const struct kfd *kfd, const char *name,
			 bool hides_radeons)
{
	int class = gputopo__read_id(load, QUIET, name, "class");
	int device = gputopo__read_id(load, QUIET, name, "device");
	const char *driver = gputopo__read_pci_link(load, name, "driver");
	bool is_driven = gputopo__is_module(load, driver);

	/* Somebody else's copy of sysfs may simply lack the driver's files. */
	bool is_partial_copy = !load->is_complete && !kfd->is_present && (is_driven || !driver);
	bool is_accelerator = gputopo__amd_is_accelerator(class, device);
	bool may_be_hidden = is_accelerator ? kfd->refused_nodes > 0 : hides_radeons;
	enum gputopo_gpu_state state = GPUTOPO_GPU_NO_DRIVER;
	pci_address address;

	if (!gputopo__amd_is_gpu(class, device) || !gputopo__address_parse(name, &address))
		return;
	if (is_partial_copy || (is_driven && kfd->has_damaged_nodes))
		state = GPUTOPO_GPU_OK;
	else if (is_driven && may_be_hidden)
		state = GPUTOPO_GPU_INACCESSIBLE;
	else if (!is_accelerator)
		return;

	struct gputopo_gpu *gpu = add_gpu(load, address);
	if (gpu)
		gputopo__gpu_set_state(gpu, state, GPUTOPO_SOURCE_SYSFS);
}

void gputopo__amd_find_gpus(struct load *load)
{
	struct kfd *kfd = gputopo__kfd_read(load);

	if (!kfd)
		return;
	load->topology->vendor_data = kfd;
	list_for_each(struct kfd_node *, node, &kfd->nodes)
		if (node->kind == KFD_GPU)
			add_node(load, kfd, node);

	bool lists_gpus = kfd->is_present && !kfd->has_damaged_nodes && !kfd->refused_nodes;
	struct list names = gputopo__unlisted_gpus(load, lists_gpus);
	bool hides_radeons = may_hide_radeons(load, kfd, &names);
	list_for_each(const char *, name, &names)
		add_unlisted(load, kfd, name, hides_radeons);
}

int gputopo__amd_partition_units(const struct gputopo_gpu *gpu)
{
	list_for_each(const struct partition *, partition, &gpu->partitions)
		if (partition->public.compute_units > 0)
			return partition->public.compute_units;
	return UNKNOWN;
}

/* In CPX mode each die is a partition. */
static int count_dies(struct load *load, const struct gputopo_gpu *gpu)
{
	int whole = gputopo__amd_product(gpu->pci->device)->compute_units;
	int part = gputopo__amd_partition_units(gpu);

	if (whole > 0 && part > 0 && whole % part == 0 && whole / part <= MOST_PARTITIONS)
		return whole / part;

	const char *modes = gputopo__read(
		load->reader, QUIET, PCI_DIR "/%s/available_compute_partition", gpu->pci->text);
	if (!modes || !strstr(modes, "CPX"))
		return UNKNOWN;
	if (strstr(modes, "QPX"))
		return 8;
	if (strstr(modes, "TPX"))
		return 6;

	/* Divided memory takes modes off the list, and SPX first. Only a whole list tells. */
	return strstr(modes, "SPX") ? 4 : UNKNOWN;
}

static int count_by_mode(struct load *load, const struct gputopo_gpu *gpu)
{
	static const char *const modes[] = { "SPX", "DPX", "TPX", "QPX" };
	const char *mode = gputopo__read(load->reader, QUIET,
					 PCI_DIR "/%s/current_compute_partition", gpu->pci->text);

	/* Only GPUs that can be divided have the file. */
	if (load->reader->status == -ENOENT)
		return 1;
	if (!mode)
		return UNKNOWN;
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
		if (strcmp(mode, modes[i]) == 0)
			return (int)i + 1;
	return strcmp(mode, "CPX") == 0 ? count_dies(load, gpu) : UNKNOWN;
}

/* Partitions that this process cannot see have a claim on the GPU's cores too. */
static void count_partitions(struct load *load, const struct kfd *kfd, struct gputopo_gpu *gpu)
{
	int count = (int)gpu->partitions.count;

	if (gpu->state == GPUTOPO_GPU_NO_DRIVER || !kfd->is_present)
		return;
	if (kfd->refused_nodes || kfd->has_damaged_nodes)
		count = count_by_mode(load, gpu);
	if (count <= 0 || (size_t)count < gpu->partitions.count)
		return;
	gputopo__partition_add(gpu, (size_t)count - 1);
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_PARTITIONS, count, GPUTOPO_SOURCE_SYSFS);
}

static int64_t read_memory(struct load *load, const struct gputopo_gpu *gpu)
{
	int64_t total = gputopo__read_number(load->reader, OPTIONAL,
					     PCI_DIR "/%s/mem_info_vram_total", gpu->pci->text);
	const struct partition *only = gputopo__list_at(&gpu->partitions, 0);

	if (total > 0)
		return total;

	/* Partitions may share their memory, so their banks do not add up to the GPU's. */
	if (gpu->partitions.count != 1 || only->numbers[BY_RUNTIME] < 0)
		return UNKNOWN;
	return gputopo__kfd_memory(load, only->numbers[BY_RUNTIME]);
}

static void read_name(struct load *load, struct gputopo_gpu *gpu)
{
	/* Boards that have no name stored refuse the read. */
	const char *name =
		gputopo__read(load->reader, QUIET, PCI_DIR "/%s/product_name", gpu->pci->text);

	if (load->reader->status < 0)
		return;
	if (strchr(name, '\n'))
		gputopo__reader_garbled(load->reader);
	else
		gputopo__gpu_learn_name(gpu, gputopo__printable(load->arena, name),
					GPUTOPO_SOURCE_SYSFS);
}

/*
 * The runtime skips a GPU whose device file is missing or refused by the cgroup. A file whose
 * permissions shut the user out stops it altogether. access() opens nothing, and so wakes nothing.
 */
static bool check_device_files(struct load *load, const struct kfd *kfd)
{
	struct reader *reader = load->reader;
	bool has_control = gputopo__can_access(reader, R_OK | W_OK, "/dev/kfd");
	bool copy_lacks_devices = !load->is_complete && reader->status == -ENOENT;

	list_for_each(const struct kfd_node *, node, &kfd->nodes) {
		if (!node->partition)
			continue;
		node->partition->is_usable = copy_lacks_devices;
		if (has_control)
			node->partition->is_usable = gputopo__can_access(
				reader, R_OK | W_OK, "%s%d", load->topology->vendor->device_prefix,
				node->minor);
		if (!copy_lacks_devices && (!has_control || reader->status == -EACCES)) {
			WARN(load->topology, "device-denied",
			     "this process cannot open %s (%s), so ROCm fails to start and no GPU "
			     "is visible",
			     reader->path, gputopo__error_text(reader->status));
			return false;
		}
	}
	return true;
}

static void settle_state(struct gputopo_gpu *gpu, bool runtime_starts)
{
	bool is_listed = false;
	bool is_usable = false;

	for_each_partition(partition, gpu) {
		partition->is_usable &= runtime_starts && gpu->state == GPUTOPO_GPU_OK;
		is_listed |= partition->numbers[BY_RUNTIME] >= 0;
		is_usable |= partition->is_usable;
	}
	if (gpu->state == GPUTOPO_GPU_OK && is_listed && !is_usable)
		gputopo__gpu_set_state(gpu, GPUTOPO_GPU_INACCESSIBLE, GPUTOPO_SOURCE_SYSFS);
}

/* Only AMD's own packages of the driver have a version. */
static void read_version(struct load *load)
{
	const char *version = gputopo__read(load->reader, OPTIONAL, "/sys/module/amdgpu/version");

	if (load->reader->status < 0)
		return;
	load->topology->driver_version = gputopo__printable(load->arena, version);
	load->topology->sources[GPUTOPO_HOST_DRIVER_VERSION] = GPUTOPO_SOURCE_SYSFS;
}

/* Integrated graphics does the work only where it is all that the machine has. */
static void find_displays(struct gputopo_topology *topology)
{
	bool has_cards = false;

	for_each_gpu(gpu, topology)
		has_cards |= !gpu->is_integrated_graphics;
	for_each_gpu(gpu, topology)
		gpu->is_display_only = has_cards && gpu->is_integrated_graphics;
}

void gputopo__amd_describe_gpus(struct load *load)
{
	const struct kfd *kfd = load->topology->vendor_data;

	if (!kfd || load->topology->gpus.count == 0)
		return;
	if (WANTS(load, GPUTOPO_LOAD_IDENTITY))
		read_version(load);
	find_displays(load->topology);

	bool runtime_starts = check_device_files(load, kfd);
	for_each_gpu(gpu, load->topology) {
		count_partitions(load, kfd, gpu);
		settle_state(gpu, runtime_starts);
		if (WANTS(load, GPUTOPO_LOAD_IDENTITY))
			read_name(load, gpu);
		if (WANTS(load, GPUTOPO_LOAD_IDENTITY | GPUTOPO_LOAD_CUDA))
			gputopo__gpu_learn(gpu, GPUTOPO_FACT_MEMORY, read_memory(load, gpu),
					   GPUTOPO_SOURCE_SYSFS);
	}
	if (WANTS(load, GPUTOPO_LOAD_PROCESSES))
		gputopo__kfd_list_processes(load, kfd);
}
