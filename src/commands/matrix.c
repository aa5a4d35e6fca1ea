/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo matrix. Scripts parse nvidia-smi's table, so above the legend this has its very bytes. */
#include "commands/commands.h"

#define UNDERLINE "\033[4m"

struct matrix_device {
	const char *label;
	const struct gputopo_pci *pci;
	const struct gputopo_gpu *gpu;
	const struct gputopo_nic *nic;
};

/* Without regard to case, "rocep1s0f0" goes before "roceP2p1s0f0", as their PCI domains do. */
static int compare_names(const void *a, const void *b)
{
	return strverscmp(lower_case(nic_label(a)), lower_case(nic_label(b)));
}

/* nvidia-smi lists RDMA NICs alone, by name. */
static struct list gather_devices(const struct gputopo_topology *topology, const struct list *gpus,
				  bool with_ethernet)
{
	struct list devices = { 0 };
	struct list nics = { 0 };

	for_each_nic(nic, topology)
		if (with_ethernet || gputopo_nic_is_rdma(nic))
			push(&nics, nic);
	gputopo__list_sort(&nics, compare_names);
	for (size_t i = 0; i < gpus->count; i++)
		push(&devices, NEW(struct matrix_device, format("GPU%zu", i),
				   gputopo_gpu_pci(gpus->items[i]), .gpu = gpus->items[i]));
	for (size_t i = 0; i < nics.count; i++)
		push(&devices, NEW(struct matrix_device, format("NIC%zu", i),
				   gputopo_nic_pci(nics.items[i]), .nic = nics.items[i]));
	return devices;
}

static struct gputopo_path path_of(const struct matrix_device *a, const struct matrix_device *b)
{
	struct gputopo_path path = gputopo_path_between(a->pci, b->pci);

	/* Two NICs of one function. */
	if (a != b && path.pcie_class == GPUTOPO_PATH_SELF) {
		path.pcie_class = GPUTOPO_PATH_PIX;
		snprintf(path.name, sizeof(path.name), "%s",
			 gputopo_path_class_name(path.pcie_class));
	}
	return path;
}

static const char *class_of(const struct matrix_device *a, const struct matrix_device *b)
{
	struct gputopo_path path = path_of(a, b);

	return *path.name ? format("%s", path.name) : NULL;
}

static void print_row(const struct list *devices, const struct matrix_device *device)
{
	const struct gputopo_gpu *gpu = device->gpu;

	fputs(device->label, stdout);
	for (size_t i = 0; i < devices->count; i++)
		printf("\t%s", devices->items[i] == device
				       ? " X "
				       : text_or(class_of(device, devices->items[i]), "N/A"));
	if (gpu)
		printf("\t%s\t%s\t\t%s\n", text_or(gputopo_set_text(gputopo_gpu_cpus(gpu)), "N/A"),
		       text_or(number_text(gputopo_gpu_numa_node(gpu)), "N/A"),
		       text_or(number_text(gputopo_gpu_memory_node(gpu)), "N/A"));
	else
		puts("\t\t\t\t");
}

static void print_text(const struct gputopo_topology *topology, const struct list *devices,
		       size_t gpu_count, bool knows_nvlinks)
{
	const char *link = is_amd(topology) ? "xGMI" : "NVLink";

	printf("\t%s", use_colour() ? UNDERLINE : "");
	list_for_each(const struct matrix_device *, device, devices)
		printf("%s\t", device->label);
	printf("CPU Affinity\tNUMA Affinity\tGPU NUMA ID%s\n", use_colour() ? COLOUR_OFF : "");
	for (size_t i = 0; i < devices->count; i++)
		print_row(devices, devices->items[i]);

	printf("\nLegend:\n\n"
	       "  X    = The device itself\n"
	       "  SYS  = PCIe, and the link between two NUMA nodes\n"
	       "  NODE = PCIe, through two host bridges of one NUMA node\n"
	       "  PHB  = PCIe, through one host bridge\n"
	       "  PXB  = PCIe, through several switches and no host bridge\n"
	       "  PIX  = PCIe, through at most one switch\n");
	printf("  %s%s\n",
	       is_amd(topology) ? "XGMI = xGMI, with the number of links if there are several"
				: "NV#  = # NVLinks",
	       knows_nvlinks ? "" : format(" (unknown here: this matrix lacks %s data)", link));
	if (devices->count > gpu_count)
		puts("\nNIC Legend:\n");
	list_for_each(const struct matrix_device *, device, devices)
		if (device->nic)
			printf("  %s: %s\n", device->label, nic_label(device->nic));
}

