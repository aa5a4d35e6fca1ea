/* SPDX-License-Identifier: Apache-2.0 */
#include "source/hwloc/hwloc.h"

#include <gputopo/hwloc.h>
#include <stdlib.h>
#include <string.h>

#define CAPTURED_HWLOC CAPTURE_DIR "/hwloc.xml"

#define HWLOC_FUNCTIONS(X)                 \
	X(hwloc_topology_init)             \
	X(hwloc_topology_set_flags)        \
	X(hwloc_topology_set_components)   \
	X(hwloc_topology_load)             \
	X(hwloc_topology_destroy)          \
	X(hwloc_topology_is_thissystem)    \
	X(hwloc_topology_export_xmlbuffer) \
	X(hwloc_free_xmlbuffer)            \
	X(hwloc_get_obj_by_depth)          \
	X(hwloc_bitmap_zero)               \
	X(hwloc_bitmap_set)

LAZY_LIBRARY(library, api, HWLOC, "hwloc", "suggested",
	     "Finds CPU kinds, and works with hwloc topologies");

int gputopo__hwloc_is_this_machine(struct hwloc_topology *hwloc, struct gputopo_error *error)
{
	int status = gputopo__library_load(&library, error);

	return status < 0 ? status : api.hwloc_topology_is_thissystem(hwloc) != 0;
}

static int take_over(struct load *load, struct hwloc_topology *hwloc, bool cpus_only)
{
	static const char name[] = "the hwloc topology";
	int status = gputopo__library_load(&library, load->error), size;
	struct arena scratch = { 0 };
	const struct xml_element *top;
	char *xml;

	if (status < 0)
		return status;
	if (api.hwloc_topology_export_xmlbuffer(hwloc, &xml, &size, 0) < 0)
		return FAIL(load->error, -EINVAL, "%s cannot be exported; is it loaded?", name);
	status = gputopo__xml_parse(&scratch, name, xml, strnlen(xml, (size_t)size), &top,
				    load->error);
	if (status == 0)
		status = gputopo__read_hwloc_xml(load, name, top, cpus_only);
	api.hwloc_free_xmlbuffer(hwloc, xml);
	gputopo__arena_free(&scratch);
	return status;
}

static int discover(struct load *load)
{
	/* These would start CUDA, NVML, OpenCL or X11. I/O objects are off by default. */
	static const char *const shunned[] = {
		"cuda", "nvml", "opencl", "gl", "rsmi", "levelzero"
	};
	int status = gputopo__library_load(&library, load->error);
	hwloc_topology_t hwloc;

	if (status < 0)
		return status;
	if (api.hwloc_topology_init(&hwloc) < 0)
		return FAIL_NO_MEMORY(load->error);
	for (size_t i = 0; i < ARRAY_SIZE(shunned); i++)
		api.hwloc_topology_set_components(hwloc, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
						  shunned[i]);
	api.hwloc_topology_set_flags(hwloc, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
						    HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);

	if (api.hwloc_topology_load(hwloc) < 0)
		status = FAIL(load->error, -EIO, "its discovery failed");
	else if (!api.hwloc_topology_is_thissystem(hwloc))
		status = FAIL(load->error, -EXDEV,
			      "an HWLOC_ variable points it at another machine");
	else
		status = take_over(load, hwloc, true);
	api.hwloc_topology_destroy(hwloc);
	return status;
}

static void discover_or_warn(struct load *load)
{
	int status = discover(load);

	if (status == -ENOMEM)
		load->arena->failed = true;
	else if (status < 0)
		WARN(load->topology, "hwloc-unavailable", "hwloc gave nothing: %s",
		     load->error->message);
}

static void read_captured(struct load *load)
{
	struct arena scratch = { 0 };
	struct bytes text = { 0 };
	const struct xml_element *top;
	int status = gputopo__root_read(&load->reader->root, CAPTURED_HWLOC, GPUTOPO_MAX_FILE_SIZE,
					&text);

	if (status < 0)
		gputopo__set_error(load->error, status, CAPTURED_HWLOC ": %s",
				   gputopo__error_text(status));
	else
		status = gputopo__xml_parse(&scratch, CAPTURED_HWLOC, text.data, text.size, &top,
					    load->error);
	if (status == 0)
		status = gputopo__read_hwloc_xml(load, CAPTURED_HWLOC, top, true);
	if (status < 0 && status != -ENOENT)
		WARN(load->topology, "bad-file", "%s", load->error->message);
	load->arena->failed |= scratch.failed;
	gputopo__arena_free(&scratch);
	free(text.data);
}

void gputopo__ask_hwloc(struct load *load)
{
	if (load->options->hwloc)
		return;

	/* hwloc has no way to be given another root for one topology. */
	if (load->is_live && load->reader->root.folder < 0)
		discover_or_warn(load);
	else
		read_captured(load);
}

void gputopo__read_callers_hwloc(struct load *load)
{
	if (load->options->hwloc)
		load->status =
			take_over(load, load->options->hwloc, load->source_kind == FROM_FILES);
}

int gputopo_gpu_hwloc_cpuset(const struct gputopo_gpu *gpu, hwloc_cpuset_t cpuset)
{
	int status = gpu->cpus ? gputopo__library_load(&library, NULL) : UNKNOWN;

	if (status < 0)
		return status;

	/* Growing it first is the only step that can fail. */
	if (!gputopo__set_is_empty(gpu->cpus) &&
	    api.hwloc_bitmap_set(cpuset, (unsigned int)gputopo__set_last(gpu->cpus)) < 0)
		return -ENOMEM;
	api.hwloc_bitmap_zero(cpuset);
	gputopo_set_for_each(cpu, gpu->cpus)
		api.hwloc_bitmap_set(cpuset, (unsigned int)cpu);
	return 0;
}

static hwloc_obj_t first_object(hwloc_topology_t hwloc, int depth)
{
	return gputopo__library_load(&library, NULL) < 0
		       ? NULL
		       : api.hwloc_get_obj_by_depth(hwloc, depth, 0);
}

hwloc_obj_t gputopo_gpu_hwloc_node(const struct gputopo_gpu *gpu, hwloc_topology_t hwloc)
{
	hwloc_obj_t node =
		gpu->pci->node < 0 ? NULL : first_object(hwloc, HWLOC_TYPE_DEPTH_NUMANODE);

	while (node && node->os_index != (unsigned int)gpu->pci->node)
		node = node->next_cousin;
	return node;
}

hwloc_obj_t gputopo_gpu_hwloc_pci(const struct gputopo_gpu *gpu, hwloc_topology_t hwloc)
{
	for (hwloc_obj_t device = first_object(hwloc, HWLOC_TYPE_DEPTH_PCI_DEVICE); device;
	     device = device->next_cousin) {
		const struct hwloc_pcidev_attr_s *id = &device->attr->pcidev;

		if (((pci_address)id->domain << 16 |
		     (pci_address)(id->bus << 8 | id->dev << 3 | id->func)) == gpu->pci->address)
			return device;
	}
	return NULL;
}
