/* SPDX-License-Identifier: Apache-2.0 */
#include "source/hwloc/hwloc.h"

#include <strings.h>

void gputopo__hwloc_refuse(struct hwloc_file *file, const struct xml_element *element, int status,
			   const char *format, ...)
{
	va_list arguments;

	if (file->status < 0)
		return;
	va_start(arguments, format);
	file->status = FAIL(file->load->error, status, "%s:%lu: %s", file->name, element->line,
			    gputopo__vformat(file->arena, format, arguments));
	va_end(arguments);
}

bool gputopo__hwloc_is(const struct xml_element *object, const char *type)
{
	const char *its_type =
		gputopo__xml_is(object, "object") ? gputopo__xml_get(object, "type") : NULL;

	return its_type && strcasecmp(its_type, type) == 0;
}

const struct gputopo_set *
gputopo__hwloc_set(struct hwloc_file *file, const struct xml_element *object, const char *attribute)
{
	const char *text = gputopo__xml_get(object, attribute);
	const struct gputopo_set *set = NULL;

	/* "0xf...f" means "and all above": no restriction. */
	if (!text || gputopo__after(text, "0xf...f"))
		return NULL;

	int status = gputopo__set_parse_mask(file->arena, text, &set);
	if (status == -E2BIG)
		gputopo__hwloc_refuse(file, object, status, "%s exceeds the limit of %d CPUs",
				      attribute, GPUTOPO_MAX_CPUS);
	else if (status < 0)
		gputopo__hwloc_refuse(file, object, status, "%s=\"%.40s\" is no hexadecimal mask",
				      attribute, text);
	return set;
}

const struct gputopo_set *gputopo__hwloc_nodes_of(struct hwloc_file *file,
						  const struct xml_element *object)
{
	const struct gputopo_set *all = gputopo__hwloc_set(file, object, "complete_nodeset");

	return all ? all : gputopo__hwloc_set(file, object, "nodeset");
}

bool gputopo__hwloc_is_on_a_bus(const struct xml_element *object)
{
	return gputopo__hwloc_is(object, "Bridge") || gputopo__hwloc_is(object, "PCIDev");
}

bool gputopo__hwloc_has_a_bus(const struct xml_element *object)
{
	xml_for_each_child(child, object)
		if (gputopo__hwloc_is_on_a_bus(child))
			return true;
	return false;
}

void gputopo__hwloc_add_link_end(struct hwloc_file *file, const struct xml_element *object,
				 enum gputopo_nvlink_kind kind, struct gputopo_gpu *gpu)
{
	int64_t gp_index =
		gputopo__parse_number(gputopo__xml_get(object, "gp_index"), 10, INT64_MAX);

	if (gp_index < 0)
		return;

	struct link_end *end = gputopo__list_new(file->arena, &file->link_ends, sizeof(*end));
	if (end)
		*end = (struct link_end){ gp_index, kind, gpu };
}