static void add_path(struct json_t *object, const struct matrix_device *a,
		     const struct matrix_device *b)
{
	struct gputopo_path path = path_of(a, b);

	doc_text(object, "a", gputopo_pci_address(a->pci));
	doc_text(object, "b", gputopo_pci_address(b->pci));
	if (a->nic)
		doc_text(object, "a_nic", gputopo_nic_name(a->nic));
	if (b->nic)
		doc_text(object, "b_nic", gputopo_nic_name(b->nic));
	doc_text(object, "class", class_of(a, b));
	doc_text(object, "pcie_class", gputopo_path_class_name(path.pcie_class));
	doc_number(object, "hops", path.hops);
	doc_number(object, "bandwidth", path.bandwidth);
}

static void add_json(struct json_t *doc, const struct list *devices, bool knows_nvlinks)
{
	struct json_t *paths = doc_array(doc, "paths");

	for (size_t a = 0; a < devices->count; a++)
		for (size_t b = a + 1; b < devices->count; b++)
			add_path(doc_object(paths, NULL), devices->items[a], devices->items[b]);
	doc_flag(doc, "nvlink_known", knows_nvlinks);
}

static int compare_ordinals(const void *a, const void *b)
{
	return gputopo_gpu_ordinal(a) - gputopo_gpu_ordinal(b);
}

/* The GPUs that nvidia-smi would list or, without a driver, all that are on the bus. */
static struct list listed_gpus(const struct gputopo_topology *topology)
{
	struct list usable = { 0 };
	struct list present = { 0 };

	for_each_gpu(gpu, topology) {
		enum gputopo_gpu_state state = gputopo_gpu_get_state(gpu);

		if (state == GPUTOPO_GPU_OK || state == GPUTOPO_GPU_HIDDEN)
			push(&usable, gpu);
		if (state != GPUTOPO_GPU_LOST)
			push(&present, gpu);
	}

	/* ROCm cannot be asked for PCI order, and "GPU0" should mean its GPU 0. */
	if (is_amd(topology) && gputopo_visible_count(topology))
		gputopo__list_sort(&usable, compare_ordinals);
	return usable.count ? usable : present;
}

static int matrix(const struct arguments *arguments)
{
	bool as_json = arguments->json != NULL;
	unsigned int flags = GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_NICS | GPUTOPO_LOAD_ALL_GPUS |
			     (as_json ? GPUTOPO_LOAD_LINKS : 0U);

	/* NVML is a library, and the load would be repeated if it found that out by itself. */
	if (!flag(arguments, "no-driver")) {
		hand_over();
		flags |= GPUTOPO_LOAD_NVML | GPUTOPO_LOAD_CUDA_FOR_ORDER;
	}

	/* Like nvidia-smi, it lists GPUs in PCI order whatever CUDA would show. */
	struct gputopo_options *load_options = machine_options(arguments, flags);
	number_gpus_by_address(load_options);

	const struct gputopo_topology *topology = load_and_warn(load_options);
	struct list gpus = listed_gpus(topology);
	struct list devices = gather_devices(topology, &gpus, as_json);
	bool knows_nvlinks = check_nvlinks_known(topology, &gpus);

	if (as_json)
		add_json(arguments->json, &devices, knows_nvlinks);
	else if (gpus.count)
		print_text(topology, &devices, gpus.count, knows_nvlinks);
	else
		puts(no_gpu_text(topology));
	return EXIT_DONE;
}

const struct command matrix_command = {
	.name = "matrix",
	.summary = "Print the paths between GPUs and NICs, as 'nvidia-smi topo -m' does",
	.needs_only_libc = true,
	.run = matrix,
};
