/* SPDX-License-Identifier: Apache-2.0 */
#include "source/hwloc/hwloc.h"

#include <stdlib.h>
#include <string.h>

#define CAPTURED_HWLOC CAPTURE_DIR "/hwloc.xml"

static int read_xml(struct load *load, const char *name, const char *xml, size_t size,
		    bool cpus_only)
{
	struct arena scratch = { 0 };
	const struct xml_element *top;
	int status = gputopo__xml_parse(&scratch, name, xml, size, &top, load->error);

	if (status == 0)
		status = gputopo__read_hwloc_xml(load, name, top, cpus_only);
	load->arena->failed |= scratch.failed;
	gputopo__arena_free(&scratch);
	return status;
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

static int take_over(struct load *load, hwloc_topology_t hwloc)
{
	char *xml;
	int size;

	if (api.hwloc_topology_export_xmlbuffer(hwloc, &xml, &size, 0) < 0)
		return FAIL(load->error, -EIO, "its topology cannot be exported");

	int status = read_xml(load, "its topology", xml, strnlen(xml, (size_t)size), true);
	api.hwloc_free_xmlbuffer(hwloc, xml);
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
		status = take_over(load, hwloc);
	api.hwloc_topology_destroy(hwloc);
	return status;
}

#else

static int discover(struct load *load)
{
	return FAIL(load->error, -ELIBACC, BUILT_WITHOUT("hwloc"));
}

#endif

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
	struct bytes text = { 0 };
	int status = gputopo__root_read(&load->reader->root, CAPTURED_HWLOC, GPUTOPO_MAX_FILE_SIZE,
					&text);

	if (status < 0)
		gputopo__set_error(load->error, status, CAPTURED_HWLOC ": %s",
				   gputopo__error_text(status));
	else
		status = read_xml(load, CAPTURED_HWLOC, text.data, text.size, true);
	if (status < 0 && status != -ENOENT)
		WARN(load->topology, "bad-file", "%s", load->error->message);
	free(text.data);
}

void gputopo__ask_hwloc(struct load *load)
{
	if (load->options->hwloc)
		return;

	/* hwloc has no way to be given another root for one topology. */
	if (load->is_real)
		discover_or_warn(load);
	else
		read_captured(load);
}

void gputopo__read_callers_hwloc(struct load *load)
{
	static const char name[] = "the hwloc topology";
	const struct gputopo_options *options = load->options;
	bool is_only_source = load->source_kind == FROM_HWLOC;

	if (!options->hwloc)
		return;

	char *xml = options->hwloc_to_xml(options->hwloc);
	if (!xml) {
		END_LOAD(load, -EINVAL, "%s cannot be exported; is it loaded?", name);
		return;
	}
	load->status = read_xml(load, name, xml, strlen(xml), !is_only_source);
	if (is_only_source && !strstr(xml, "type=\"PCIDev\""))
		WARN(load->topology, "devices-unknown",
		     "%s is another machine's and has no PCI devices, so its GPUs and NICs are "
		     "unknown; call hwloc_topology_set_io_types_filter() before you load it",
		     name);
	free(xml);
}
