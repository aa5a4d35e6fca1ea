/* SPDX-License-Identifier: Apache-2.0 */
#include "load/load.h"

#include "source/hwloc/hwloc.h"
#include "source/linux/linux.h"

/* Higher is a better reason to choose a vendor. */
enum presence {
	NO_GPU,
	INTEGRATED_GRAPHICS,
	WITHOUT_DRIVER,
	UNUSABLE,
	USABLE,
};

static enum presence presence_of(const struct gputopo_gpu *gpu)
{
	if (gpu->is_integrated_graphics)
		return INTEGRATED_GRAPHICS;
	if (gpu->state == GPUTOPO_GPU_NO_DRIVER)
		return WITHOUT_DRIVER;
	if (gpu->state != GPUTOPO_GPU_OK || gpu->lacks_device_files)
		return UNUSABLE;
	return USABLE;
}

static enum presence presence_in(const struct gputopo_topology *topology)
{
	enum presence best = NO_GPU;

	for_each_gpu(gpu, topology)
		if (presence_of(gpu) > best)
			best = presence_of(gpu);
	return best;
}

/* Goes back to an earlier state of the graph. What was allocated since then stays in the arena. */
static void restore(struct gputopo_topology *topology, const struct gputopo_topology *earlier)
{
	const struct arena arena = topology->arena;

	*topology = *earlier;
	topology->arena = arena;
}

/* Each search fills lists of its own, so that the one that wins can be restored. */
static void search(struct load *load, const struct gputopo_topology *blank,
		   const struct vendor *vendor)
{
	struct gputopo_topology *topology = load->topology;

	restore(topology, blank);
	topology->vendor = vendor;
	topology->gpus = (struct list){ 0 };
	topology->pci = (struct list){ 0 };
	topology->warnings = (struct list){ 0 };
	list_for_each(const struct gputopo_warning *, warning, &blank->warnings)
		gputopo__list_add(load->arena, &topology->warnings, warning);

	vendor->find_gpus(load);
	if (topology->gpus.count > GPUTOPO_MAX_GPUS) {
		END_LOAD(load, -E2BIG, "the GPUs exceed the limit of %d", GPUTOPO_MAX_GPUS);
		return;
	}
	gputopo__gpus_sort(topology);
	gputopo__read_gpu_functions(load);
	vendor->describe_gpus(load);
}

static void point_to(struct gputopo_topology *topology, const struct vendor *other)
{
	WARN(topology, "other-vendor", "found %s's GPUs, and none of %s's; give --vendor %s",
	     other->name, topology->vendor->name, gputopo_vendor_name(other->id));
}

void gputopo__find_vendors_gpus(struct load *load)
{
	struct gputopo_topology *topology = load->topology;
	const struct gputopo_topology blank = *topology;
	const bool may_change = load->options->vendor == GPUTOPO_VENDOR_AUTO;
	const enum presence enough = may_change ? USABLE : INTEGRATED_GRAPHICS;
	size_t earlier_gaps = load->reader->gaps;

	search(load, &blank, blank.vendor);

	struct gputopo_topology best = *topology;
	for (const struct vendor *const *vendor = gputopo__vendors; *vendor; vendor++) {
		if (*vendor == blank.vendor || presence_in(&best) >= enough || load->status < 0)
			continue;
		search(load, &blank, *vendor);

		bool is_better = presence_in(topology) > presence_in(&best);
		if (is_better && may_change) {
			best = *topology;
			continue;
		}
		restore(topology, &best);
		if (is_better)
			point_to(topology, *vendor);
	}

	/* Both the driver and the bus list the GPUs, and one of the two is enough. */
	if (load->reader->gaps == earlier_gaps || topology->gpus.count)
		topology->sources[GPUTOPO_HOST_GPUS] = GPUTOPO_SOURCE_SYSFS;
}

/* A description lists every PCI function, and so the GPUs of other vendors too. */
static const struct vendor *other_vendor_in(const struct gputopo_topology *topology)
{
	for (const struct vendor *const *vendor = gputopo__vendors; *vendor; vendor++)
		list_for_each(const struct gputopo_pci *, pci, &topology->pci)
			if (*vendor != topology->vendor && gputopo__is_gpu_of(*vendor, pci))
				return *vendor;
	return NULL;
}

static void read_whole_machine(struct load *load)
{
	enum gputopo_source *sources = load->topology->sources;

	if (load->source_kind == FROM_HWLOC)
		gputopo__read_callers_hwloc(load);
	else
		gputopo__read_text_source(load);
	gputopo__gpus_sort(load->topology);

	/* A description lists its devices along with its CPUs. */
	sources[GPUTOPO_HOST_GPUS] = sources[GPUTOPO_HOST_CPUS];
	sources[GPUTOPO_HOST_NICS] = sources[GPUTOPO_HOST_CPUS];
	sources[GPUTOPO_HOST_DISKS] = sources[GPUTOPO_HOST_CPUS];
}

void gputopo__read_description(struct load *load)
{
	struct gputopo_topology *topology = load->topology;
	const struct gputopo_topology blank = *topology;

	read_whole_machine(load);
	if (load->status < 0 || topology->gpus.count)
		return;

	const struct vendor *other = other_vendor_in(topology);
	if (!other)
		return;
	if (load->options->vendor != GPUTOPO_VENDOR_AUTO) {
		point_to(topology, other);
		return;
	}
	restore(topology, &blank);
	topology->vendor = other;
	read_whole_machine(load);
}
