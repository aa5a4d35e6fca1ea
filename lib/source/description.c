/* SPDX-License-Identifier: Apache-2.0 */
#include "source/source.h"

void gputopo__refuse(struct load *load, unsigned long line, int code, const char *format, ...)
{
	va_list arguments;

	if (load->status < 0)
		return;
	va_start(arguments, format);
	END_LOAD(load, code, "%s:%lu: %s", load->name, line,
		 gputopo__vformat(load->arena, format, arguments));
	va_end(arguments);
}

void gputopo__forgive(struct load *load, const char *code, const char *preface)
{
	if (load->status == 0 || load->status == -ENOMEM)
		return;
	WARN(load->topology, code, "%s%s", preface, load->error->message);
	load->status = 0;
}

const struct xml_element *gputopo__parse_xml(struct load *load, struct arena *arena,
					     const char *name, const struct bytes *text)
{
	const struct xml_element *top = NULL;

	load->name = name;
	load->status = gputopo__xml_parse(arena, name, text, &top, load->error);
	return top;
}

const struct bytes *gputopo__read_recorded(struct load *load, const char *path)
{
	const struct bytes *text =
		gputopo__read_bytes(load->reader, GPUTOPO_MAX_FILE_SIZE, "%s", path);
	int status = load->reader->status;

	if (status < 0 && status != -ENOENT)
		END_LOAD(load, status, "%s: %s", path, gputopo__error_text(status));
	return text;
}

const struct gputopo_set *gputopo__xml_mask(struct load *load, const struct xml_element *element,
					    const char *attribute)
{
	const char *text = gputopo__xml_get(element, attribute);
	const struct gputopo_set *set = NULL;

	/* "0xf...f" is hwloc's "and all above": no restriction. */
	if (!text || gputopo__after(text, "0xf...f"))
		return NULL;

	int status = gputopo__set_parse_mask(load->arena, text, &set);
	if (status == -E2BIG)
		gputopo__refuse(load, element->line, status, "%s exceeds the limit of %d CPUs",
				attribute, GPUTOPO_MAX_CPUS);
	else if (status < 0)
		gputopo__refuse(load, element->line, status, "%s=\"%.40s\" is no hexadecimal mask",
				attribute, text);
	return set;
}

bool gputopo__xml_address(struct load *load, const struct xml_element *element,
			  const char *attribute, pci_address *address)
{
	const char *text = gputopo__xml_get(element, attribute);

	if (gputopo__address_parse(text, address))
		return true;
	gputopo__refuse(load, element->line, -EINVAL, "%s=\"%.40s\" is no PCI address", attribute,
			text ? text : "");
	return false;
}

bool gputopo__xml_pci_fits(struct load *load, const struct xml_element *element)
{
	if (load->topology->pci.count > GPUTOPO_MAX_PCI_FUNCTIONS)
		gputopo__refuse(load, element->line, -E2BIG,
				"the PCI functions exceed the limit of %d",
				GPUTOPO_MAX_PCI_FUNCTIONS);
	return load->status == 0;
}

struct gputopo_node *gputopo__xml_add_node(struct load *load, const struct xml_element *element,
					   int id)
{
	if (id < GPUTOPO_MAX_NODES)
		return gputopo__node_add(load->topology, id);
	gputopo__refuse(load, element->line, -E2BIG, "node %d exceeds the limit of %d nodes", id,
			GPUTOPO_MAX_NODES);
	return NULL;
}

struct gputopo_gpu *gputopo__xml_add_gpu(struct load *load, const struct xml_element *element,
					 struct gputopo_pci *pci, enum gputopo_source source)
{
	struct gputopo_gpu *gpu = gputopo__gpu_add(load->topology, pci, source);

	if (load->topology->gpus.count > GPUTOPO_MAX_GPUS)
		gputopo__refuse(load, element->line, -E2BIG, "the GPUs exceed the limit of %d",
				GPUTOPO_MAX_GPUS);
	if (gpu)
		gpu->facts[GPUTOPO_FACT_NICS].source = source;
	return gpu;
}
