/* SPDX-License-Identifier: Apache-2.0 */
/* The walk through the objects of hwloc XML, and its CPUs. */
#include "source/hwloc/hwloc.h"

#include "source/linux/linux.h"

#include <string.h>

#define INSTRUCTION_CACHE 2

/* 0 for an object that is no cache of data. Version 1 has one type for all levels. */
static int cache_level(const struct xml_element *object)
{
	static const char *const types[] = { "L1Cache", "L2Cache", "L3Cache" };

	if (gputopo__parse_int(gputopo__xml_get(object, "cache_type")) == INSTRUCTION_CACHE)
		return 0;
	if (gputopo__hwloc_is(object, "Cache"))
		return gputopo__parse_int(gputopo__xml_get(object, "depth"));
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (gputopo__hwloc_is(object, types[i]))
			return (int)i + 1;
	return 0;
}

/* GROUP_KINDS for an object that is no group of ours. */
static int group_kind(const struct xml_element *object)
{
	if (gputopo__hwloc_is(object, "Package") || gputopo__hwloc_is(object, "Socket"))
		return GPUTOPO_GROUP_SOCKET;
	if (gputopo__hwloc_is(object, "Core"))
		return GPUTOPO_GROUP_CORE;
	switch (cache_level(object)) {
	case 1:
		return GPUTOPO_GROUP_L1D;
	case 2:
		return GPUTOPO_GROUP_L2;
	case 3:
		return GPUTOPO_GROUP_L3;
	default:
		return GROUP_KINDS;
	}
}

static void read_group(struct hwloc_file *file, const struct xml_element *object,
		       const struct gputopo_set *cpus)
{
	int kind = group_kind(object);

	if (kind == GROUP_KINDS)
		return;

	/* A caller's topology may leave out the CPUs that it is not allowed; sysfs knows better. */
	if (file->cpus_only && gputopo__xml_get(object, "complete_cpuset"))
		cpus = gputopo__hwloc_set(file, object, "complete_cpuset");

	struct gputopo_group *group = gputopo__group_add(
		file->topology, (enum gputopo_group_kind)kind, cpus, GPUTOPO_SOURCE_HWLOC);
	int64_t size = gputopo__parse_size(gputopo__xml_get(object, "cache_size"), 1);
	if (group && size > 0)
		group->size = size;
	if (kind == GPUTOPO_GROUP_L1D)
		gputopo__note_line_size(file->topology, gputopo__parse_int(gputopo__xml_get(
								object, "cache_linesize")));
	if (kind != GPUTOPO_GROUP_SOCKET)
		return;
	if (group)
		group->id = gputopo__parse_int(gputopo__xml_get(object, "os_index"));
	gputopo__hwloc_add_link_end(file, object, GPUTOPO_NVLINK_TO_CPU, NULL);
}

/* AMD's processors fill their name with spaces, and hwloc keeps them. */
static const char *without_padding(struct arena *arena, const char *name)
{
	size_t length = name ? strlen(name) : 0;

	while (length > 0 && name[length - 1] == ' ')
		length--;
	return length ? gputopo__printable(arena, gputopo__copy(arena, name, length)) : NULL;
}

static void read_cpu_model(struct hwloc_file *file, const struct xml_element *object)
{
	struct gputopo_topology *topology = file->topology;

	if (topology->cpu_model)
		return;
	topology->cpu_model = without_padding(file->arena, gputopo__xml_info(object, "CPUModel"));
	if (!topology->cpu_model)
		topology->cpu_model = gputopo__arm_cpu_model(
			file->arena, gputopo__xml_info(object, "CPUImplementer"),
			gputopo__xml_info(object, "CPUPart"));
	topology->sources[GPUTOPO_HOST_CPU_MODEL] = GPUTOPO_SOURCE_HWLOC;
}

static void read_object(struct hwloc_file *file, const struct xml_element *object,
			struct neighbourhood near)
{
	if (!gputopo__xml_get(object, "type")) {
		gputopo__hwloc_refuse(file, object, -EINVAL, "an object has no type");
		return;
	}
	if (gputopo__hwloc_is_on_a_bus(object)) {
		if (!file->cpus_only)
			gputopo__hwloc_read_io(file, object, NULL, near);
		return;
	}

	const struct gputopo_set *cpus = gputopo__hwloc_set(file, object, "cpuset");
	read_group(file, object, cpus);
	read_cpu_model(file, object);
	if (gputopo__hwloc_is(object, "Misc") && gputopo__xml_has(object, "subtype", "NVSwitch"))
		gputopo__hwloc_add_link_end(file, object, GPUTOPO_NVLINK_TO_SWITCH, NULL);
	if (gputopo__hwloc_is(object, "NUMANode") && !file->cpus_only)
		gputopo__hwloc_note_node(file, object, cpus);

