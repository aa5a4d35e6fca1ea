/* SPDX-License-Identifier: Apache-2.0 */
#include "source/hwloc/hwloc.h"

#define CAPTURED_HWLOC CAPTURE_DIR "/hwloc.xml"

static void read_xml(struct load *load, const char *name, const struct bytes *xml)
{
	SCRATCH struct arena scratch = { 0 };
	const struct xml_element *top = gputopo__parse_xml(load, &scratch, name, xml);

	if (top)
		gputopo__read_hwloc_xml(load, top);
}

#ifdef HAVE_HWLOC

#include <hwloc.h>

#define HWLOC_FUNCTIONS(X)                 \
	X(hwloc_topology_init)             \
	X(hwloc_topology_set_flags)        \
	X(hwloc_topology_set_components)   \
	X(hwloc_topology_load)             \
	X(hwloc_topology_destroy)          \
	X(hwloc_topology_is_thissystem)    \
	X(hwloc_topology_export_xmlbuffer) \
	X(hwloc_free_xmlbuffer)

LAZY_LIBRARY(library, api, HWLOC, "hwloc", "suggested", "Finds CPU kinds");

static void discover(struct load *load)
{
	/* These would start CUDA, NVML, OpenCL or X11. I/O objects are off by default. */
	static const char *const shunned[] = {
		"cuda", "nvml", "opencl", "gl", "rsmi", "levelzero"
	};
	hwloc_topology_t hwloc = NULL;
	char *xml;
	int size;

	load->status = gputopo__library_load(&library, load->error);
	if (load->status == 0 && api.hwloc_topology_init(&hwloc) < 0)
		load->status = FAIL_NO_MEMORY(load->error);
	if (load->status < 0)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(shunned); i++)
		api.hwloc_topology_set_components(hwloc, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
						  shunned[i]);
	api.hwloc_topology_set_flags(hwloc, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
						    HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);

	if (api.hwloc_topology_load(hwloc) < 0) {
		END_LOAD(load, -EIO, "its discovery failed");
	} else if (!api.hwloc_topology_is_thissystem(hwloc)) {
		END_LOAD(load, -EXDEV, "an HWLOC_ variable points it at another machine");
	} else if (api.hwloc_topology_export_xmlbuffer(hwloc, &xml, &size, 0) < 0) {
		END_LOAD(load, -EIO, "its topology cannot be exported");
	} else {
		read_xml(load, "its topology",
			 &(struct bytes){ xml, strnlen(xml, (size_t)size), 0 });
		api.hwloc_free_xmlbuffer(hwloc, xml);
	}
	api.hwloc_topology_destroy(hwloc);
}

#else

static void discover(struct load *load)
{
	END_LOAD(load, -ELIBACC, BUILT_WITHOUT("hwloc"));
}

#endif

void gputopo__ask_hwloc(struct load *load)
{
	if (load->options->hwloc)
		return;

	/* hwloc has no way to be given another root for one topology. */
	if (load->is_real) {
		discover(load);
		gputopo__forgive(load, "hwloc-unavailable", "hwloc gave nothing: ");
		return;
	}

	const struct bytes *xml = gputopo__read_recorded(load, CAPTURED_HWLOC);
	if (xml)
		read_xml(load, CAPTURED_HWLOC, xml);
	gputopo__forgive(load, "bad-file", "");
}

void gputopo__read_callers_hwloc(struct load *load)
{
	static const char name[] = "the hwloc topology";
	const struct gputopo_options *options = load->options;

	if (!options->hwloc)
		return;

	char *xml = options->hwloc_to_xml(options->hwloc);
	if (!xml) {
		END_LOAD(load, -EINVAL, "%s cannot be exported; is it loaded?", name);
		return;
	}
	read_xml(load, name, &(struct bytes){ xml, strlen(xml), 0 });
	if (load->source_kind == FROM_HWLOC && !strstr(xml, "type=\"PCIDev\""))
		WARN(load->topology, "devices-unknown",
		     "%s is another machine's and has no PCI devices, so its GPUs and NICs are "
		     "unknown; call hwloc_topology_set_io_types_filter() before you load it",
		     name);
	free(xml);
}
