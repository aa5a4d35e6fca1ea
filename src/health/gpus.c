/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

/* These keep a device for a guest: Linux's vfio-pci and its variants, pci-stub, and Xen's. */
bool is_set_aside(const struct gputopo_gpu *gpu)
{
	const char *driver = gputopo_pci_get_health(gputopo_gpu_pci(gpu)).other_driver;

	return driver && (strstr(driver, "vfio") || is_same(driver, "pci-stub") ||
			  is_same(driver, "pciback"));
}

static void check_state(struct checkup *checkup, const struct gputopo_gpu *gpu)
{
	const char *address = gputopo_gpu_address(gpu);
	const char *driver = gputopo_pci_get_health(gputopo_gpu_pci(gpu)).other_driver;
	const char *module = gputopo_vendor_term(checkup->topology, GPUTOPO_TERM_MODULE);
	enum gputopo_gpu_state state = gputopo_gpu_get_state(gpu);

	if (state == GPUTOPO_GPU_LOST)
		find(checkup, GPU_LOST, address,
		     "the driver lists this GPU, but it has fallen off the bus");
	else if (state == GPUTOPO_GPU_NO_DRIVER && is_set_aside(gpu))
		find(checkup, GPU_SET_ASIDE, address, "%s keeps this GPU for a virtual machine",
		     driver);
	else if (state == GPUTOPO_GPU_NO_DRIVER && driver)
		find(checkup, GPU_NO_DRIVER, address,
		     "%s holds this GPU, in place of the %s module", driver, module);
	else if (state == GPUTOPO_GPU_NO_DRIVER)
		find(checkup, GPU_NO_DRIVER, address,
		     "this GPU is on the bus, but the %s module does not have it", module);
	else if (state == GPUTOPO_GPU_EXCLUDED)
		find(checkup, GPU_EXCLUDED, address, "the driver is told to leave this GPU alone");
	if (gputopo_gpu_memory_node_online(gpu) == 0)
		find(checkup, GPU_MEMORY_OFFLINE, address,
		     "this GPU's memory, node %d, is not online", gputopo_gpu_memory_node(gpu));
}

static bool some_cpus_have_memory(const struct gputopo_topology *topology)
{
	for_each_node(node, topology)
		if (has_cpus(node) && gputopo_node_memory(node) > 0)
			return true;
	return false;
}

static void check_node_memory(struct checkup *checkup, const struct gputopo_gpu *gpu)
{
	int id = gputopo_gpu_numa_node(gpu);
	const struct gputopo_node *node = gputopo_node_find(checkup->topology, id);

	if (node && gputopo_node_memory(node) == 0 && some_cpus_have_memory(checkup->topology))
		find(checkup, NODE_NO_MEMORY, gputopo_gpu_address(gpu),
		     "this GPU's node, %d, has no memory, so every copy crosses to another node",
		     id);
}

/* -ENODATA if the GPU could not be asked, or if MIG mode has turned its links off. */
static int switch_links(const struct gputopo_gpu *gpu)
{
	if (!gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS) ||
	    gputopo_gpu_get_health(gpu).mig_mode > 0)
		return -ENODATA;
	return nvlinks_to(gpu, GPUTOPO_NVLINK_TO_SWITCH, NULL);
}

/* The most links to the switches that a GPU of each model has. */
static struct index most_switch_links(const struct gputopo_topology *topology)
{
	struct index most = { 0 };

	for_each_gpu(gpu, topology) {
		const char *model = model_of(gputopo_gpu_pci(gpu));

		if (model && switch_links(gpu) > *index_entry(&most, model))
			*index_entry(&most, model) = switch_links(gpu);
	}
	return most;
}

static void check_switch_links(struct checkup *checkup, const struct gputopo_gpu *gpu, int most)
{
	const char *address = gputopo_gpu_address(gpu);
	int links = switch_links(gpu);

	if (links < 0 || links >= most)
		return;

	const char *evidence = format(
		"this GPU has %s to the switches, and others of its model have %d",
		count_text(links, gputopo_vendor_term(checkup->topology, GPUTOPO_TERM_LINK)), most);
	if (links == 0 && gputopo_gpu_get_health(gpu).mig_mode < 0)
		find(checkup, NVLINKS_MAYBE_OFF, address,
		     "%s; it is unknown whether MIG mode turned them off", evidence);
	else
		find(checkup, NVLINKS_MISSING, address, "%s", evidence);
}

static void check_fabric(struct checkup *checkup, const struct gputopo_gpu *gpu)
{
	const char *address = gputopo_gpu_address(gpu);
	enum gputopo_nvlink_health health = gputopo_gpu_get_health(gpu).nvlink_health;

	if (gputopo_gpu_get_health(gpu).mig_mode > 0)
		return;
	if (health == GPUTOPO_NVLINK_UNHEALTHY)
		find(checkup, FABRIC_UNHEALTHY, address,
		     "NVML says that this GPU's fabric is unhealthy");
	if (health == GPUTOPO_NVLINK_LIMITED)
		find(checkup, FABRIC_LIMITED, address,
		     "NVML says that this GPU's fabric works below its capacity");
	if (health == GPUTOPO_NVLINK_JOINING)
		find(checkup, FABRIC_JOINING, address, "this GPU has not yet joined its fabric");

	/* NVIDIA's Fabric Manager guide: until then, CUDA fails with cudaErrorSystemNotReady. */
	if (health == GPUTOPO_NVLINK_NOT_JOINED)
		find(checkup, FABRIC_NOT_JOINED, address,
		     "this GPU has not joined its fabric long after boot, so CUDA cannot start");
}

void check_gpus(struct checkup *checkup)
{
	struct index most_links = most_switch_links(checkup->topology);

	for_each_gpu(gpu, checkup->topology) {
		const char *model = model_of(gputopo_gpu_pci(gpu));

		check_state(checkup, gpu);
		check_node_memory(checkup, gpu);
		if (gputopo_gpu_get_state(gpu) == GPUTOPO_GPU_LOST)
			continue;
		if (model)
			check_switch_links(checkup, gpu, (int)*index_entry(&most_links, model));
		check_fabric(checkup, gpu);
	}
}