	if (cpus)
		near.cpus = cpus;
	if (!file->cpus_only && gputopo__hwloc_has_a_bus(object))
		near.nodes = gputopo__hwloc_nodes_of(file, object);
	xml_for_each_child(child, object)
		if (gputopo__xml_is(child, "object") && file->status == 0)
			read_object(file, child, near);
}

static void read_machine(struct hwloc_file *file, const struct xml_element *root)
{
	struct gputopo_topology *topology = file->topology;
	const struct gputopo_set *cpus = gputopo__hwloc_set(file, root, "cpuset");
	const struct gputopo_set *online = gputopo__hwloc_set(file, root, "online_cpuset");
	const struct gputopo_set *allowed = gputopo__hwloc_set(file, root, "allowed_cpuset");

	if (gputopo__set_is_empty(cpus)) {
		gputopo__hwloc_refuse(file, root, -EINVAL, "the top object has no CPUs");
		return;
	}
	topology->cpus = online ? gputopo__set_and(file->arena, cpus, online) : cpus;
	topology->allowed_cpus =
		allowed ? gputopo__set_and(file->arena, topology->cpus, allowed) : topology->cpus;
	topology->cpuset = topology->allowed_cpus;
	topology->host_name = gputopo__printable(file->arena, gputopo__xml_info(root, "HostName"));
	topology->allowed_nodes = gputopo__hwloc_set(file, root, "allowed_nodeset");
	topology->sources[GPUTOPO_HOST_NAME] = GPUTOPO_SOURCE_HWLOC;
	topology->sources[GPUTOPO_HOST_CPUS] = GPUTOPO_SOURCE_HWLOC;
	topology->sources[GPUTOPO_HOST_PAGE_SIZE] = GPUTOPO_SOURCE_HWLOC;
	topology->sources[GPUTOPO_HOST_ALLOWED_CPUS] = GPUTOPO_SOURCE_HWLOC;
}

static void read_cpu_kinds(struct hwloc_file *file, const struct xml_element *top)
{
	int place = 0;

	xml_for_each_child(element, top) {
		if (!gputopo__xml_is(element, "cpukind"))
			continue;

		struct gputopo_group *kind = gputopo__group_add(
			file->topology, GPUTOPO_GROUP_CPU_KIND,
			gputopo__hwloc_set(file, element, "cpuset"), GPUTOPO_SOURCE_HWLOC);
		if (kind)
			kind->id = place++;
	}
}

static void read_nodes_and_matrices(struct hwloc_file *file, const struct xml_element *top,
				    const struct xml_element *root)
{
	gputopo__hwloc_complete_nodes(file, root);

	const int *ids = gputopo__hwloc_node_ids(file);
	if (ids)
		gputopo__hwloc_read_latencies(file, root, ids);
	gputopo__hwloc_settle_nodes(file);
	gputopo__hwloc_read_matrices(file, top);
}

int gputopo__read_hwloc_xml(struct load *load, const char *name, const struct xml_element *top,
			    bool cpus_only)
{
	struct hwloc_file file = { .load = load,
				   .topology = load->topology,
				   .arena = load->arena,
				   .name = name,
				   .cpus_only = cpus_only };
	const char *version = gputopo__xml_get(top, "version");
	const struct xml_element *root = top->first_child;

	file.version = version ? (int)(gputopo__parse_thousandths(version) / 1000) : 1;
	while (root && !gputopo__xml_is(root, "object"))
		root = root->next;
	if (file.version < 1 || file.version > 3)
		gputopo__hwloc_refuse(
			&file, top, -EINVAL,
			"hwloc XML of version \"%.20s\" is not known; versions 1 to 3 are",
			version);
	if (!root) {
		gputopo__hwloc_refuse(&file, top, -EINVAL, "the topology holds no object");
		return file.status;
	}

	if (!cpus_only)
		read_machine(&file, root);

	/* Version 3 has moved what is known of the system out of the machine's object. */
	if (!cpus_only && !load->topology->host_name)
		load->topology->host_name =
			gputopo__printable(file.arena, gputopo__xml_info(top, "HostName"));
	if (file.status == 0)
		read_object(&file, root, (struct neighbourhood){ .cpus = load->topology->cpus });
	read_cpu_kinds(&file, top);
	if (file.status == 0 && !cpus_only)
		read_nodes_and_matrices(&file, top, root);
	return file.status;
}
